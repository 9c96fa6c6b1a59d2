"""Linked offices, and the copies of their rosters."""

from collections.abc import Sequence

from ..model.address import box_of
from ..model.link import FarPeer, LinkedOffice
from .database import Database, columns


def every(db: Database) -> dict[str, LinkedOffice]:
    rows = db.rows(f"SELECT {columns(LinkedOffice)} FROM offices ORDER BY name")
    return {row["name"]: LinkedOffice(**row) for row in rows}


def one(db: Database, name: str) -> LinkedOffice | None:
    rows = db.rows(f"SELECT {columns(LinkedOffice)} FROM offices WHERE name = ?", (name,))
    return LinkedOffice(**rows[0]) if rows else None


def save(db: Database, name: str, via: str | None, standing: str) -> None:
    db.run(
        "INSERT INTO offices (name, via, standing) VALUES (?1, ?2, ?3) "
        "ON CONFLICT (name) DO UPDATE SET via = ?2, standing = ?3",
        (name, via, standing),
    )


def forget_all(db: Database) -> None:
    for table in ("far_peers", "far_names", "cut_rosters", "link_lives", "offices"):
        db.run(f"DELETE FROM {table}")


def set_seen(db: Database, name: str, at: int | None) -> None:
    db.run("UPDATE offices SET seen_at = ? WHERE name = ?", (at, name))


def set_edition(db: Database, name: str, edition: str | None) -> None:
    db.run("UPDATE offices SET edition = ? WHERE name = ?", (edition, name))


def set_peers(db: Database, office: str, peers: Sequence[FarPeer], *, cut: bool = False) -> None:
    db.run("REPLACE INTO cut_rosters VALUES (?)" if cut else "DELETE FROM cut_rosters WHERE office = ?", (office,))
    db.run("DELETE FROM far_peers WHERE office = ?", (office,))
    for peer in peers:
        db.insert("far_peers", {**vars(peer), "box": box_of(peer.id)}, "INSERT OR IGNORE")
    db.run("INSERT OR IGNORE INTO far_names SELECT box, office FROM far_peers WHERE office = ?", (office,))


def peers(db: Database, office: str, name: str | None = None) -> list[FarPeer]:
    only, parameters = ("AND box = ?", (office, name.lower())) if name else ("", (office,))
    rows = db.rows(f"SELECT {columns(FarPeer)} FROM far_peers WHERE office = ? {only} ORDER BY box, id", parameters)
    return [FarPeer(**row) for row in rows]


def is_cut(db: Database, office: str) -> bool:
    return bool(db.column("SELECT 1 FROM cut_rosters WHERE office = ?", (office,)))


def that_had(db: Database, name: str) -> list[str]:
    """The offices whose roster has ever held this name."""
    return db.column("SELECT office FROM far_names WHERE box = ? ORDER BY office", (name.lower(),))
