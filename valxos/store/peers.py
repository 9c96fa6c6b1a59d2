"""Chairs and cards, the handles that lead to chairs, and each worktree's default name."""

from __future__ import annotations

from ..model.address import SHORT_ID, box_of, parse
from ..model.peer import Peer, Process
from ..model.record import Json
from .database import Database

_PROCESS_FIELDS = tuple(Process.__annotations__)
_FLAGS = tuple(field for field, kind in Peer.__annotations__.items() if kind == "bool")


def add(db: Database, peer: Peer) -> Peer:
    fields = {field: getattr(peer, field) for field in Peer.__annotations__}
    return peer.but(key=db.insert("peers", {**_columns(fields), "key": None}))


def update(db: Database, peer: Peer, **changes: object) -> Peer:
    """Write these fields alone, so that an older copy of the peer undoes nothing."""
    columns = _columns(changes)
    assignments = ", ".join(f"{column} = ?" for column in columns)
    db.run(f"UPDATE peers SET {assignments} WHERE key = ?", (*columns.values(), peer.key))
    return peer.but(**changes)


def retire(db: Database, peer: Peer, status: str, now: int) -> bool:
    """True if it was still in service, and in the same process: a resumed chair is left alone."""
    pid, started = (peer.process.pid, peer.process.started) if peer.process else (None, None)
    sql = "UPDATE peers SET status = ?, ended_at = ? WHERE key = ? AND status = 'active' AND pid IS ? AND started IS ?"
    return db.run(sql, (status, now, peer.key, pid, started)) == 1


def release_designation(db: Database, lineage: str) -> int:
    return db.run("UPDATE peers SET designated = 0 WHERE lineage = ? AND designated", (lineage,))


def by_key(db: Database, key: int) -> Peer:
    return _select(db, "key = ?", key)[0]


def by_id(db: Database, peer_id: str) -> Peer | None:
    return next(iter(_select(db, "id = ?", peer_id)), None)


def by_process(db: Database, process: Process, thread: str) -> Peer | None:
    found = _select(db, "pid = ? AND thread = ? ORDER BY key DESC", process.pid, thread)
    return next((peer for peer in found if peer.process == process), None)


def by_session(db: Database, session_id: str) -> list[Peer]:
    """The chairs that have had this session id, the last seen first."""
    return _select(db, "key IN (SELECT peer FROM handles WHERE handle = ?) ORDER BY last_seen DESC", session_id)


def by_handle(db: Database, name: str, prefix: str) -> list[Peer]:
    return _select(
        db,
        "key IN (SELECT peer FROM handles WHERE handle >= ? AND handle < ? AND box = ?) ORDER BY key DESC",
        prefix,
        prefix + "\U0010ffff",
        name.lower(),
    )


def in_service(db: Database, name: str | None = None) -> list[Peer]:
    if name is None:
        return _select(db, "status = 'active' ORDER BY id")
    return _select(db, "box = ? AND status = 'active' ORDER BY key", name.lower())


def named(db: Database, name: str) -> list[Peer]:
    """All who bear or bore a name, the newest first."""
    return _select(db, "box = ? ORDER BY key DESC", name.lower())


def everyone(db: Database) -> list[Peer]:
    return _select(db, "1 ORDER BY id")


def hooked_pids(db: Database) -> set[int]:
    return set(db.column("SELECT pid FROM peers WHERE status = 'active' AND hooked"))


def designee(db: Database, lineage: str) -> Peer | None:
    return next(iter(_select(db, "lineage = ? AND designated", lineage)), None)


def last_present(db: Database, name: str) -> int | None:
    """When somebody last bore this name; None if nobody ever did."""
    at: int | None = db.value("SELECT max(coalesce(ended_at, last_seen)) FROM peers WHERE box = ?", (name.lower(),))
    return at


def chairs_in_service_at(db: Database, name: str, at: int) -> list[Peer]:
    then = "registered_at <= ?2 AND (ended_at IS NULL OR ended_at > ?2)"
    return _select(db, f"box = ?1 AND harness IS NOT NULL AND {then}", name.lower(), at)


def names(db: Database) -> list[str]:
    return db.column("SELECT min(lineage) FROM peers GROUP BY box")


def add_handle(db: Database, chair: Peer, handle: str) -> None:
    db.insert("handles", {"handle": handle, "box": chair.lineage.lower(), "peer": chair.key}, "INSERT OR IGNORE")


def is_handle_taken(db: Database, handle: str) -> bool:
    """Whether its short form would be ambiguous."""
    sql = "SELECT 1 FROM handles WHERE handle >= ?1 AND handle < ?1 || char(1114111) LIMIT 1"
    return db.value(sql, (handle[:SHORT_ID],)) is not None


def rename(db: Database, chair: Peer, lineage: str) -> Peer:
    """Move a chair to another lineage. Its old addresses go on leading to it."""
    box = lineage.lower()
    db.run("INSERT OR IGNORE INTO handles SELECT handle, ?, peer FROM handles WHERE peer = ?", (box, chair.key))
    handle = parse(chair.id).handle
    for former in [chair.id, *(old for old in former_ids(db, chair.lineage) if parse(old).handle == handle)]:
        db.insert("former_ids", {"box": box, "id": former}, "INSERT OR IGNORE")
    return update(db, chair, id=f"{lineage}#{handle}", lineage=lineage, designated=False)


def former_ids(db: Database, name: str) -> list[str]:
    return db.column("SELECT id FROM former_ids WHERE box = ?", (box_of(name),))


def place_name(db: Database, path: str) -> str | None:
    name: str | None = db.value("SELECT name FROM places WHERE path = ?", (path,))
    return name


def bind_place(db: Database, path: str, name: str) -> bool:
    """False if another path has that name."""
    return db.run("INSERT OR IGNORE INTO places VALUES (?, ?)", (path, name)) == 1


def _select(db: Database, condition: str, *parameters: object) -> list[Peer]:
    return [_peer(row) for row in db.rows(f"SELECT * FROM peers WHERE {condition}", parameters)]


def _peer(row: Json) -> Peer:
    del row["box"]
    process = {field: row.pop(field) for field in _PROCESS_FIELDS}
    row.update({flag: bool(row[flag]) for flag in _FLAGS})
    return Peer(**row, process=Process(**process) if process["pid"] else None)


def _columns(fields: Json) -> Json:
    columns = dict(fields)
    if "process" in columns:
        process = columns.pop("process")
        columns.update({field: getattr(process, field, None) for field in _PROCESS_FIELDS})
    if "lineage" in columns:
        columns["box"] = columns["lineage"].lower()
    return columns
