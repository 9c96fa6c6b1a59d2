"""Tables: named groups of addresses."""

from ..model.peer import Table
from .database import Database

_PRESENT = "SELECT name FROM tables WHERE name NOT IN deleted_tables"


def create(db: Database, name: str, now: int) -> bool:
    was_deleted = db.run("DELETE FROM deleted_tables WHERE name = ?", (name,)) == 1
    return was_deleted or db.run("INSERT OR IGNORE INTO tables VALUES (?, ?)", (name, now)) == 1


def delete(db: Database, name: str, now: int) -> None:
    db.run("UPDATE members SET removed_at = ? WHERE table_name = ? AND removed_at IS NULL", (now, name))
    db.insert("deleted_tables", {"name": name})


def add_member(db: Database, name: str, address: str, now: int) -> bool:
    return db.run("INSERT OR IGNORE INTO members VALUES (?, ?, ?, NULL)", (name, address, now)) == 1


def remove_member(db: Database, name: str, address: str, now: int) -> bool:
    sql = "UPDATE members SET removed_at = ? WHERE table_name = ? AND address = ? AND removed_at IS NULL"
    return db.run(sql, (now, name, address)) == 1


def by_name(db: Database, name: str) -> Table | None:
    return _table(db, name) if db.value(f"{_PRESENT} AND name = ?", (name,)) else None


def every(db: Database) -> list[Table]:
    return [_table(db, name) for name in db.column(f"{_PRESENT} ORDER BY name")]


def _table(db: Database, name: str) -> Table:
    sql = "SELECT address FROM members WHERE table_name = ? AND removed_at IS NULL ORDER BY address"
    return Table(name=name, members=tuple(db.column(sql, (name,))))
