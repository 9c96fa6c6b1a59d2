"""What the operator's page picks out: letters by what their envelopes say, and events by kind."""

from __future__ import annotations

from collections.abc import Collection

from ..model.desk import Facets
from ..model.schedule import Rules
from .database import Database, marks

_SHOWN = "coalesce(delivered_at, injected_at)"
# The same rules as `Envelope.stage` and `schedule.is_overdue`.
_STATES = {
    "open": "acked_at IS NULL",
    "waiting": f"acked_at IS NULL AND {_SHOWN} IS NULL AND carried_at IS NULL",
    "carried": f"acked_at IS NULL AND {_SHOWN} IS NULL AND carried_at IS NOT NULL",
    "delivered": f"acked_at IS NULL AND {_SHOWN} IS NOT NULL",
    "acked": "acked_at IS NOT NULL",
    "overdue": "acked_at IS NULL AND (created_at <= {stale:d} OR attempts >= {attempts:d})",
}
STATES = tuple(_STATES)


def newest(
    db: Database, facets: Facets, boxes: Collection[str] | None, before: int, limit: int, now: int, rules: Rules
) -> list[int]:
    """The seqs of the last letters before `before` that match, and are from or to one of the boxes."""
    conditions: list[str] = ["seq < ?"]
    values: list[object] = [before]
    for column, wanted in (("priority", facets.priority), ("type", facets.type)):
        if wanted:
            conditions.append(f"{column} = ?")
            values.append(wanted)
    if facets.state:
        conditions.append(_STATES[facets.state].format(stale=now - rules.overdue_age, attempts=rules.overdue_attempts))
    if boxes is not None:
        conditions.append(_between(boxes))
        values += [*boxes, *boxes]
    index = "" if facets.state in (None, "acked") else "INDEXED BY letters_pending"
    return db.column(
        f"SELECT seq FROM letters {index} WHERE {' AND '.join(conditions)} ORDER BY seq DESC LIMIT ?", (*values, limit)
    )


def count(db: Database, boxes: Collection[str], before: int) -> int:
    return int(db.value(f"SELECT count(*) FROM letters WHERE seq < ? AND {_between(boxes)}", (before, *boxes, *boxes)))


def last_open(db: Database, box: str, address: str) -> int:
    sql = "SELECT max(seq) FROM letters INDEXED BY letters_pending WHERE acked_at IS NULL AND box = ? AND address = ?"
    return int(db.value(sql, (box, address)) or 0)


def existing(db: Database, seqs: Collection[int]) -> list[int]:
    return db.column(f"SELECT seq FROM letters WHERE seq IN ({marks(len(seqs))}) ORDER BY seq", tuple(seqs))


def latest_events(db: Database, kind: str, limit: int, among: int) -> list[int]:
    """The ids of the newest events of one kind, looked for `among` the last that concern no letter."""
    recent = "SELECT id, kind FROM events INDEXED BY events_by_letter WHERE letter IS NULL ORDER BY id DESC LIMIT ?"
    return db.column(f"SELECT id FROM ({recent}) WHERE kind = ? ORDER BY id DESC LIMIT ?", (among, kind, limit))


def _between(boxes: Collection[str]) -> str:
    return f"(box IN ({marks(len(boxes))}) OR sender_box IN ({marks(len(boxes))}))"
