"""A hub's requests to join."""

from ..model.link import Request
from .database import Database, columns


def add(db: Database, request: Request) -> None:
    db.insert("link_requests", vars(request))


def by_id(db: Database, request_id: str) -> Request | None:
    return next(iter(_select(db, "id = ?", request_id)), None)


def by_hash(db: Database, secret_hash: str) -> Request | None:
    return next(iter(_select(db, "secret_hash = ?", secret_hash)), None)


def since(db: Database, start: int) -> list[Request]:
    return _select(db, "asked_at > ? ORDER BY asked_at, id", start)


def approved(db: Database, office: str) -> list[Request]:
    return _select(db, "office = ? AND decision = 'approved'", office)


def decide(db: Database, request: Request, decision: str, now: int) -> Request:
    db.run("UPDATE link_requests SET decision = ?, decided_at = ? WHERE id = ?", (decision, now, request.id))
    return request.replace(decision=decision, decided_at=now)


def set_last_packet(db: Database, request: Request, number: int) -> None:
    db.run("UPDATE link_requests SET last_packet = ? WHERE id = ?", (number, request.id))


def _select(db: Database, condition: str, *parameters: object) -> list[Request]:
    rows = db.rows(f"SELECT {columns(Request)} FROM link_requests WHERE {condition}", parameters)
    return [Request(**row) for row in rows]
