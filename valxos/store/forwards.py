"""Forwards and aliases. One that is ended or replaced stays, with the time of its end."""

from ..model.peer import Forward
from .database import Database


def in_force(db: Database) -> list[Forward]:
    rows = db.rows("SELECT old, new, always, note, filed_at FROM forwards WHERE ended_at IS NULL ORDER BY old")
    return [Forward(**{**row, "always": bool(row["always"])}) for row in rows]


def add(db: Database, forward: Forward) -> None:
    db.insert("forwards", vars(forward))


def end(db: Database, old: str, now: int) -> bool:
    """SQLite ignores the case of ASCII letters alone, so the spelling on file is looked up first."""
    old = next((each.old for each in in_force(db) if each.old.lower() == old.lower()), old)
    return db.run("UPDATE forwards SET ended_at = ? WHERE old = ? AND ended_at IS NULL", (now, old)) == 1
