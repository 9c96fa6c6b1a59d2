"""What this office remembers of itself and of its neighbour, on each link."""

from ..model.link import Lives
from .database import Database, columns


def of(db: Database, neighbour: str) -> Lives | None:
    return next(iter(_select(db, "neighbour = ?", neighbour)), None)


def refusing(db: Database) -> list[Lives]:
    """The links on which this office has been refused as a double."""
    return _select(db, "refused_up_to")


def doubled_since(db: Database, start: int) -> list[Lives]:
    return _select(db, "double_at >= ?", start)


def eldest(db: Database, place: str) -> int | None:
    return db.column("SELECT min(life) FROM link_lives WHERE place = ?", (place,))[0] or None


def save(db: Database, known: Lives) -> None:
    db.insert("link_lives", vars(known), "INSERT OR REPLACE")


def forget_theirs(db: Database, neighbour: str) -> None:
    theirs = "known_as = 0, theirs = 0, their_count = 0, their_newest = 0, double_at = NULL"
    db.run(f"UPDATE link_lives SET {theirs} WHERE neighbour = ?", (neighbour,))


def _select(db: Database, condition: str, *parameters: object) -> list[Lives]:
    return [Lives(**row) for row in db.rows(f"SELECT {columns(Lives)} FROM link_lives WHERE {condition}", parameters)]
