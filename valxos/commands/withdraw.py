"""valxos-messenger withdraw"""

from ..client import letters
from ..views import reasons
from ..views.terminal import mail as terminal
from ..views.wire import mail as wire
from .cli import Arguments, Command, Console


def run(arguments: Arguments, console: Console) -> None:
    console.on_refusal = {"withdrawn": False}
    taken = letters.withdraw(console.clerk, arguments.words[0])
    untold = letters.untold(console.clerk, taken)
    for blocker in untold:
        console.warn(reasons.words(blocker))
    console.show(lambda: wire.withdrawn(taken, untold), lambda style: terminal.done("Withdrawn", taken, style))


COMMAND = Command(
    name="valxos-messenger withdraw",
    group="Mail",
    summary="Take a letter back. It wakes nobody any more, and its reader sees that it was withdrawn.",
    usage="ID",
    words=(1, 1),
    examples=("valxos-messenger withdraw msg-52b0c1de",),
    run=run,
)
