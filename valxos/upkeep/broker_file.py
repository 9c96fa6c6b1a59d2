"""How to tell whether `broker.db` has changed since it was last adopted."""

import os
from contextlib import suppress

from ..host.paths import BROKER
from ..model.record import Json
from ..store import adoption
from ..store.database import Database


def last_adoption(db: Database) -> Json:
    """The file's `signature` then, and its `trouble`. Empty if it was never read."""
    return adoption.seen(db, "file", BROKER)


def signature(path: str) -> list[list[int]]:
    """For the file and its WAL, facts that change when it does. The first is the time of the last write."""
    path = os.path.realpath(path) if os.path.islink(path) else path
    found = []
    for each in (path, f"{path}-wal"):
        with suppress(OSError):
            status = os.stat(each)
            found.append([status.st_mtime_ns, status.st_size, status.st_ino, status.st_mode, status.st_uid])
    return found
