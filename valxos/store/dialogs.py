"""The dialog that a hook last reported of each chair. Only its harness can say whether it is still open."""

from ..model.dialog import Dialog
from ..model.peer import Chair
from .database import Database, columns


def of(db: Database, chair: Chair) -> Dialog | None:
    rows = db.rows(f"SELECT {columns(Dialog)} FROM dialogs WHERE peer = ?", (chair.key,))
    return Dialog(**rows[0]) if rows else None


def put(db: Database, chair: Chair, dialog: Dialog) -> None:
    db.insert("dialogs", {"peer": chair.key, **vars(dialog)}, "INSERT OR REPLACE")


def clear(db: Database, chair: Chair) -> bool:
    """True if there was one."""
    return db.run("DELETE FROM dialogs WHERE peer = ?", (chair.key,)) == 1
