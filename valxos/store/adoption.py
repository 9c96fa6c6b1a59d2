"""The record of what has been adopted from the Node program's `broker.db`."""

import json

from ..model.letter import Envelope
from ..model.peer import Chair
from ..model.record import Json
from .database import Database
from .letters import ENVELOPE


def seen(db: Database, kind: str, key: str) -> Json:
    """Empty if it was never seen."""
    found: Json = json.loads(db.value("SELECT seen FROM adopted WHERE kind = ? AND key = ?", (kind, key)) or "{}")
    return found


def all_seen(db: Database, kind: str) -> dict[str, Json]:
    return {
        row["key"]: json.loads(row["seen"]) for row in db.rows("SELECT key, seen FROM adopted WHERE kind = ?", (kind,))
    }


def see(db: Database, kind: str, key: str, facts: Json) -> None:
    db.insert("adopted", {"kind": kind, "key": key, "seen": json.dumps(facts)}, "INSERT OR REPLACE")


def pair(db: Database, their_id: str, their_row: int, letter: Envelope) -> None:
    row = {"their_id": their_id, "their_row": their_row, "letter": letter.seq, "watched": letter.acked_at is None}
    db.insert("adopted_letters", row, "INSERT OR REPLACE")


def seq_of(db: Database, their_id: str) -> int | None:
    seq: int | None = db.value("SELECT letter FROM adopted_letters WHERE their_id = ?", (their_id,))
    return seq


def watched(db: Database, after_row: int, limit: int) -> list[tuple[str, int, Envelope]]:
    """Their id, their row and our letter, for those that were unacknowledged when last compared."""
    rows = db.rows(
        f"SELECT their_id, their_row, {ENVELOPE} FROM adopted_letters INDEXED BY adopted_letters_watched "
        "JOIN letters ON seq = letter WHERE watched AND their_row > ? ORDER BY their_row LIMIT ?",
        (after_row, limit),
    )
    return [(row.pop("their_id"), row.pop("their_row"), Envelope(**row)) for row in rows]


def add_former_id(db: Database, chair: Chair, former_id: str) -> None:
    db.insert("former_ids", {"box": chair.lineage.lower(), "id": former_id}, "INSERT OR IGNORE")
