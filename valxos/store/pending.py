"""Unacknowledged mail, and what has passed between it and each chair.

Every query here goes by the index `letters_pending`, so that its cost follows what waits for this
reader, and never the office's history or another reader's backlog.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from ..model.address import box_of
from ..model.letter import Envelope
from ..model.peer import Peer
from ..model.schedule import Delivery, Pending, Rules
from .database import Database
from .letters import ENVELOPE

_FROM = "FROM letters INDEXED BY letters_pending"
_AT_ADDRESS = "acked_at IS NULL AND box = ? AND address = ?"
_DELIVERY_FIELDS = tuple(Delivery.__annotations__)


def addresses(db: Database, boxes: Iterable[str] | None = None) -> list[str]:
    """The distinct addresses that have mail waiting, in these boxes or in all."""
    if boxes is None:
        boxes = _distinct(db, "box", "1")
    return [address for box in boxes for address in _distinct(db, "address", "box = ?1", box)]


def _distinct(db: Database, column: str, condition: str, *parameters: str) -> list[str]:
    """One index seek per distinct value; DISTINCT would read every letter."""
    least = f"SELECT min({column}) {_FROM} WHERE acked_at IS NULL AND {condition}"
    return db.column(
        f"WITH RECURSIVE step(value) AS ({least} UNION ALL "
        f"SELECT ({least} AND {column} > step.value) FROM step WHERE value IS NOT NULL) "
        "SELECT value FROM step WHERE value IS NOT NULL",
        parameters,
    )


def oldest(db: Database, address: str, limit: int, after: int = 0, *, uninjected: bool = False) -> list[int]:
    """The seqs of the first letters that wait at an address."""
    only = "AND injected_at IS NULL" if uninjected else ""
    sql = f"SELECT seq {_FROM} WHERE {_AT_ADDRESS} AND seq > ? {only} ORDER BY seq LIMIT ?"
    return db.column(sql, (box_of(address), address, after, limit))


def count(db: Database, address: str, after: int = 0, *, uninjected: bool = False) -> tuple[int, int]:
    """How many letters wait at an address, and how many of those are urgent."""
    only = "AND injected_at IS NULL" if uninjected else ""
    (row,) = db.rows(
        "SELECT count(*) AS letters, total(priority IN ('high', 'critical')) AS urgent "
        f"{_FROM} WHERE {_AT_ADDRESS} AND seq > ? {only}",
        (box_of(address), address, after),
    )
    return row["letters"], int(row["urgent"])


def extent(db: Database, address: str) -> list[int]:
    """Changes whenever a letter joins or leaves those that wait at an address."""
    (row,) = db.rows(f"SELECT count(*), max(seq) {_FROM} WHERE {_AT_ADDRESS}", (box_of(address), address))
    return list(row.values())


def has_untold(db: Database, address: str, chair: Peer) -> bool:
    """Whether a hook has something to say at once. It stops at the first such letter."""
    sql = (
        f"SELECT 1 {_FROM} LEFT JOIN deliveries ON letter = seq AND peer = ? "
        f"WHERE {_AT_ADDRESS} AND standing IS NOT 'seen' LIMIT 1"
    )
    return db.value(sql, (chair.key, box_of(address), address)) is not None


def count_with_overdue(db: Database, address: str, now: int, rules: Rules) -> tuple[int, int]:
    """How many wait, and how many of those are overdue: the rule of `schedule.is_overdue`, from the index alone."""
    (row,) = db.rows(
        f"SELECT count(*) AS letters, count(*) FILTER (WHERE created_at <= ? OR attempts >= ?) AS overdue "
        f"{_FROM} WHERE {_AT_ADDRESS}",
        (now - rules.overdue_age, rules.overdue_attempts, box_of(address), address),
    )
    return row["letters"], row["overdue"]


def at(db: Database, address: str, chair: Peer | None) -> list[Pending]:
    """The letters that wait at an address, oldest first, each with its delivery to this chair."""
    return _with_deliveries(db, address, chair, "ORDER BY seq")


def awaited(db: Database, address: str, chair: Peer | None, now: int) -> list[Pending]:
    """Those of them whose sender is waiting for an answer, and any question in return, on which work hangs."""
    return _with_deliveries(db, address, chair, "AND (awaited_until > ? OR (interim AND awaited_until))", now)


def _with_deliveries(db: Database, address: str, chair: Peer | None, rest: str, *values: int) -> list[Pending]:
    rows = db.rows(
        f"SELECT {ENVELOPE}, {', '.join(_DELIVERY_FIELDS)} {_FROM} "
        f"LEFT JOIN deliveries ON letter = seq AND peer = ? WHERE {_AT_ADDRESS} {rest}",
        (chair.key if chair else None, box_of(address), address, *values),
    )
    found = []
    for row in rows:
        fields = {field: row.pop(field) for field in _DELIVERY_FIELDS}
        found.append((Envelope(**row), Delivery(**fields) if fields["standing"] else Delivery()))
    return found


def uncopied(db: Database, address: str, chair: Peer, limit: int) -> list[int]:
    """The seqs of the letters at an address that this chair has seen in no form."""
    return db.column(
        f"SELECT seq {_FROM} WHERE {_AT_ADDRESS} AND NOT EXISTS (SELECT 1 FROM deliveries "
        "WHERE letter = seq AND peer = ? AND (copied OR told_at IS NOT NULL)) ORDER BY seq LIMIT ?",
        (box_of(address), address, chair.key, limit),
    )


def told_since(db: Database, box: str, chair: Peer, start: int, limit: int) -> list[int]:
    """Among the latest letters of a box, ended ones too, those that this chair was lately shown or rung for."""
    return db.column(
        "SELECT seq FROM (SELECT seq FROM letters WHERE box = ?1 ORDER BY seq DESC LIMIT ?2) "
        "JOIN deliveries ON letter = seq AND peer = ?3 WHERE told_at > ?4 OR rung_at > ?4",
        (box, limit, chair.key, start),
    )


def delivery(db: Database, letter: Envelope, chair: Peer) -> Delivery:
    sql = f"SELECT {', '.join(_DELIVERY_FIELDS)} FROM deliveries WHERE letter = ? AND peer = ?"
    return next((Delivery(**row) for row in db.rows(sql, (letter.seq, chair.key))), Delivery())


def save(db: Database, chair: Peer, deliveries: Sequence[Pending]) -> None:
    for letter, state in deliveries:
        fields = {field: getattr(state, field) for field in _DELIVERY_FIELDS}
        db.insert("deliveries", {"letter": letter.seq, "peer": chair.key, **fields}, "INSERT OR REPLACE")
