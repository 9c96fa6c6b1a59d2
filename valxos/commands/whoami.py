"""valxos-messenger whoami"""

from ..client import names
from ..views.terminal import people as terminal
from ..views.wire import people as wire
from .cli import Arguments, Command, Console, operator


def run(_: Arguments, console: Console) -> None:
    caller, root = names.whoami(console.clerk), console.office.paths.root
    console.show(lambda: wire.whoami(caller, root), lambda style: terminal.whoami(caller, root, style))
    operator.mention_mail(console)


COMMAND = Command(
    name="valxos-messenger whoami",
    group="Names",
    summary="Show the name that you act under here, where it comes from, and the office in use.",
    usage="",
    examples=("valxos-messenger whoami",),
    run=run,
)
