"""valxos-messenger reserve"""

import os

from ..client import overlaps
from ..views.terminal import overlaps as terminal
from ..views.wire import overlaps as wire
from .cli import Arguments, Command, Console, Flag


def run(arguments: Arguments, console: Console) -> None:
    console.on_refusal = {}
    note, seconds = arguments.get("--note"), arguments.duration("--for")
    made, met = overlaps.reserve(console.clerk, os.getcwd(), arguments.words, note, seconds)
    console.show(lambda: wire.reserved(made, met), lambda style: terminal.reserved(made, met, style))


COMMAND = Command(
    name="valxos-messenger reserve",
    group="Teamwork",
    summary="Say which files you mean to change. Another session's first edit there is refused once, with your note.",
    usage="PATH... [--note TEXT] [--for 1h]",
    words=(1, None),
    flags=(Flag("--note", "TEXT", "why"), Flag("--for", "TIME", "how long, such as 30m (1h)")),
    details="A path is a file, a folder or a glob, and holds in every worktree of this repository.",
    examples=("valxos-messenger reserve src/auth 'docs/*.md' --note 'Renaming the session API'",),
    run=run,
)
