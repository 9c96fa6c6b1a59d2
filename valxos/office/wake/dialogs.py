"""What hooks report of a session's dialogs."""

from ...model.dialog import Dialog
from ...model.peer import Chair
from ...store import dialogs
from ..office import Write
from ..roster import Roster


def note(write: Write, chair: Chair, dialog: Dialog | None) -> None:
    """None says that the session waits at none."""
    if dialog:
        dialogs.put(write.db, chair, dialog.replace(since=write.now))
    if dialog or dialogs.clear(write.db, chair):
        write.alert_chair(chair)


def is_noted(roster: Roster, chair: Chair) -> bool:
    return dialogs.of(roster.db, chair) is not None
