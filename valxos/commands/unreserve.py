"""valxos-messenger unreserve"""

import os

from ..client import overlaps
from ..views.terminal import overlaps as terminal
from ..views.wire import overlaps as wire
from .cli import Arguments, Command, Console


def run(arguments: Arguments, console: Console) -> None:
    console.on_refusal = {}
    ended = overlaps.unreserve(console.clerk, os.getcwd(), arguments.words)
    console.show(lambda: wire.unreserved(ended), lambda style: terminal.unreserved(ended, style))


COMMAND = Command(
    name="valxos-messenger unreserve",
    group="Teamwork",
    summary="End your reservations in this repository. With no path, all of them.",
    usage="[PATH...]",
    words=(0, None),
    examples=("valxos-messenger unreserve src/auth", "valxos-messenger unreserve"),
    run=run,
)
