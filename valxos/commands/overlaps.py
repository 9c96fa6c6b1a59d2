"""valxos-messenger overlaps"""

import os

from ..client import overlaps
from ..model.overlap import CONFLICT
from ..views.terminal import overlaps as terminal
from ..views.wire import overlaps as wire
from .cli import Arguments, Command, Console, Flag


def run(arguments: Arguments, console: Console) -> int:
    console.on_refusal = {}
    found = overlaps.look(console.clerk, os.getcwd())
    console.show(lambda: wire.survey(found), lambda style: terminal.survey(found, style))
    if not arguments.has("--check"):
        return 0
    if not (console.as_text and os.isatty(1)):  # a script reads only the exit code, but its author may see stderr
        for gap in terminal.gaps(found):
            console.warn(gap)
    return int(any(each.kind == CONFLICT for each in found.overlaps))


COMMAND = Command(
    name="valxos-messenger overlaps",
    group="Teamwork",
    summary="Show the files of this repository that two sessions have changed, and whether they will merge.",
    usage="[--check]",
    flags=(Flag("--check", "", "exit 1 if there is a conflict"),),
    details="It compares this worktree and those of live sessions, with their uncommitted changes. Git is only read.",
    examples=("valxos-messenger overlaps", "valxos-messenger overlaps --check"),
    run=run,
)
