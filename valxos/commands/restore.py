"""valxos-messenger restore"""

from ..upkeep import backups
from ..views.terminal import moves as terminal
from ..views.wire import moves as wire
from .cli import Arguments, Command, Console, absolute
from .cli.progress import Progress


def run(arguments: Arguments, console: Console) -> None:
    path = absolute(arguments.words[0], "FILE")
    console.on_refusal = {"restored": False}
    with Progress("Restoring") as progress:
        restored = backups.restore(console.settings, path, progress)
    console.show(lambda: wire.restoration(restored), lambda style: terminal.restoration(restored, style))


COMMAND = Command(
    name="valxos-messenger restore",
    group="Upkeep",
    summary="Put a backup in the office's place. The present database is set aside, not erased.",
    usage="FILE",
    words=(1, 1),
    details="The backup is checked first. Nothing may have the office open meanwhile.",
    examples=("valxos-messenger restore ~/office-monday.db",),
    run=run,
)
