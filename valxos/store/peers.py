"""Chairs and cards, the handles that lead to chairs, and each worktree's default name."""

from typing import TypeVar

from ..model.address import SHORT_ID, box_of, parse
from ..model.lease import Lease
from ..model.peer import NO_PROCESS, Chair, Peer, Process, Session, Turn, chairs_among
from ..model.record import Json
from .database import Database

AnyPeer = TypeVar("AnyPeer", bound=Peer)

# A chair is one row. These are the columns of its parts, by field.
_SESSION = {**{field: field for field in ("harness", "session_id", "house", "title", "attended")}, "slot": "thread"}
_TURN = {**{field: field for field in Turn.__annotations__}, "since": "turn_at"}
_RING = {**{field: f"ring_{field}" for field in Lease.__annotations__}, "number": "ring", "report": "ring_receipt"}
_FLAGS = ("designated", "attended", "hooked", "busy", "bypass", "ring_failed")
_WHO = [field for field in Peer.__annotations__ if field != "imported_session"]
_PARTS = [*_SESSION.values(), *Process.__annotations__, *_TURN.values(), *_RING.values(), "named", "wake"]
_COLUMNS = ", ".join(_WHO + _PARTS)


def add(db: Database, peer: AnyPeer) -> AnyPeer:
    return peer.replace(key=db.insert("peers", {**_row(peer), "key": None}))


def update(db: Database, peer: AnyPeer, **changes: object) -> AnyPeer:
    """Write these fields alone, and of a part only what differs, so that an older copy of the peer undoes nothing."""
    before, changed = _row(peer), peer.replace(**changes)
    flat = changes.keys() & Peer.__annotations__
    if columns := {name: value for name, value in _row(changed).items() if value != before[name] or name in flat}:
        db.update("peers", columns, key=peer.key)
    return changed


def retire(db: Database, peer: Peer, status: str, now: int) -> bool:
    """True if it was still in service, and in the same process: a resumed chair is left alone."""
    row = _row(peer)
    sql = "UPDATE peers SET status = ?, ended_at = ? WHERE key = ? AND status = 'active' AND pid IS ? AND started IS ?"
    return db.run(sql, (status, now, peer.key, row["pid"], row["started"])) == 1


def release_designation(db: Database, lineage: str) -> int:
    return db.run("UPDATE peers SET designated = 0 WHERE lineage = ? AND designated", (lineage,))


def reread(db: Database, chair: Chair) -> Chair:
    return chair_by_key(db, chair.key)


def chair_by_key(db: Database, key: int) -> Chair:
    return _chairs(db, "key = ?", key)[0]


def by_id(db: Database, peer_id: str) -> Peer | None:
    return next(iter(_select(db, "id = ?", peer_id)), None)


def by_process(db: Database, process: Process, slot: str) -> Chair | None:
    found = _chairs(db, "pid = ? AND thread = ? ORDER BY key DESC", process.pid, slot)
    return next((chair for chair in found if chair.session.process == process), None)


def by_session(db: Database, session_id: str) -> list[Chair]:
    """The chairs that have had this session id, the last seen first."""
    return _chairs(db, "key IN (SELECT peer FROM handles WHERE handle = ?) ORDER BY last_seen DESC", session_id)


def by_handle(db: Database, name: str, prefix: str) -> list[Chair]:
    return _chairs(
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


def in_repository(db: Database, repository: str) -> list[Chair]:
    return _chairs(db, "status = 'active' AND repository = ? ORDER BY id", repository)


def named(db: Database, name: str) -> list[Peer]:
    """All who bear or bore a name, the newest first."""
    return _select(db, "box = ? ORDER BY key DESC", name.lower())


def everyone(db: Database) -> list[Peer]:
    return _select(db, "1 ORDER BY id")


def hooked_pids(db: Database) -> set[int]:
    return set(db.column("SELECT pid FROM peers WHERE status = 'active' AND hooked"))


def designee(db: Database, lineage: str) -> Chair | None:
    return next(iter(_chairs(db, "lineage = ? AND designated", lineage)), None)


def last_present(db: Database, name: str) -> int | None:
    """When somebody last bore this name; None if nobody ever did."""
    at: int | None = db.value("SELECT max(coalesce(ended_at, last_seen)) FROM peers WHERE box = ?", (name.lower(),))
    return at


def chairs_in_service_at(db: Database, name: str, at: int) -> list[Chair]:
    then = "registered_at <= ?2 AND (ended_at IS NULL OR ended_at > ?2)"
    return _chairs(db, f"box = ?1 AND {then}", name.lower(), at)


def names(db: Database) -> list[str]:
    return db.column("SELECT min(lineage) FROM peers GROUP BY box")


def add_handle(db: Database, chair: Chair, handle: str) -> None:
    db.insert("handles", {"handle": handle, "box": chair.lineage.lower(), "peer": chair.key}, "INSERT OR IGNORE")


def is_handle_taken(db: Database, handle: str) -> bool:
    """Whether its short form would be ambiguous."""
    sql = "SELECT 1 FROM handles WHERE handle >= ?1 AND handle < ?1 || char(1114111) LIMIT 1"
    return db.value(sql, (handle[:SHORT_ID],)) is not None


def rename(db: Database, chair: Chair, lineage: str) -> Chair:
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
    """False if another path has that name. SQLite ignores the case of ASCII letters alone."""
    if not name.isascii() and name.lower() in map(str.lower, db.column("SELECT name FROM places")):
        return False
    return db.run("INSERT OR IGNORE INTO places VALUES (?, ?)", (path, name)) == 1


def _select(db: Database, condition: str, *parameters: object) -> list[Peer]:
    return [_peer(row) for row in db.rows(f"SELECT {_COLUMNS} FROM peers WHERE {condition}", parameters)]


def _chairs(db: Database, condition: str, *parameters: object) -> list[Chair]:
    return chairs_among(_select(db, condition, *parameters))


def _peer(row: Json) -> Peer:
    def part(columns: dict[str, str]) -> Json:
        return {field: row[column] for field, column in columns.items()}

    row.update({flag: bool(row[flag]) for flag in _FLAGS})
    who = {field: row[field] for field in _WHO}
    if row["harness"] is None:
        return Peer(**who, imported_session=row["session_id"])
    process = Process(**{field: row[field] for field in Process.__annotations__}) if row["pid"] else NO_PROCESS
    session = Session(**part(_SESSION), process=process, folder=row["folder"])
    turn, ring = Turn(**part(_TURN)), Lease(**part(_RING))
    return Chair(**who, session=session, turn=turn, ring=ring, named=row["named"], wake=row["wake"])


def _row(peer: Peer) -> Json:
    row = {**vars(peer), "box": peer.lineage.lower()}
    session = row.pop("session", Session(harness="", process=NO_PROCESS, session_id=""))
    for part, columns in ((session, _SESSION), (row.pop("turn", Turn()), _TURN), (row.pop("ring", Lease()), _RING)):
        row.update({column: getattr(part, field) for field, column in columns.items()})
    row.update(vars(session.process) if session.process.pid else dict.fromkeys(Process.__annotations__))
    imported = row.pop("imported_session")
    return row if peer.is_chair else {**row, "harness": None, "session_id": imported}
