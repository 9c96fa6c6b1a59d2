"""Unacknowledged mail, and what has passed between it and each chair.

Every query here goes by an index of waiting mail, so that its cost follows what waits for this
reader, and never the office's history or another reader's backlog.
"""

from collections.abc import Iterable, Sequence

from ..model.address import box_of
from ..model.delivery import Delivery, Pending, State
from ..model.letter import Envelope
from ..model.peer import Chair
from ..model.record import Json
from ..model.schedule import Rules
from .conditions import LANE, OVERDUE, WITHDRAWN_UNSEEN, overdue_at
from .database import Database, marks
from .letters import ENVELOPE

_FROM = "FROM letters INDEXED BY letters_pending"
_BY_LANE = "FROM letters INDEXED BY letters_by_lane"
_AT_ADDRESS = "acked_at IS NULL AND box = ? AND address = ?"
_NOT_WITHDRAWN = f"{LANE} IN ('low', 'normal', 'high', 'critical')"
_DELIVERY_COLUMNS = {field: "standing" if field == "state" else field for field in Delivery.__annotations__}
_DELIVERY = ", ".join(_DELIVERY_COLUMNS.values())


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


def oldest(
    db: Database, address: str, limit: int, after: int = 0, *, uninjected: bool = False, but_withdrawn: bool = False
) -> list[int]:
    """The seqs of the first letters that wait at an address."""
    only = _only(uninjected, but_withdrawn)
    sql = f"SELECT seq {_FROM} WHERE {_AT_ADDRESS} AND seq > ? {only} ORDER BY seq LIMIT ?"
    return db.column(sql, (box_of(address), address, after, limit))


def count(
    db: Database, address: str, after: int = 0, *, uninjected: bool = False, but_withdrawn: bool = False
) -> tuple[int, int]:
    """How many letters wait at an address, and how many of those are urgent."""
    only = _only(uninjected, but_withdrawn)
    (row,) = db.rows(
        "SELECT count(*) AS letters, total(priority IN ('high', 'critical')) AS urgent "
        f"{_FROM} WHERE {_AT_ADDRESS} AND seq > ? {only}",
        (box_of(address), address, after),
    )
    return row["letters"], int(row["urgent"])


def _only(uninjected: bool, but_withdrawn: bool) -> str:
    unprinted = "AND injected_at IS NULL" if uninjected else ""
    return f"{unprinted} AND NOT ({WITHDRAWN_UNSEEN})" if but_withdrawn else unprinted


def count_unread(db: Database, address: str) -> int:
    """How many letters wait at an address, and were not withdrawn."""
    sql = f"SELECT count(*) {_BY_LANE} WHERE {_AT_ADDRESS} AND {_NOT_WITHDRAWN}"
    return int(db.value(sql, (box_of(address), address)))


def count_urgent(db: Database, address: str, most: int = 100) -> int:
    urgent = f"SELECT 1 {_BY_LANE} WHERE {_AT_ADDRESS} AND {LANE} IN ('high', 'critical') LIMIT ?"
    return int(db.value(f"SELECT count(*) FROM ({urgent})", (box_of(address), address, most)))


def newest_unread(db: Database, address: str) -> int:
    """Its seq, or 0."""
    sql = f"SELECT seq {_FROM} WHERE {_AT_ADDRESS} AND withdrawn_at IS NULL ORDER BY seq DESC LIMIT 1"
    return int(db.value(sql, (box_of(address), address)) or 0)


def count_withdrawn_unseen(db: Database, address: str) -> int:
    sql = f"SELECT count(*) {_BY_LANE} WHERE {_AT_ADDRESS} AND {LANE} = 'withdrawn' AND {WITHDRAWN_UNSEEN}"
    return int(db.value(sql, (box_of(address), address)))


def withdrawn(db: Database, address: str, chair: Chair | None) -> list[Pending]:
    return _with_deliveries(db, chair, _BY_LANE, f"{_AT_ADDRESS} AND {LANE} = 'withdrawn'", box_of(address), address)


def extent(db: Database, address: str) -> list[int]:
    """Changes whenever a letter joins those that wait at an address, or one of the first thousand leaves."""
    here = f"{_FROM} WHERE acked_at IS NULL AND box = ?1 AND address = ?2"
    sql = f"SELECT count(*), total(seq), (SELECT max(seq) {here}) FROM (SELECT seq {here} ORDER BY seq LIMIT 1000)"
    (row,) = db.rows(sql, (box_of(address), address))
    return list(row.values())


