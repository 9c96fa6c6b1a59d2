"""One connection to `office.db`, for one thread at a time.

Whatever goes wrong in SQLite or the file system leaves here as an OfficeFailure that names the path
and a remedy. No other code may open the file: closing any descriptor on it drops SQLite's locks.
"""

import errno
import os
import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from typing import Any, Literal

from ..host.paths import Paths
from ..host.writelock import PATIENCE_SECONDS, WriteLock
from ..model.errors import AfterCommit, BadInput, OfficeBusy, OfficeFailure, OfficeReplaced
from ..model.record import Json, Record
from . import schema
from .log import Log

Parameters = Sequence[object] | Mapping[str, object]
Creating = Literal["never", "if-new", "always"]  # when a missing file is made; "if-new" is where none has ever been

RESTORE = (
    "keep the file, and run `valxos-messenger restore` with a backup; "
    "with none, move office.db* aside and run `valxos-messenger install`"
)
REPLACE = "run `valxos-messenger restore` with a backup, or `valxos-messenger install` for an empty office"
_PERMISSIONS = "make the folder and its files writable for this user"
_WRONG_TABLES = (
    "no such table",
    "no such column",
    "no such index",
    "has no column",
    "already exists",
    "duplicate column",
)
_REMEDIES = {
    "SQLITE_FULL": "free some disk space",
    "SQLITE_IOERR": "check the disk, and free some space on it",
    "SQLITE_READONLY": _PERMISSIONS,
    "SQLITE_CANTOPEN": _PERMISSIONS,
    "SQLITE_PERM": _PERMISSIONS,
    "SQLITE_CORRUPT": RESTORE,
    "SQLITE_NOTADB": RESTORE,
}


