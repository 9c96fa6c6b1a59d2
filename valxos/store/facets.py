"""What the operator's page picks out: letters by what their envelopes say, names, and events by kind."""

from collections.abc import Collection

from ..model.operator_view import Facets
from ..model.schedule import Rules
from .conditions import OVERDUE, STAGE, overdue_at
from .database import Database, marks

_STATES = {
    "open": "acked_at IS NULL",
    "unread": "acked_at IS NULL",
    **{stage: f"acked_at IS NULL AND {STAGE} = '{stage}'" for stage in ("waiting", "carried", "delivered")},
    "acked": "acked_at IS NOT NULL",
    "overdue": OVERDUE,
}
STATES = tuple(_STATES)
# A column's common values, and the condition of the index that the schema keeps on the others.
_UNCOMMON = {
    "priority": (("normal",), "priority != 'normal'"),
    "type": (("message", "response"), "type NOT IN ('message', 'response')"),
}


def newest(
    db: Database, facets: Facets, boxes: Collection[str] | None, before: int, limit: int, now: int, rules: Rules
) -> list[int]:
    """The seqs of the last letters before `before` that match, and are from or to one of the boxes."""
    conditions = ["seq < :before"]
    for column, (common, indexed) in _UNCOMMON.items():
        if wanted := getattr(facets, column):
            conditions += [f"{column} = :{column}", *([] if wanted in common else [indexed])]
    if facets.state:
        conditions.append(_STATES[facets.state])
    index = "" if facets.state in (None, "acked") else "INDEXED BY letters_pending"
    values = {**vars(facets), "before": before, "limit": limit, **overdue_at(now, rules)}
    # One index range for each box and direction, as each is already in order.
    ends = ("box",) if facets.state == "unread" else ("box", "sender_box")
    lanes = [("1", "")] if boxes is None else [(f"{end} = :box", box) for box in boxes for end in ends]
    found: set[int] = set()
    for lane, box in lanes:
        where = " AND ".join([lane, *conditions])
        sql = f"SELECT seq FROM letters {index} WHERE {where} ORDER BY seq DESC LIMIT :limit"
        found.update(db.column(sql, {**values, "box": box}))
    return sorted(found, reverse=True)[:limit]


def names(db: Database) -> list[tuple[str, str]]:
    """Each name ever borne, in order, with the status of a bearer in service or else of the last to end."""
    latest = "max(CASE status WHEN 'active' THEN 1e18 ELSE coalesce(ended_at, 0) END)"  # `status` comes from that row
    rows = db.rows(f"SELECT lineage, status, {latest} FROM peers GROUP BY lineage ORDER BY lineage")
    return [(row["lineage"], row["status"]) for row in rows]


def count(db: Database, boxes: Collection[str], before: int) -> int:
    among = f"IN ({marks(len(boxes))})"
    sql = f"SELECT count(*) FROM letters WHERE seq < ? AND (box {among} OR sender_box {among})"
    return int(db.value(sql, (before, *boxes, *boxes)))


def existing(db: Database, seqs: Collection[int]) -> list[int]:
    return db.column(f"SELECT seq FROM letters WHERE seq IN ({marks(len(seqs))}) ORDER BY seq", tuple(seqs))


def latest_events(db: Database, kind: str, limit: int, among: int) -> list[int]:
    """The ids of the newest events of one kind, looked for `among` the last that concern no letter."""
    recent = "SELECT id, kind FROM events INDEXED BY events_by_letter WHERE letter IS NULL ORDER BY id DESC LIMIT ?"
    return db.column(f"SELECT id FROM ({recent}) WHERE kind = ? ORDER BY id DESC LIMIT ?", (among, kind, limit))
