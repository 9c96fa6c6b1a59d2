"""Edits, cautions and reservations. Triggers end all three with their chair, and a reservation with its task."""

from collections.abc import Iterable

from ..model.letter import Envelope
from ..model.overlap import UNDONE, Caution, Edit, Reservation
from ..model.peer import Chair
from . import letters
from .database import Database, columns


def may_have_company(db: Database, chair: Chair, now: int) -> bool:
    sql = """SELECT EXISTS (SELECT 1 FROM peers WHERE status = 'active' AND harness IS NOT NULL
                                                AND repository = ?1 AND key != ?2)
                 OR EXISTS (SELECT 1 FROM reservations WHERE repository = ?1 AND until > ?3 AND chair IS NOT ?2)"""
    return bool(db.value(sql, (chair.repository, chair.key, now)))


def save_edit(db: Database, edit: Edit) -> None:
    db.insert("edits", vars(edit), "INSERT OR REPLACE")


def mark_undone(db: Database, edit: Edit) -> None:
    """Unless its session has edited the file again meanwhile. Its next edit there is news again to the others."""
    sql = "UPDATE edits SET base = :base WHERE root = :root AND path = :path AND chair = :chair AND at = :at"
    if db.run(sql, vars(edit.replace(base=UNDONE))):
        sql = "DELETE FROM cautions WHERE kind = 'edited' AND other = :chair AND root = :root AND path = :path"
        db.run(sql, vars(edit))


def edits(db: Database, root: str, path: str) -> list[Edit]:
    rows = db.rows(f"SELECT {columns(Edit)} FROM edits WHERE root = ? AND path = ? ORDER BY at", (root, path))
    return [Edit(**row) for row in rows]


def edits_in(db: Database, root: str) -> list[Edit]:
    rows = db.rows(f"SELECT {columns(Edit)} FROM edits WHERE root = ? ORDER BY path, at", (root,))
    return [Edit(**row) for row in rows]


def roots(db: Database, chair: Chair) -> list[str]:
    return db.column("SELECT DISTINCT root FROM edits WHERE chair = ?", (chair.key,))


def add_caution(db: Database, caution: Caution) -> bool:
    """False if the chair has it already. Then only its lines, which may have moved, are brought up to date."""
    if db.run("UPDATE cautions SET lines = :lines WHERE chair = :chair AND cause = :cause", vars(caution)):
        return False
    db.insert("cautions", vars(caution))
    return True


def mark_told(db: Database, caution: Caution) -> bool:
    return (
        db.run("UPDATE cautions SET told = 1 WHERE chair = :chair AND cause = :cause AND NOT told", vars(caution)) > 0
    )


def end_caution(db: Database, caution: Caution) -> None:
    db.run("DELETE FROM cautions WHERE chair = :chair AND cause = :cause", vars(caution))


def cautions(db: Database, chair: Chair) -> list[Caution]:
    return _cautions(db, "chair = ?", chair.key)


def untold(db: Database, chair: Chair) -> list[Caution]:
    return _cautions(db, "chair = ? AND NOT told", chair.key)


def conflicts(db: Database) -> list[Caution]:
    return _cautions(db, "kind = 'conflict'")


def task_in_hand(db: Database, holder: str, chair: Chair | None) -> Envelope | None:
    """The letter that handed over the latest task which this holder still has."""
    sql = "SELECT max(letter) FROM attempts INDEXED BY one_owner WHERE ended_at IS NULL AND (holder = ? OR chair = ?)"
    seq = db.value(sql, (holder, chair and chair.key))
    return letters.by_seqs(db, [seq])[0] if seq else None


def add_reservation(db: Database, reservation: Reservation) -> Reservation:
    return reservation.replace(key=db.insert("reservations", {**vars(reservation), "key": None}))


def end_reservations(db: Database, ended: Iterable[Reservation], now: int) -> None:
    for reservation in ended:
        db.run("UPDATE reservations SET until = ? WHERE key = ?", (now, reservation.key))


def reservations(db: Database, repository: str, now: int) -> list[Reservation]:
    sql = f"SELECT {columns(Reservation)} FROM reservations WHERE repository = ? AND until > ? ORDER BY pattern, key"
    return [Reservation(**row) for row in db.rows(sql, (repository, now))]


def _cautions(db: Database, condition: str, *parameters: object) -> list[Caution]:
    rows = db.rows(
        f"SELECT {columns(Caution)} FROM cautions WHERE {condition} ORDER BY own DESC, path, who", parameters
    )
    return [Caution(**{**row, "own": bool(row["own"]), "told": bool(row["told"])}) for row in rows]
