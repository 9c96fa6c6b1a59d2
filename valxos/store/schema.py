"""Creating an office's file, and bringing an older one up to date. The write lock must be held."""

import os
import sqlite3
from contextlib import closing

from ..host import files
from ..model.errors import OfficeFailure

# `user_version` counts how many of these a file has had. Each runs in one transaction. A released one never changes.
MIGRATIONS = ("0001.sql", "0002.sql")
VERSION = len(MIGRATIONS)


def create(path: str) -> None:
    """Build it aside and rename it, so that a file with no schema can only be a damaged one."""
    if os.path.exists(f"{path}-wal") and os.path.getsize(f"{path}-wal"):
        raise OfficeFailure(f"{path} is missing but its -wal file remains: put it back, or move that away too")
    draft = f"{path}.new"
    for leftover in ("", "-journal", "-wal", "-shm"):
        files.remove(draft + leftover)
    os.close(os.open(draft, os.O_WRONLY | os.O_CREAT, 0o600))  # SQLite gives its side files this mode too
    with closing(sqlite3.connect(draft, isolation_level=None)) as connection:
        migrate(connection)
        connection.execute("PRAGMA journal_mode = WAL")
    os.rename(draft, path)
    files.sync(os.path.dirname(path))


def version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def migrate(connection: sqlite3.Connection, up_to: int | None = None) -> None:
    for number in range(version(connection), up_to or VERSION):
        connection.executescript(f"BEGIN; {_script(MIGRATIONS[number])} PRAGMA user_version = {number + 1}; COMMIT;")


def misfit(connection: sqlite3.Connection) -> str | None:
    """How a file's tables, columns, indexes and triggers differ from those of its format, if they do."""
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as fresh:
        migrate(fresh, version(connection))
        due = _parts(fresh)
        migrate(fresh)
        later = _parts(fresh) - due
    found = _parts(connection)
    if due - found:
        return f"lacks {_listed(due - found)}"
    return f"has {_listed(later & found)}, of a later format than its number says" if later & found else None


def _listed(parts: set[str]) -> str:
    """A table stands for its columns."""
    return ", ".join(sorted(part for part in parts if "." not in part or part.partition(".")[0] not in parts))


def _parts(connection: sqlite3.Connection) -> set[str]:
    columns = (
        "SELECT t.name || '.' || c.name FROM sqlite_master AS t, pragma_table_info(t.name) AS c "
        "WHERE t.sql LIKE 'CREATE TABLE%'"
    )
    return {name for (name,) in connection.execute(f"SELECT name FROM sqlite_master UNION {columns}")}


def _script(migration: str) -> str:
    with open(os.path.join(os.path.dirname(__file__), "migrations", migration), encoding="utf-8") as file:
        return file.read()
