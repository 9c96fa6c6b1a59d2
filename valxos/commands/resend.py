"""valxos-messenger resend"""

from ..client import letters, team
from ..model.errors import BadInput
from ..model.operator_view import Heap
from ..views.terminal import mail as terminal
from ..views.wire import mail as wire
from .cli import Arguments, Command, Console, Flag


def run(arguments: Arguments, console: Console) -> None:
    console.on_refusal = {"sent": False}
    if bool(name := arguments.get("--stuck") or "") == bool(arguments.words):
        raise BadInput("give either a letter's ID or --stuck NAME")
    if name:
        freed = team.resend_all(console.clerk, Heap(name=name.strip()), arguments.get("--to"))
        console.show(lambda: {"sent": True, **wire.freed(freed)}, lambda s: terminal.freed("Sent again:", freed, s))
        return
    sent = letters.resend(console.clerk, arguments.words[0], arguments.get("--to"))
    console.show(lambda: wire.posting(sent), lambda style: terminal.posting(sent, style))


COMMAND = Command(
    name="valxos-messenger resend",
    group="Mail",
    summary="Send a letter again, perhaps to another name. The first one is withdrawn.",
    usage="ID | --stuck NAME [--to NAME]",
    words=(0, 1),
    flags=(
        Flag("--to", "NAME", "send it to this name instead"),
        Flag("--stuck", "NAME", "all your stuck or overdue letters for this name; the operator, everybody's"),
    ),
    examples=(
        "valxos-messenger resend msg-52b0c1de --to reviewer",
        "valxos-messenger resend --stuck reveiwer --to reviewer",
    ),
    run=run,
)
