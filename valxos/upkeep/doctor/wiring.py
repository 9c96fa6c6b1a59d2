"""Checks of what the installer wired: the commands' links, and each harness."""

import os
from collections.abc import Iterator
from pathlib import Path

from ...harnesses import of as harness_named
from ...host.settings import Settings
from ...views import briefing
from .. import launchers, programs
from ..findings import FAILED, FORCE_INSTALL, INSTALL, OK, WARNING, Finding
from ..ledger import LINKS, Ledger
from ..wirings import PLUGIN, WIRINGS
from .visit import Visit


def runnable(settings: Settings) -> dict[str, bool]:
    return {name: os.access(launchers.link_folder(settings) / name, os.X_OK) for name in launchers.names()}


def commands(visit: Visit) -> Iterator[Finding]:
    settings, folder, working = visit.settings, launchers.link_folder(visit.settings), runnable(visit.settings)
    noted, on_path = Ledger(settings).section(LINKS), launchers.found_on_path(settings)
    if not any(str(folder / name) in noted or os.path.lexists(folder / name) for name in working):
        yield Finding(OK, f"not linked into {folder}")
    elif old := [name for name in working if programs.leads_to_the_node_program(folder / name)]:
        yield Finding(FAILED, f"in {folder}, the Node program has {_some(old)}", FORCE_INSTALL)
    elif broken := [name for name, works in working.items() if not works]:
        is_blocked = any(each.is_blocked for each in launchers.install(settings, force=False))
        yield Finding(FAILED, f"{folder} has no working {_some(broken)}", FORCE_INSTALL if is_blocked else INSTALL)
    elif taken := [Path(each.path).name for each in launchers.install(settings, force=False) if each.is_blocked]:
        yield Finding(FAILED, f"in {folder}, another program has {_some(taken)}", FORCE_INSTALL)
    elif on_path is None:
        yield Finding(WARNING, f"{folder} is not on your PATH", "add it in your shell's profile")
    elif programs.leads_to_the_node_program(on_path):
        yield Finding(
            FAILED, f"your PATH finds the Node program's {on_path}", "run `npm uninstall -g valxos-messenger`"
        )
    else:
        yield Finding(OK, f"all {len(working)} are in {folder}")


def harnesses(visit: Visit) -> Iterator[Finding]:
    found = [each._replace(name=name) for name in WIRINGS for each in _checks(name, visit.settings)]
    yield from found or [Finding(OK, "none is wired; `valxos-messenger install` wires those that it finds")]
    wired = {each.name for each in found}
    for name, wiring in WIRINGS.items():
        if wired and name not in wired and wiring is not PLUGIN and wiring.is_present(visit.settings):
            # Its user may want it so. But "healthy" must not be read as covering it.
            detail = f"not wired, so it gets no mail; `valxos-messenger install --harness {name}` wires it"
            yield Finding(OK, detail, name=name)


def _noisy_shell(name: str, settings: Settings) -> list[Finding]:
    harness = harness_named(name)
    if not (file := harness.drowned_by(settings)):
        return []
    return [Finding(FAILED, briefing.drowned(file, harness.title), "in that file, add >&2 to each line that prints")]


def _checks(name: str, settings: Settings) -> list[Finding]:
    found = WIRINGS[name].checks(settings)
    noisy = _noisy_shell(name, settings) if found else []
    return noisy + [each for each in found if not (noisy and each.status == OK)]


def _some(names: list[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")
