"""The record of every frame written to a plain session."""

from ..model.letter import Envelope
from ..model.push import Push
from .database import Database


def add(db: Database, push: Push) -> None:
    db.insert("pushes", {field: value for field, value in vars(push).items() if field != "report"})


def finish(db: Database, push: Push, outcome: str) -> None:
    db.run("UPDATE pushes SET outcome = ? WHERE id = ?", (outcome, push.id))


def set_report(db: Database, push: Push, report: str) -> None:
    db.run("UPDATE pushes SET receipt = ? WHERE id = ?", (report, push.id))


def by_id(db: Database, push_id: str) -> Push | None:
    return next(iter(_select(db, "id = ?", push_id)), None)


def of_letter(db: Database, letter: Envelope) -> list[Push]:
    return _select(db, "letter = ? ORDER BY rowid", letter.seq)


def between(db: Database, start: int, end: int) -> list[Push]:
    return _select(db, "at > ? AND at <= ? ORDER BY at", start, end)


def _select(db: Database, condition: str, *parameters: object) -> list[Push]:
    sql = f"SELECT id, at, session_id, pid, letter, outcome, receipt AS report FROM pushes WHERE {condition}"
    return [Push(**row) for row in db.rows(sql, parameters)]
