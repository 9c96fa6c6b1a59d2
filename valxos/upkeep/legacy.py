"""Whether the office holds a `broker.db` of the Node program, whose mail is to be adopted.

This runs at every door, so the importer is loaded only when that file has changed.
"""

from __future__ import annotations

import os
from collections.abc import Callable

from ..host.paths import BROKER
from ..model.record import Json
from ..office import Office
from ..store import adoption
from ..store.database import Database


def catch_up(
    office: Office, *, briefly: bool = False, progress: Callable[[int, int], None] = lambda done, whole: None
) -> str | None:
    """Every door calls this before it reads. With `briefly`, as in a hook, no long import is begun.

    Gives what is wrong with the file, if anything is. That never stops the office's own mail.
    """
    path = office.paths.broker
    if not os.path.exists(path):
        return None
    last = last_adoption(office.db)
    if last.get("signature") == signature(path):
        return last.get("trouble")
    from .imports import adopting

    return adopting.adopt(office, path, briefly, progress)


def last_adoption(db: Database) -> Json:
    """The file's `signature` then, and its `trouble`. Empty if it was never read."""
    return adoption.seen(db, "file", BROKER)


def signature(path: str) -> list[list[int]]:
    """For the file and its WAL, facts that change when it does. The first is the time of the last write."""
    path = os.path.realpath(path) if os.path.islink(path) else path
    found = []
    for each in (path, f"{path}-wal"):
        try:
            status = os.stat(each)
        except OSError:
            continue
        found.append([status.st_mtime_ns, status.st_size, status.st_ino, status.st_mode, status.st_uid])
    return found