def has_untold(db: Database, address: str, chair: Chair) -> bool:
    """Whether a hook has something to say at once. It stops at the first such letter."""
    sql = (
        f"SELECT 1 {_BY_LANE} LEFT JOIN deliveries ON letter = seq AND peer = ? "
        f"WHERE {_AT_ADDRESS} AND {_NOT_WITHDRAWN} AND standing IS NOT 'seen' LIMIT 1"
    )
    return db.value(sql, (chair.key, box_of(address), address)) is not None


def count_with_overdue(db: Database, address: str, now: int, rules: Rules) -> tuple[int, int]:
    """How many are unread, and how many of those are overdue."""
    sql = f"SELECT count(*) {_FROM} WHERE box = :box AND address = :address AND {OVERDUE}"
    overdue = db.value(sql, {"box": box_of(address), "address": address, **overdue_at(now, rules)})
    return count_unread(db, address), overdue


def at(db: Database, address: str, chair: Chair | None) -> list[Pending]:
    """The letters that wait at an address, oldest first, each with its delivery to this chair."""
    return _with_deliveries(db, chair, _FROM, f"{_AT_ADDRESS} ORDER BY seq", box_of(address), address)


def among(db: Database, seqs: Sequence[int], chair: Chair) -> list[Pending]:
    """These letters, but for any that was withdrawn before anybody saw it."""
    condition = f"seq IN ({marks(len(seqs))}) AND NOT ({WITHDRAWN_UNSEEN}) ORDER BY seq"
    return _with_deliveries(db, chair, "FROM letters", condition, *seqs)


def awaited(db: Database, address: str, chair: Chair | None, now: int) -> list[Pending]:
    """The letters whose sender is waiting for an answer, and any question in return, on which work hangs."""
    condition = f"{_AT_ADDRESS} AND awaited_until AND (awaited_until > ? OR interim)"
    return _with_deliveries(db, chair, _BY_LANE, condition, box_of(address), address, now)


def _with_deliveries(db: Database, chair: Chair | None, source: str, condition: str, *values: object) -> list[Pending]:
    rows = db.rows(
        f"SELECT {ENVELOPE}, {_DELIVERY} {source} LEFT JOIN deliveries ON letter = seq AND peer = ? WHERE {condition}",
        (chair.key if chair else None, *values),
    )
    found = []
    for row in rows:
        delivery = _pop_delivery(row)
        found.append((Envelope(**row), delivery))
    return found


def _pop_delivery(row: Json) -> Delivery:
    fields = {field: row.pop(column) for field, column in _DELIVERY_COLUMNS.items()}
    return Delivery(**{**fields, "state": State(fields["state"])}) if fields["state"] else Delivery()


def uncopied(db: Database, address: str, chair: Chair, limit: int) -> list[int]:
    """The seqs of the letters at an address that this chair has seen in no form, and were not withdrawn."""
    return db.column(
        f"SELECT seq {_FROM} WHERE {_AT_ADDRESS} AND withdrawn_at IS NULL AND NOT EXISTS (SELECT 1 FROM deliveries "
        "WHERE letter = seq AND peer = ? AND (copied OR told_at IS NOT NULL)) ORDER BY seq LIMIT ?",
        (box_of(address), address, chair.key, limit),
    )


def told_since(db: Database, box: str, chair: Chair, start: int, limit: int) -> list[int]:
    """Among the latest letters of a box, ended ones too, those that this chair was lately shown or rung for."""
    return db.column(
        "SELECT seq FROM (SELECT seq FROM letters WHERE box = ?1 ORDER BY seq DESC LIMIT ?2) "
        "JOIN deliveries ON letter = seq AND peer = ?3 WHERE told_at > ?4 OR rung_at > ?4",
        (box, limit, chair.key, start),
    )


def delivery(db: Database, letter: Envelope, chair: Chair) -> Delivery:
    sql = f"SELECT {_DELIVERY} FROM deliveries WHERE letter = ? AND peer = ?"
    return next(map(_pop_delivery, db.rows(sql, (letter.seq, chair.key))), Delivery())


def save(db: Database, chair: Chair, deliveries: Sequence[Pending]) -> None:
    for letter, state in deliveries:
        fields = {column: getattr(state, field) for field, column in _DELIVERY_COLUMNS.items()}
        db.insert("deliveries", {"letter": letter.seq, "peer": chair.key, **fields}, "INSERT OR REPLACE")
