"""valxos-messenger withdraw"""

from ..client import letters
from ..views.terminal import mail as terminal
from ..views.wire import mail as wire
from .cli import Arguments, Command, Console


def run(arguments: Arguments, console: Console) -> None:
    console.on_refusal = {"withdrawn": False}
    taken = letters.withdraw(console.clerk, arguments.words[0])
    console.show(lambda: wire.withdrawn(taken), lambda style: terminal.done("Withdrawn", taken, style))


COMMAND = Command(
    name="valxos-messenger withdraw",
    group="Mail",
    summary="Take a letter back. It wakes nobody any more, and its reader sees that it was withdrawn.",
    usage="ID",
    words=(1, 1),
    examples=("valxos-messenger withdraw msg-52b0c1de",),
    run=run,
)
