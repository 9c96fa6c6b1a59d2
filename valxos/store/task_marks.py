"""What ordinary mail has to know of tasks. It is apart from the rest, which an office with no tasks never loads."""

from ..model.letter import Envelope
from .database import Database


def in_use(db: Database) -> bool:
    """Whether any task could move."""
    sql = (
        "SELECT EXISTS (SELECT 1 FROM tasks WHERE state IN ('waiting', 'open')) "
        "OR EXISTS (SELECT 1 FROM attempts INDEXED BY one_owner WHERE ended_at IS NULL)"
    )
    return bool(db.value(sql))


def add(db: Database, letter: Envelope, role: str, listed: bool = False) -> None:
    db.insert("task_marks", {"letter": letter.seq, "role": role, "listed": listed}, "INSERT OR REPLACE")


def role(db: Database, letter: Envelope) -> str | None:
    """That of a handout, an outcome, or the letter that takes a task back."""
    found: str | None = db.value("SELECT role FROM task_marks WHERE letter = ?", (letter.seq,))
    return found


def is_listed(db: Database, letter: Envelope) -> bool:
    """Whether it hands out or ends a task that is part of a list, and so passes the loop brake."""
    return bool(db.value("SELECT listed FROM task_marks WHERE letter = ?", (letter.seq,)))
