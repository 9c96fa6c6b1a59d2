"""Threads, and the copies of a send to several, as the operator's page lists them."""

from collections.abc import Collection

from .database import Database, marks

SENDS = "count(DISTINCT coalesce(batch, id))"  # the copies of one send count once


def last_letters(db: Database, before: int, limit: int) -> list[int]:
    """The seq of each thread's last letter, latest first."""
    later = "SELECT 1 FROM letters AS later WHERE later.thread = letters.thread AND later.seq > letters.seq"
    sql = f"SELECT seq FROM letters WHERE seq < ? AND NOT EXISTS ({later}) ORDER BY seq DESC LIMIT ?"
    return db.column(sql, (before, limit))


def count(db: Database, thread: str, before: int) -> int:
    return int(db.value(f"SELECT {SENDS} FROM letters WHERE thread = ? AND seq < ?", (thread, before)))


def count_open(db: Database, thread: str, boxes: Collection[str]) -> int:
    theirs = f"acked_at IS NULL AND +box IN ({marks(len(boxes))})"
    return int(db.value(f"SELECT count(*) FROM letters WHERE thread = ? AND {theirs}", (thread, *boxes)))


def subject(db: Database, thread: str) -> str | None:
    sql = "SELECT subject FROM letters WHERE thread = ? AND subject IS NOT NULL ORDER BY seq LIMIT 1"
    return next(iter(db.column(sql, (thread,))), None)


def names(db: Database, thread: str) -> list[str]:
    """Whoever has written in it or been written to, in order of appearance."""
    sql = "SELECT sender_box, box FROM letters WHERE thread = ? GROUP BY sender_box, box ORDER BY min(seq)"
    return list(dict.fromkeys(name for row in db.rows(sql, (thread,)) for name in (row["sender_box"], row["box"])))


def copies(db: Database, batch: str) -> list[int]:
    return db.column("SELECT seq FROM letters WHERE batch = ? ORDER BY seq", (batch,))
