"""valxos-messenger mcp"""

from .cli import Arguments, Command, Console, Flag


def run(arguments: Arguments, console: Console) -> None:
    settings = console.settings  # a bad setting is refused before the slow import
    from ..guichet.server import serve

    serve(settings, brief=arguments.has("--brief"))


COMMAND = Command(
    name="valxos-messenger mcp",
    group="Running",
    summary="Run the Guichet, the MCP server, on stdin and stdout. An agent program starts this.",
    usage="[--brief]",
    flags=(Flag("--brief", "", "give short text and a model's defaults, in place of JSON"),),
    examples=("claude mcp add valxos_messenger -- valxos-messenger mcp --brief",),
    run=run,
)
