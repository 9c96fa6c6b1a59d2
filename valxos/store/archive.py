"""Walking through past mail by seq, a stretch at a time, so that no read holds a snapshot for long."""

from __future__ import annotations

from collections.abc import Collection

from .database import Database, marks


def seqs(
    db: Database,
    boxes: Collection[str] | None,
    partners: Collection[str] | None,
    thread: str | None,
    beyond: int,
    limit: int,
    *,
    newest_first: bool,
) -> list[int]:
    """The next letters past `beyond`: in a thread, or else between these boxes and their partners."""
    lanes: list[tuple[str, tuple[str, ...]]] = [("1", ())]
    if thread is not None:
        lanes = [("thread = ?", (thread,))]
    elif boxes is not None:  # one index range for each box and direction, as each is already in order
        lanes = [
            (
                f"{own} = ?" + (f" AND +{other} IN ({marks(len(partners))})" if partners else ""),
                (box, *(partners or ())),
            )
            for box in boxes
            for own, other in (("box", "sender_box"), ("sender_box", "box"))
        ]
    step = "seq < ? ORDER BY seq DESC LIMIT ?" if newest_first else "seq > ? ORDER BY seq LIMIT ?"
    found: set[int] = set()
    for condition, values in lanes:
        found.update(db.column(f"SELECT seq FROM letters WHERE {condition} AND {step}", (*values, beyond, limit)))
    return sorted(found, reverse=newest_first)[:limit]


def last_seq(db: Database) -> int:
    return int(db.value("SELECT coalesce(max(seq), 0) FROM letters"))
