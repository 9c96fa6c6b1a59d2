"""valxos-migrate-v1"""

from ..upkeep.imports import v1
from ..views.terminal import moves as terminal
from ..views.wire import moves as wire
from .cli import Arguments, Command, Console, Flag, launch
from .cli.progress import Progress


def run(arguments: Arguments, console: Console) -> None:
    root = arguments.folder("--v1-root", "~/.cc2cc")
    office = console.office if arguments.has("--apply") and not arguments.has("--dry-run") else None
    with Progress("Importing" if office else "Reading") as progress:
        found = v1.run(root, office, progress)
    console.show(lambda: wire.v1_import(found), lambda style: terminal.v1_import(found, style))


COMMAND = Command(
    name="valxos-migrate-v1",
    group="Upkeep",
    summary="Import the letter files of cc2cc v1. Finished mail arrives acknowledged, and the files stay as they are.",
    usage="[--apply] [--v1-root DIR]",
    flags=(
        Flag("--apply", "", "import them; a second run makes no twins"),
        Flag("--dry-run", "", "only report, and write nothing (the default; it beats --apply)"),
        Flag("--v1-root", "DIR", "the folder that holds the to-NAME folders (~/.cc2cc)"),
    ),
    examples=("valxos-migrate-v1", "valxos-migrate-v1 --apply"),
    run=run,
)


def main() -> None:
    launch(COMMAND)
