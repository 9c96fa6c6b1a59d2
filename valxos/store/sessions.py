"""What is kept of a session beside its chair: its folder, and the letters that ended behind its back."""

from collections.abc import Iterable

from ..model.letter import Envelope
from ..model.peer import Chair
from .database import Database


def folder(db: Database, chair: Chair) -> str | None:
    found: str | None = db.value("SELECT folder FROM session_folders WHERE peer = ?", (chair.key,))
    return found


def note_folder(db: Database, chair: Chair, path: str | None) -> None:
    db.run("INSERT OR REPLACE INTO session_folders (peer, folder) VALUES (?, ?)", (chair.key, path))


def note_ended_untold(db: Database, chair: Chair, letter: Envelope) -> None:
    db.run("INSERT OR IGNORE INTO ended_untold (peer, letter) VALUES (?, ?)", (chair.key, letter.seq))


def ended_untold(db: Database, chair: Chair, limit: int) -> list[int]:
    return db.column("SELECT letter FROM ended_untold WHERE peer = ? ORDER BY letter LIMIT ?", (chair.key, limit))


def forget_ended(db: Database, chair: Chair, told: Iterable[Envelope]) -> None:
    for letter in told:
        db.run("DELETE FROM ended_untold WHERE peer = ? AND letter = ?", (chair.key, letter.seq))
