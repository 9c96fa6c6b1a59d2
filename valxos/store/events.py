"""The journal: what happened, when, to which letter, and by whom."""

import json

from ..model.letter import Envelope, Event
from .database import Database, columns


def add(db: Database, event: Event) -> None:
    db.insert("events", {**vars(event), "detail": json.dumps(event.detail) if event.detail else None})


def of_letter(db: Database, letter: Envelope) -> list[Event]:
    return _select(db, "letter = ? ORDER BY id", letter.seq)


def of_names(db: Database, after: int, before: int | None) -> list[Event]:
    """Forwards and designations between two events. A letter may wait for months, so the look back is bounded."""
    between = "letter IS NULL AND id > ?1 AND id < coalesce(?2, 1 << 62)"
    recent = f"SELECT id FROM events INDEXED BY events_by_letter WHERE {between} ORDER BY id DESC LIMIT 2000"
    kinds = "('forwarded', 'forward-ended', 'designated', 'released')"
    return _select(db, f"id IN ({recent}) AND kind IN {kinds}", after, before)


def resent_as(db: Database, letter: Envelope) -> str | None:
    return next((event.detail["letter_id"] for event in of_letter(db, letter) if event.kind == "resent"), None)


def after(db: Database, event_id: int, limit: int) -> list[Event]:
    return _select(db, "id > ? ORDER BY id LIMIT ?", event_id, limit)


def last_id(db: Database) -> int:
    return int(db.value("SELECT coalesce(max(id), 0) FROM events"))


def _select(db: Database, condition: str, *parameters: object) -> list[Event]:
    rows = db.rows(f"SELECT {columns(Event)} FROM events WHERE {condition}", parameters)
    return [Event(**{**row, "detail": json.loads(row["detail"] or "{}")}) for row in rows]
