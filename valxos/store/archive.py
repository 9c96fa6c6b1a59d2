"""Walking through past mail by seq, a stretch at a time, so that no read holds a snapshot for long."""

from collections.abc import Collection

from .database import Database


def seqs(
    db: Database,
    boxes: Collection[str] | None,
    partners: Collection[str] | None,
    thread: str | None,
    beyond: int,
    limit: int,
    *,
    newest_first: bool,
    containing: str | None = None,
) -> list[int]:
    """The next letters past `beyond`: in a thread, or else between these boxes and their partners."""
    lanes: list[tuple[str, tuple[str, ...]]] = [("1", ())]
    if thread is not None:
        lanes = [("thread = ?", (thread,))]
    elif boxes is not None and partners:  # one index range for each lane, as each is already in order
        pairs = {pair for box in boxes for partner in partners for pair in ((box, partner), (partner, box))}
        lanes = [("box = ? AND sender_box = ?", pair) for pair in pairs]
    elif boxes is not None:
        lanes = [(f"{end} = ?", (box,)) for box in boxes for end in ("box", "sender_box")]
    if containing:  # no index can serve it, but SQLite reads far faster than we do
        holds = "AND (instr(body, ?) OR instr(subject, ?))"
        lanes = [(f"{condition} {holds}", (*values, containing, containing)) for condition, values in lanes]
    step = "seq < ? ORDER BY seq DESC LIMIT ?" if newest_first else "seq > ? ORDER BY seq LIMIT ?"
    found: set[int] = set()
    for condition, values in lanes:
        found.update(db.column(f"SELECT seq FROM letters WHERE {condition} AND {step}", (*values, beyond, limit)))
    return sorted(found, reverse=newest_first)[:limit]


def last_seq(db: Database) -> int:
    return int(db.value("SELECT coalesce(max(seq), 0) FROM letters"))
