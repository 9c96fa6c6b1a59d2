"""valxos-messenger backup"""

import os

from ..model.errors import BadInput, Refusal
from ..upkeep import backups
from ..views.terminal import moves as terminal
from ..views.wire import moves as wire
from .cli import Arguments, Command, Console, Flag, absolute
from .cli.progress import Progress


def run(arguments: Arguments, console: Console) -> None:
    if arguments.words == ["-"]:
        raise BadInput("a backup is verified on the disk, so it cannot go to stdout: name a file")
    if arguments.words[0].endswith("/"):
        raise BadInput(f"{arguments.words[0]} is a folder: give the name of a file, such as office-backup.db")
    path, office = absolute(arguments.words[0], "FILE"), console.settings.paths
    console.on_refusal = {"backed_up": False}
    if not any(map(os.path.exists, (office.database, office.broker, office.stamp))):
        raise Refusal("no-office", f"there is no office in {office.root} to back up: check VALXOS_MESSENGER_HOME")
    with Progress("Backing up") as progress:
        made = backups.back_up(console.office, path, progress, replace=arguments.has("--force"))
    console.show(lambda: wire.backup(made), lambda style: terminal.backup(made, style))


COMMAND = Command(
    name="valxos-messenger backup",
    group="Upkeep",
    summary="Write a verified copy of the office's database. Mail goes on meanwhile.",
    usage="FILE [--force]",
    words=(1, 1),
    flags=(Flag("--force", "", "replace FILE, once the new copy has been verified"),),
    examples=("valxos-messenger backup ~/office-monday.db",),
    run=run,
)
