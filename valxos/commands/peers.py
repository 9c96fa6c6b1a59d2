"""valxos-peers"""

from ..client import names
from ..views.terminal import people as terminal
from ..views.wire import people as wire
from .cli import Arguments, Command, Console, Flag, launch, operator


def run(arguments: Arguments, console: Console) -> None:
    if arguments.has("--plain"):
        sessions = names.plain_sessions(console.clerk)
        console.show(
            lambda: {"peers": list(map(wire.plain_session, sessions))},
            lambda style: terminal.plain_sessions(sessions, style),
        )
        return
    ended = arguments.has("--all")
    found, old_names = names.colleagues(console.clerk, include_ended=ended), names.redirections(console.clerk)
    console.show(lambda: wire.directory(found, old_names, ended), lambda s: terminal.directory(found, old_names, s))
    operator.mention_mail(console)


COMMAND = Command(
    name="valxos-peers",
    group="Names",
    summary="Show who is here, what each is doing, and whether it can be woken.",
    usage="[--all | --plain]",
    flags=(
        Flag("--all --include-dead", "", "also those that have ended or were retired"),
        Flag("--plain", "", "instead, the Claude Code sessions that have no plugin"),
    ),
    examples=("valxos-peers", "valxos-peers --json | jq -r '.peers[].id'"),
    run=run,
)


def main() -> None:
    launch(COMMAND)
