"""valxos-messenger mcp"""

from .cli import Arguments, Command, Console


def run(_: Arguments, console: Console) -> None:
    settings = console.settings  # a bad setting is refused before the slow import
    from ..guichet.server import serve

    serve(settings)


COMMAND = Command(
    name="valxos-messenger mcp",
    group="Running",
    summary="Run the Guichet, the MCP server, on stdin and stdout. An agent program starts this.",
    usage="",
    examples=("claude mcp add valxos_messenger -- valxos-messenger mcp",),
    run=run,
)
