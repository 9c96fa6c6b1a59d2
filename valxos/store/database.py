"""One connection to `office.db`, for one thread at a time.

Whatever goes wrong in SQLite or the file system leaves here as an OfficeFailure that names the path
and a remedy. No other code may open the file: closing any descriptor on it drops SQLite's locks.
"""

import errno
import fcntl
import os
import sqlite3
import sys
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import quote

from ..host.paths import Paths
from ..host.writelock import PATIENCE_SECONDS, WriteLock
from ..model.errors import BadInput, OfficeBusy, OfficeFailure
from ..model.record import Json
from . import schema

Parameters = Sequence[object] | Mapping[str, object]

RESTORE = "keep the file, and run `valxos-messenger restore` with a backup"
REPLACE = "run `valxos-messenger restore` with a backup, or `valxos-messenger install` for an empty office"
_PERMISSIONS = "make the folder and its files writable for this user"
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
    def __init__(self, paths: Paths, patience: float = PATIENCE_SECONDS, *, afresh: bool = False) -> None:
        self.path = paths.database
        self._patience = patience
        try:
            self._lock = WriteLock(f"{paths.folder('run')}/write.lock")
        except OSError as error:
            raise self.failure(error) from None
        try:
            self._open(paths.stamp, afresh)
        except (sqlite3.Error, OSError, OfficeFailure) as error:
            self._lock.close()
            raise error if isinstance(error, OfficeFailure) else self.failure(error) from None

    def rows(self, sql: str, parameters: Parameters = ()) -> list[Json]:
        cursor = self._execute(sql, parameters)
        try:
            names = [column[0] for column in cursor.description]
            return [dict(zip(names, row, strict=True)) for row in cursor]
        except sqlite3.Error as error:
            raise self.failure(error) from None

    def column(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        return [next(iter(row.values())) for row in self.rows(sql, parameters)]

    def value(self, sql: str, parameters: Parameters = ()) -> Any:
        return next(iter(self.column(sql, parameters)), None)

    def run(self, sql: str, parameters: Parameters = ()) -> int:
        """Carry out a write, and give the number of rows that it changed."""
        return self._execute(sql, parameters).rowcount

    def insert(self, table: str, row: Mapping[str, object], verb: str = "INSERT") -> int:
        sql = f"{verb} INTO {table} ({', '.join(row)}) VALUES ({marks(len(row))})"
        return self._execute(sql, tuple(row.values())).lastrowid or 0

    def begin(self, patience: float | None = None) -> None:
        if self._connection.in_transaction:  # before the lock is touched, or the outer write would lose it
            raise RuntimeError("a write cannot begin inside another: pass the open Write instead")
        self._lock.acquire(min(self._patience, patience or self._patience))
        try:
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

    def sync(self) -> None:
        """Put every commit so far on the disk, so that it survives power loss too.

        It is the sync of the log that `synchronous = FULL` would make, but outside the lock, so that
        writers share one instead of queuing for the disk. SQLite keeps no lock on that file.
        """
        try:
            if sys.platform == "darwin":
                fcntl.fcntl(self._log, fcntl.F_FULLFSYNC)
            else:
                os.fdatasync(self._log)
        except OSError as error:
            raise OfficeFailure(f"cannot sync {self.path} ({error.strerror}): {_REMEDIES['SQLITE_IOERR']}") from None

    def rollback(self) -> None:
        try:
            if self._connection.in_transaction:
                self.run("ROLLBACK")
        finally:
            self._lock.release()

    def close(self) -> None:
        """The last connection to close checkpoints, so this too waits for the lock, but not for long."""
        try:
            self._lock.acquire(min(self._patience, 0.1))
        except OfficeBusy:  # its holder has the file open, so ours is not the last connection
            self._connection.close()
        else:
            self._connection.close()
            self._lock.release()
        self._lock.close()
        os.close(self._log)

    def failure(self, error: sqlite3.Error | OSError) -> OfficeFailure:
        if isinstance(error, OSError):
            remedy = _REMEDIES["SQLITE_FULL"] if error.errno == errno.ENOSPC else _PERMISSIONS
            return OfficeFailure(f"cannot use {error.filename or self.path} ({error.strerror}): {remedy}")
        name = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
        if name == "SQLITE_BUSY":
            return OfficeBusy(f"{self.path} is locked by another program: close it, then try again")
        return OfficeFailure(f"cannot use {self.path} ({error}): {_REMEDIES.get(name, 'run valxos-doctor')}")

    def _execute(self, sql: str, parameters: Parameters) -> sqlite3.Cursor:
        try:
            return self._connection.execute(sql, parameters)
        except UnicodeEncodeError as error:
            raise BadInput(f"{error.object[:80]!a} is not valid text: convert it to UTF-8") from None
        except sqlite3.Error as error:
            raise self.failure(error) from None

    def _open(self, stamp: str, afresh: bool) -> None:
        if not os.path.exists(self.path):
            with self._lock.held(self._patience):
                if not os.path.exists(self.path):
                    if os.path.exists(stamp) and not afresh:
                        raise OfficeFailure(f"{self.path} has gone: {REPLACE}")
                    schema.create(self.path)
        self._connection = sqlite3.connect(
            uri(self.path, "rw"), uri=True, timeout=self._patience, isolation_level=None, check_same_thread=False
        )
        try:
            self._connection.executescript(
                "PRAGMA synchronous = NORMAL; PRAGMA fullfsync = ON; PRAGMA foreign_keys = ON"
            )
            self._check_version()
            if not os.path.exists(stamp):
                os.close(os.open(stamp, os.O_WRONLY | os.O_CREAT, 0o600))
            self._log = self._open_log()
        except BaseException:
            self._connection.close()
            raise

    def _open_log(self) -> int:
        """It lives as long as any connection. Opened before we write, it is told of any error in writing."""
        if self.value("PRAGMA journal_mode") != "wal":  # a restored copy, say
            with self._lock.held(self._patience):
                self.value("PRAGMA journal_mode = WAL")
                schema.version(self._connection)
        return os.open(f"{os.path.realpath(self.path)}-wal", os.O_RDONLY)

    def _check_version(self) -> None:
        found = schema.version(self._connection)
        if found == 0:
            raise OfficeFailure(f"{self.path} is empty, or is not an office: {RESTORE}")
        if found > schema.VERSION:
            raise OfficeFailure(
                f"{self.path} has format {found}, and this program knows only up to {schema.VERSION}: "
                "upgrade VALXOS Messenger",
                "office-too-new",
            )
        if found < schema.VERSION:
            self._lock.acquire(self._patience)
            try:
                schema.migrate(self._connection)
            finally:
                self.rollback()


def uri(path: str, mode: str) -> str:
    return f"file://{quote(os.fsencode(path))}?mode={mode}"


def marks(count: int) -> str:
    return ", ".join("?" * count)
