"""valxos-messenger statusline"""

import os

from ..client import person
from ..model.errors import Problem
from ..views.text import clipped, one_line
from .cli import Arguments, Command, Console


def run(_: Arguments, console: Console) -> None:
    try:
        # It runs every few seconds, and must not bring back an office that its user has just removed.
        line = person.status_line(console.clerk) if os.path.isdir(console.settings.paths.root) else "✉ no office"
    except Problem as problem:  # a client shows nothing at all of a command that fails
        line = one_line(clipped(f"✉ {problem}", 100))
    console.show(lambda: {"text": line}, lambda _: line)


COMMAND = Command(
    name="valxos-messenger statusline",
    group="Teamwork",
    summary="Print one short line: your name, your unread mail, and what needs a person.",
    usage="",
    details="`install --statusline` puts it under Claude Code's prompt, behind a cache that starts no Python.",
    examples=("valxos-messenger statusline",),
    prints_text=True,
    run=run,
)
