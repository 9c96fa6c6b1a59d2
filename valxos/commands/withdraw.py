"""valxos-messenger withdraw"""

from ..client import letters, team
from ..model.errors import BadInput
from ..model.operator_view import Heap
from ..views import reasons
from ..views.terminal import mail as terminal
from ..views.wire import mail as wire
from .cli import Arguments, Command, Console, Flag


def run(arguments: Arguments, console: Console) -> None:
    console.on_refusal = {"withdrawn": False}
    if bool(name := arguments.get("--stuck") or "") == bool(arguments.words):
        raise BadInput("give either a letter's ID or --stuck NAME")
    if name:
        freed = team.withdraw_all(console.clerk, Heap(name=name.strip()))
        console.show(lambda: {"withdrawn": True, **wire.freed(freed)}, lambda s: terminal.freed("Withdrew", freed, s))
        return
    taken = letters.withdraw(console.clerk, arguments.words[0])
    untold = letters.untold(console.clerk, taken)
    for blocker in untold:
        console.warn(reasons.words(blocker))
    console.show(lambda: wire.withdrawn(taken, untold), lambda style: terminal.done("Withdrawn", taken, style))


COMMAND = Command(
    name="valxos-messenger withdraw",
    group="Mail",
    summary="Take a letter back. It wakes nobody any more, and its reader sees that it was withdrawn.",
    usage="ID | --stuck NAME",
    words=(0, 1),
    flags=(Flag("--stuck", "NAME", "all your stuck or overdue letters for this name; the operator, everybody's"),),
    examples=("valxos-messenger withdraw msg-52b0c1de", "valxos-messenger withdraw --stuck reveiwer"),
    run=run,
)