class Database:
    last_resort = "run valxos-doctor"

    def __init__(self, paths: Paths, patience: float = PATIENCE_SECONDS, *, create: Creating = "if-new") -> None:
        self.path, self._paths, self._patience = paths.database, paths, patience
        self.openings = 0  # when it grows, whatever was read before came from another file
        self._file: os.stat_result | None = None  # None while none is open
        self._open(create)

    def is_in_place(self) -> bool:
        """Whether the files that we have open are still the office's."""
        return self._is_same_file() and self._log.is_in_place()

    def check_ground(self) -> None:
        """Fail unless the file is still the office's, and in a format that we know."""
        if not self.is_in_place():
            raise OfficeReplaced(self.path)
        self._known_version()

    def refresh(self) -> None:
        """As `check_ground`, but a file that has taken our one's place is opened. Call it between two jobs."""
        if self.is_in_place():
            self._known_version()
        else:
            self.close()
            self._open("never")

    @property
    def changes(self) -> int:
        return self._connection.total_changes

    def rows(self, sql: str, parameters: Parameters = ()) -> list[Json]:
        cursor = self._execute(sql, parameters)
        try:
            names = [column[0] for column in cursor.description]
            return [dict(zip(names, row, strict=True)) for row in cursor]
        except sqlite3.Error as error:
            raise self.failure(error) from None

    def column(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        cursor = self._execute(sql, parameters)
        try:
            return [row[0] for row in cursor]
        except sqlite3.Error as error:
            raise self.failure(error) from None

    def value(self, sql: str, parameters: Parameters = ()) -> Any:
        return next(iter(self.column(sql, parameters)), None)

    def run(self, sql: str, parameters: Parameters = ()) -> int:
        """Carry out a write, and give the number of rows that it changed."""
        return self._execute(sql, parameters).rowcount

    def insert(self, table: str, row: Mapping[str, object], verb: str = "INSERT") -> int:
        sql = f"{verb} INTO {table} ({', '.join(row)}) VALUES ({marks(len(row))})"
        return self._execute(sql, tuple(row.values())).lastrowid or 0

    def update(self, table: str, changes: Mapping[str, object], **where: object) -> None:
        assignments = ", ".join(f"{column} = ?" for column in changes)
        conditions = " AND ".join(f"{column} = ?" for column in where)
        self.run(f"UPDATE {table} SET {assignments} WHERE {conditions}", (*changes.values(), *where.values()))

    def begin(self, patience: float | None = None) -> None:
        if not self.is_in_place():
            raise OfficeReplaced(self.path)
        if self._connection.in_transaction:  # before the lock is touched, or the outer write would lose it
            raise RuntimeError("a write cannot begin inside another: pass the open Write instead")
        try:
            self._lock.acquire(min(self._patience, patience or self._patience))
        except OSError as error:
            raise self.failure(error) from None
        try:
            self.check_ground()  # the lock's last holder may have restored the office, or migrated it
            self.run("BEGIN IMMEDIATE")
        except BaseException:
            self._lock.release()
            raise

    def commit(self) -> None:
        """The commit point: before it nothing has happened, and after it no crash of a process undoes it."""
        try:
            self.run("COMMIT")
        finally:
            self.rollback()

    def sync(self, about: str | None = None) -> None:
        """Put every commit so far on the disk, so that it survives power loss too. A failure names `about`.

        It is the sync of the log that `synchronous = FULL` would make, but outside the lock, so that
        writers share one instead of queuing for the disk.
        """
        try:
            self._log.sync()
            if self._log.is_unsafe():
                self._empty_log()
        except Exception as error:
            if self.is_in_place():
                cause = f"{error.strerror}: {_REMEDIES['SQLITE_IOERR']}" if isinstance(error, OSError) else error
                trouble = f"not synced, so a power cut could still undo it. {self.path}: {cause}"
                raise AfterCommit(trouble, "not-synced", about) from None
        if not self.is_in_place():
            raise OfficeReplaced(self.path)

    def rollback(self) -> None:
        try:
            if self._connection.in_transaction:
                self.run("ROLLBACK")
        finally:
            self._lock.release()

    def close(self) -> None:
        """The last connection to close checkpoints, so this too waits for the lock, but not for long."""
        if self._file is None:
            return
        with ExitStack() as stack:
            stack.callback(self._log.close)
            stack.callback(self._lock.close)
            if self._is_same_file():  # SQLite checkpoints no file that has moved, and leaves its successor's log alone
                with suppress(OfficeBusy, OSError):  # its holder has the file open, so ours is not the last connection
                    stack.enter_context(self._lock.held(min(self._patience, 0.1)))
            self._file = None
            self._connection.close()

    def failure(self, error: sqlite3.Error | OSError) -> OfficeFailure:
        if isinstance(error, OSError):
            remedy = _REMEDIES["SQLITE_FULL"] if error.errno == errno.ENOSPC else _PERMISSIONS
            return OfficeFailure(f"cannot use {error.filename or self.path} ({error.strerror}): {remedy}")
        name = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
        if name == "SQLITE_BUSY":
            return OfficeBusy(f"{self.path} is locked by another program: close it, then try again")
        if any(words in str(error) for words in _WRONG_TABLES):
            return OfficeFailure(f"the tables of {self.path} do not match its format number ({error}): {RESTORE}")
        return OfficeFailure(f"cannot use {self.path} ({error}): {_REMEDIES.get(name, self.last_resort)}")

    def _execute(self, sql: str, parameters: Parameters) -> sqlite3.Cursor:
        try:
            return self._connection.execute(sql, parameters)
        except UnicodeEncodeError as error:
            raise BadInput(f"{error.object[:80]!a} is not valid text: convert it to UTF-8") from None
        except sqlite3.Error as error:
            raise self.failure(error) from None

    def _is_same_file(self) -> bool:
        try:
            return self._file is not None and os.path.samestat(self._file, os.stat(self.path))
        except OSError:
            return False

    def _empty_log(self) -> None:
        """Move all of the log into the database, which SQLite syncs, and begin a new one."""
        with self._lock.held(self._patience):
            if self.value("PRAGMA wal_checkpoint(TRUNCATE)"):
                raise OfficeFailure("an earlier sync failed, and a long read keeps its log in use: end that read")
            self._log.declare_safe()

    def _open(self, create: Creating) -> None:
        if create == "never" and not os.path.exists(self.path):
            raise OfficeFailure(f"{self.path} has gone: {REPLACE}")
        try:
            with ExitStack() as on_failure:
                self._lock = WriteLock(f"{self._paths.folder('run')}/write.lock")
                on_failure.callback(self._lock.close)
                self._create_if_missing(create)
                file = os.stat(self.path)  # first, so that a file swapped in meanwhile counts as a replacement
                self._connection = sqlite3.connect(
                    uri(self.path, "rw"),
                    uri=True,
                    timeout=self._patience,
                    isolation_level=None,
                    check_same_thread=False,
                )
                on_failure.callback(self._connection.close)
                self._prepare()
                self._log = Log(self._paths)
                on_failure.pop_all()
        except (sqlite3.Error, OSError) as error:
            raise self.failure(error) from None
        self._file, self.openings = file, self.openings + 1

    def _create_if_missing(self, create: Creating) -> None:
        if not os.path.exists(self.path):
            with self._lock.held(self._patience):
                if not os.path.exists(self.path):
                    if create == "never" or (create == "if-new" and os.path.exists(self._paths.stamp)):
                        raise OfficeFailure(f"{self.path} has gone: {REPLACE}")
                    schema.create(self.path)

    def _prepare(self) -> None:
        self._connection.executescript("PRAGMA synchronous = NORMAL; PRAGMA fullfsync = ON; PRAGMA foreign_keys = ON")
        if self._known_version() < schema.VERSION:
            self._lock.acquire(self._patience)
            try:
                schema.migrate(self._connection)  # it looks again, as another process may have been quicker
            finally:
                self.rollback()
        if not os.path.exists(self._paths.stamp):
            os.close(os.open(self._paths.stamp, os.O_WRONLY | os.O_CREAT, 0o600))
        if self.value("PRAGMA journal_mode") != "wal":  # a restored copy, say
            with self._lock.held(self._patience):
                self.value("PRAGMA journal_mode = WAL")
                schema.version(self._connection)  # a read makes the log

    def _known_version(self) -> int:
        found = int(self.value("PRAGMA user_version"))
        if found == 0:
            raise OfficeFailure(f"{self.path} is empty, or is not an office: {RESTORE}")
        if found > schema.VERSION:
            raise OfficeFailure(
                f"{self.path} has format {found}, and this program knows only up to {schema.VERSION}: "
                "upgrade VALXOS Messenger, and restart this program",
                "office-too-new",
            )
        return found


def uri(path: str, mode: str) -> str:
    if any(mark in path for mark in "%?#"):  # SQLite takes all else as it is
        from urllib.parse import quote

        path = quote(os.fsencode(path))
    return f"file://{path}?mode={mode}"


def columns(record: type[Record]) -> str:
    """In place of `*`, so that a missing column is SQLite's error, and gets the remedy for wrong tables."""
    return ", ".join(record._fields)


def marks(count: int) -> str:
    return ", ".join("?" * count)
