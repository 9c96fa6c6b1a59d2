"""The journal: what happened, when, to which letter, and by whom."""

import json

from ..model.letter import Envelope, Event
from .database import Database, columns


def add(db: Database, event: Event) -> None:
    db.insert("events", {**vars(event), "detail": json.dumps(event.detail) if event.detail else None})


def of_letter(db: Database, letter: Envelope) -> list[Event]:
    return _select(db, "letter = ? ORDER BY id", letter.seq)


def resent_as(db: Database, letter: Envelope) -> str | None:
    return next((event.detail["letter_id"] for event in of_letter(db, letter) if event.kind == "resent"), None)


def after(db: Database, event_id: int, limit: int) -> list[Event]:
    return _select(db, "id > ? ORDER BY id LIMIT ?", event_id, limit)


def last_id(db: Database) -> int:
    return int(db.value("SELECT coalesce(max(id), 0) FROM events"))


def _select(db: Database, condition: str, *parameters: object) -> list[Event]:
    rows = db.rows(f"SELECT {columns(Event)} FROM events WHERE {condition}", parameters)
    return [Event(**{**row, "detail": json.loads(row["detail"] or "{}")}) for row in rows]
