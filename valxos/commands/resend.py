"""valxos-messenger resend"""

from ..client import letters
from ..views.terminal import mail as terminal
from ..views.wire import mail as wire
from .cli import Arguments, Command, Console, Flag


def run(arguments: Arguments, console: Console) -> None:
    console.on_refusal = {"sent": False}
    sent = letters.resend(console.clerk, arguments.words[0], arguments.get("--to"))
    console.show(lambda: wire.posting(sent), lambda style: terminal.posting(sent, style))


COMMAND = Command(
    name="valxos-messenger resend",
    group="Mail",
    summary="Send a letter again, perhaps to another name. The first one is withdrawn.",
    usage="ID [--to NAME]",
    words=(1, 1),
    flags=(Flag("--to", "NAME", "send it to this name instead"),),
    examples=("valxos-messenger resend msg-52b0c1de --to reviewer",),
    run=run,
)
