"""Which letters have crossed which link, and what each neighbour is still owed."""

from ..model.letter import Envelope
from ..model.link import BULKY_BYTES, Crossing
from .database import Database, columns

_OWED = "FROM crossings INDEXED BY crossings_owed WHERE neighbour = ? AND confirmed < version"
_BULKY = """(outward AND confirmed = 0 AND letter IN bulky_letters
AND (SELECT withdrawn_at FROM letters WHERE seq = letter) IS NULL)"""
# "0" follows "/", so this range of boxes is every name in one office.
_WAITING_FOR = "FROM letters INDEXED BY letters_pending WHERE acked_at IS NULL AND box > ?1 || '/' AND box < ?1 || '0'"


def add(db: Database, crossing: Crossing) -> None:
    db.insert("crossings", vars(crossing))
    if crossing.outward:
        bulky = "SELECT seq FROM letters WHERE seq = ? AND length(CAST(body AS BLOB)) > ?"
        db.run(f"INSERT OR IGNORE INTO bulky_letters {bulky}", (crossing.letter, BULKY_BYTES))


def update(db: Database, crossing: Crossing, **changes: object) -> None:
    db.update("crossings", changes, letter=crossing.letter, neighbour=crossing.neighbour)


def owe_receipt(db: Database, seq: int) -> None:
    """Tell the office that this letter came from, if there is one, how it stands."""
    db.run("UPDATE crossings SET version = version + 1 WHERE letter = ? AND NOT outward", (seq,))


def owe_all_open(db: Database, neighbour: str) -> None:
    """Offer each unacknowledged letter again, and repeat the receipt of each that came from there."""
    unacknowledged = "SELECT seq FROM letters INDEXED BY letters_pending WHERE acked_at IS NULL"
    among = f"neighbour = ? AND letter IN ({unacknowledged})"
    db.run(f"UPDATE crossings SET confirmed = 0 WHERE {among} AND outward AND refusal IS NULL", (neighbour,))
    db.run(f"UPDATE crossings SET version = version + 1 WHERE {among} AND NOT outward", (neighbour,))
    forget_posts(db, neighbour)


def by_ref(db: Database, neighbour: str, ref: str) -> Crossing | None:
    return _one(db, "neighbour = ? AND ref = ?", neighbour, ref)


def of_letter(db: Database, neighbour: str, letter: Envelope) -> Crossing | None:
    return _one(db, "letter = ? AND neighbour = ?", letter.seq, neighbour)


def pass_on_as(db: Database, letter: Envelope, ref: str) -> None:
    """Give a letter that passes through the ref that it came with, which a hub's restore cannot change."""
    older_releases = "SELECT neighbour FROM link_lives WHERE known_as AND NOT theirs"
    sql = f"UPDATE OR IGNORE crossings SET ref = ? WHERE letter = ? AND outward AND neighbour NOT IN ({older_releases})"
    db.run(sql, (ref, letter.seq))


def is_bulky(db: Database, seq: int) -> bool:
    return bool(db.column("SELECT 1 FROM bulky_letters WHERE letter = ?", (seq,)))


def ref_of(db: Database, neighbour: str, letter_id: str) -> str | None:
    found = _one(db, "letter = (SELECT seq FROM letters WHERE id = ?) AND neighbour = ?", letter_id, neighbour)
    return found.ref if found else None


def owed(db: Database, neighbour: str, limit: int, *, bulky: bool = True) -> list[Crossing]:
    """Oldest first, with bulky letters last or not at all."""
    found = _owed(db, f"NOT {_BULKY} ORDER BY letter", neighbour, limit)
    return found + owed_bulky(db, neighbour) if bulky and len(found) < limit else found


def owed_bulky(db: Database, neighbour: str) -> list[Crossing]:
    """The next one, if there is one. Those that have met an obstacle come last."""
    return _owed(db, f"{_BULKY} ORDER BY obstacle IS NOT NULL, letter", neighbour, 1)


def unposted(db: Database, neighbour: str, limit: int) -> list[Crossing]:
    among = "unposted CROSS JOIN crossings USING (neighbour, letter) WHERE neighbour = ? ORDER BY letter LIMIT ?"
    return [Crossing(**row) for row in db.rows(f"SELECT {columns(Crossing)} FROM {among}", (neighbour, limit))]


def awaiting_post(db: Database) -> list[str]:
    """The neighbours that are owed something which is not on its way."""
    return db.column("SELECT DISTINCT neighbour FROM unposted")


def awaiting_verdicts(db: Database) -> list[str]:
    return db.column("SELECT DISTINCT neighbour FROM crossings INDEXED BY crossings_owed WHERE confirmed < version")


def set_posted(db: Database, neighbour: str, ref: str, version: int) -> None:
    """Unless there is newer news of it."""
    unchanged = "SELECT letter FROM crossings WHERE neighbour = ?1 AND ref = ?2 AND version <= ?3"
    db.run(f"DELETE FROM unposted WHERE neighbour = ?1 AND letter = ({unchanged})", (neighbour, ref, version))


def forget_posts(db: Database, neighbour: str) -> None:
    db.run(f"INSERT OR IGNORE INTO unposted SELECT neighbour, letter {_OWED}", (neighbour,))


def count_unsent(db: Database, neighbour: str) -> int:
    return int(db.value(f"SELECT count(*) {_OWED} AND outward AND confirmed = 0", (neighbour,)))


def waiting_for(db: Database, office: str) -> list[int]:
    """The seqs of the unacknowledged letters to any name in an office."""
    return sorted(db.column(f"SELECT seq {_WAITING_FOR}", (office,)))


def _owed(db: Database, condition: str, neighbour: str, limit: int) -> list[Crossing]:
    rows = db.rows(f"SELECT {columns(Crossing)} {_OWED} AND {condition} LIMIT ?", (neighbour, limit))
    return [Crossing(**row) for row in rows]


def _one(db: Database, condition: str, *parameters: object) -> Crossing | None:
    rows = db.rows(f"SELECT {columns(Crossing)} FROM crossings WHERE {condition}", parameters)
    return Crossing(**rows[0]) if rows else None
