"""Which letters have crossed which link, and what each neighbour is still owed."""

from ..model.letter import Envelope
from ..model.link import Crossing
from .database import Database, columns

_OWED = "FROM crossings INDEXED BY crossings_owed WHERE neighbour = ? AND confirmed < version"
# "0" follows "/", so this range of boxes is every name in one office.
_WAITING_FOR = "FROM letters INDEXED BY letters_pending WHERE acked_at IS NULL AND box > ?1 || '/' AND box < ?1 || '0'"


def add(db: Database, crossing: Crossing) -> None:
    db.insert("crossings", vars(crossing))


def update(db: Database, crossing: Crossing, **changes: object) -> None:
    assignments = ", ".join(f"{column} = ?" for column in changes)
    sql = f"UPDATE crossings SET {assignments} WHERE letter = ? AND neighbour = ?"
    db.run(sql, (*changes.values(), crossing.letter, crossing.neighbour))


def owe_receipt(db: Database, seq: int) -> None:
    """Tell the office that this letter came from, if there is one, how it stands."""
    db.run("UPDATE crossings SET version = version + 1 WHERE letter = ? AND NOT outward", (seq,))


def by_ref(db: Database, neighbour: str, ref: str) -> Crossing | None:
    return _one(db, "neighbour = ? AND ref = ?", neighbour, ref)


def of_letter(db: Database, neighbour: str, letter: Envelope) -> Crossing | None:
    return _one(db, "letter = ? AND neighbour = ?", letter.seq, neighbour)


def ref_of(db: Database, neighbour: str, letter_id: str) -> str | None:
    found = _one(db, "letter = (SELECT seq FROM letters WHERE id = ?) AND neighbour = ?", letter_id, neighbour)
    return found.ref if found else None


def owed(db: Database, neighbour: str, limit: int) -> list[Crossing]:
    rows = db.rows(f"SELECT {columns(Crossing)} {_OWED} ORDER BY letter LIMIT ?", (neighbour, limit))
    return [Crossing(**row) for row in rows]


def count_unsent(db: Database, neighbour: str) -> int:
    return int(db.value(f"SELECT count(*) {_OWED} AND outward AND confirmed = 0", (neighbour,)))


def waiting_for(db: Database, office: str) -> list[int]:
    """The seqs of the unacknowledged letters to any name in an office."""
    return sorted(db.column(f"SELECT seq {_WAITING_FOR}", (office,)))


def _one(db: Database, condition: str, *parameters: object) -> Crossing | None:
    rows = db.rows(f"SELECT {columns(Crossing)} FROM crossings WHERE {condition}", parameters)
    return Crossing(**rows[0]) if rows else None
