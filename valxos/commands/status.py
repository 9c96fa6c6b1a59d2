"""valxos-messenger status"""

from ..client import letters
from ..views.terminal import mail as terminal
from ..views.wire import mail as wire
from .cli import Arguments, Command, Console


def run(arguments: Arguments, console: Console) -> None:
    console.on_refusal = {}
    statuses = letters.ask_after(console.clerk, arguments.words[0])
    console.show(lambda: wire.status(statuses), lambda style: terminal.status(statuses, console.office.now(), style))


COMMAND = Command(
    name="valxos-messenger status",
    group="Mail",
    summary="Show what has happened to a letter, why it waits, and what would free it.",
    usage="ID",
    words=(1, 1),
    examples=("valxos-messenger status msg-52b0c1de",),
    run=run,
)
