"""valxos-migrate-home"""

import os
from pathlib import Path

from ..host import paths
from ..host.settings import Settings
from ..model.errors import Problem, Refusal
from ..model.moves import Relocation
from ..upkeep import relocation
from ..views.terminal import moves as terminal
from ..views.wire import moves as wire
from .cli import Arguments, Command, Console, Flag, launch
from .cli.progress import Progress

FAILED, REFUSED = 1, 2  # not the usual codes, but those that scripts know from the Node program


def run(arguments: Arguments, console: Console) -> int:
    source = arguments.folder("--source", f"~/{paths.OLD_FOLDER}")
    target = arguments.folder("--target", f"~/{paths.DEFAULT_FOLDER}")
    try:
        found = relocation.plan(Path(source), Path(target), force=arguments.has("--force"))
        if arguments.has("--apply") and not arguments.has("--dry-run"):
            found = _apply(found)
    except Refusal as refusal:
        console.warn(str(refusal), "office migration refused")
        return REFUSED
    except (Problem, OSError) as error:
        console.warn(f"{error}; the source is unchanged", "office migration failed")
        return FAILED
    console.show(lambda: wire.relocation(found), lambda style: terminal.relocation(found, style))
    if found.marker and target != paths.default_offices(os.environ)[0]:
        console.warn(f"commands use the new office only once VALXOS_MESSENGER_HOME is set to {target}")
    return 0


def _apply(planned: Relocation) -> Relocation:
    Settings({**os.environ, paths.OFFICE_VARIABLES[0]: planned.target}).check_guard()
    with Progress("Copying") as progress:
        return relocation.carry_out(planned, progress)


COMMAND = Command(
    name="valxos-migrate-home",
    group="Upkeep",
    summary="Copy the old office to its new folder. The old one stays as it is.",
    usage="[--apply] [--force] [--source DIR] [--target DIR]",
    details="Nothing may have the office open meanwhile. VALXOS_MESSENGER_HOME plays no part.\n"
    "Exits 2 if it is refused (the office is in use, the target is occupied), and 1 if it fails.",
    flags=(
        Flag("--apply", "", "make the copy"),
        Flag("--dry-run", "", "only check and report, and write nothing (the default; it beats --apply)"),
        Flag("--force", "", "rename whatever is at the target out of the way"),
        Flag("--source", "DIR", f"the office to copy (~/{paths.OLD_FOLDER})"),
        Flag("--target", "DIR", f"where it goes (~/{paths.DEFAULT_FOLDER})"),
    ),
    examples=("valxos-migrate-home", "valxos-migrate-home --apply"),
    run=run,
)


def main() -> None:
    launch(COMMAND)
