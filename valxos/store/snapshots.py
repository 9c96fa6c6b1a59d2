"""Whole SQLite files: reading one without changing it, copying it, and checking the copy.

These raise sqlite3's own errors, as only the caller knows what the file is to its user.
"""

import os
import sqlite3
from collections.abc import Callable
from contextlib import closing

from ..model.record import Record
from . import schema
from .database import uri

SIDE_FILES = ("-wal", "-shm", "-journal")
_PAGES_AT_A_TIME = 2048


class Contents(Record):
    version: int
    tables: frozenset[str]
    letters: int = 0
    waiting: int = 0


def with_side_files(path: str) -> list[str]:
    return [os.path.realpath(path) + ending for ending in ("", *SIDE_FILES)]


def is_at_rest(path: str) -> bool:
    """Whether all of it is in the one file: no program has it open in WAL mode, or died while it had."""
    return not any(map(os.path.exists, with_side_files(path)[1:]))


def read_only(path: str, *, at_rest: bool, patience: float = 5.0) -> sqlite3.Connection:
    """Even a read-only connection would make side files and write in them, so it is told not to.

    One `at_rest` takes no lock: what it read counts only if the file has not changed meanwhile.
    """
    path = os.path.realpath(path)
    option = "&immutable=1" if at_rest else "&readonly_shm=1" if os.path.exists(f"{path}-shm") else ""
    return sqlite3.connect(uri(path, "ro") + option, uri=True, timeout=patience, isolation_level=None)


def copy(source: str, target: str, progress: Callable[[int, int], None], *, wal: bool) -> None:
    """One moment's state of `source`, into a new private file. Writers go on meanwhile."""
    os.close(os.open(target, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600))
    with closing(read_only(source, at_rest=is_at_rest(source))) as origin, closing(sqlite3.connect(target)) as twin:
        origin.execute("BEGIN")  # without a snapshot of its own, the copy would start again at every write
        origin.execute("SELECT count(*) FROM sqlite_master").fetchall()
        twin.execute("PRAGMA fullfsync = ON")
        origin.backup(twin, pages=_PAGES_AT_A_TIME, progress=lambda _, left, whole: progress(whole - left, whole))
        twin.execute(f"PRAGMA journal_mode = {'WAL' if wal else 'DELETE'}")


def check_tables(path: str) -> None:
    """Fail if a draft's tables do not match its format number."""
    with closing(read_only(path, at_rest=True)) as connection:
        if misfit := schema.misfit(connection):
            raise sqlite3.DatabaseError(f"it {misfit}")


def upgrade(path: str) -> None:
    """Bring a restored draft to today's format, and have its links begin anew: its inode may be the old file's."""
    check_tables(path)
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        connection.execute("PRAGMA fullfsync = ON")
        schema.migrate(connection)
        connection.execute("UPDATE link_lives SET place = ''")


def verify(path: str) -> Contents:
    """Read every page of a file that nobody has open."""
    with closing(read_only(path, at_rest=True)) as connection:
        (verdict,) = connection.execute("PRAGMA integrity_check(1)").fetchone()
        if verdict != "ok":
            raise sqlite3.DatabaseError(verdict.splitlines()[-1])
        tables = frozenset(name for (name,) in connection.execute("SELECT name FROM sqlite_master"))
        found = Contents(version=schema.version(connection), tables=tables)
        if "letters_pending" not in tables:
            return found
        count = "SELECT count(*) FROM letters"
        letters, waiting = connection.execute(f"SELECT ({count}), ({count} WHERE acked_at IS NULL)").fetchone()
        return found.replace(letters=letters, waiting=waiting)
