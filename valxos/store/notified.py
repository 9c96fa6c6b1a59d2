"""What the notifier has taken up, so that nothing is told twice."""

from ..model.address import box_of
from .conditions import LIVE
from .database import Database

_UNTOLD = f"""
SELECT seq FROM letters INDEXED BY letters_pending
WHERE acked_at IS NULL AND box = :box AND address = :address AND seq > (SELECT coalesce(max(letter), 0) FROM notified)
  AND priority != 'low' AND {LIVE}
"""


def untold_letters(db: Database, address: str, now: int) -> list[int]:
    """The seqs of the live letters above `low` that have come to an address since the last one that was told."""
    return db.column(_UNTOLD, {"box": box_of(address), "address": address, "now": now})


def has(db: Database, key: str) -> bool:
    return db.value("SELECT 1 FROM notified WHERE key = ?", (key,)) is not None


def add(db: Database, key: str, now: int, letter: int | None = None) -> None:
    db.insert("notified", {"key": key, "letter": letter, "at": now}, "INSERT OR IGNORE")
