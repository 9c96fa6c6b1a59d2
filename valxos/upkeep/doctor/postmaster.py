"""The check of the postmaster folder, which any program that keeps its heartbeat may be serving."""

from collections.abc import Iterator

from ...facteur.postmaster.folder import Folder
from ...facteur.postmaster.worker import is_wanted
from ...host import files
from ...host.settings import OFFICE_FILE
from ...views.text import count
from ..findings import FAILED, OK, WARNING, Finding
from .probes import RECENT
from .visit import Visit

FRESH = 10_000


def postmaster(visit: Visit) -> Iterator[Finding]:
    folder, wanted, now = Folder(visit.settings), is_wanted(visit.settings), visit.now()
    if not (wanted or folder.root.exists()):
        return
    beat, waiting = folder.read("heartbeat.json").get("at_ms"), folder.ids("outbox") - folder.ids("results")
    if isinstance(beat, int) and abs(now - beat) < FRESH:
        yield Finding(OK, f"{folder.root} is served")
    elif wanted or waiting:
        detail = f"nothing serves {folder.root}, which holds {count(len(waiting), 'unsent message')}"
        yield Finding(
            FAILED, detail, f"put VALXOS_POSTMASTER=1 in {visit.paths.file(OFFICE_FILE)}, then start `facteur` anew"
        )
    else:
        yield Finding(OK, f"{folder.root} is not served, and nothing waits in it")
    errors = [folder.read(f"errors/{name}") for name in sorted(files.names_in(str(folder.root / "errors")))[-100:]]
    if recent := [each for each in errors if isinstance(each.get("at_ms"), int) and each["at_ms"] > now - RECENT]:
        yield Finding(WARNING, f"it failed in the last 24 h: {recent[-1].get('error')}", f"read {folder.root}/errors")
