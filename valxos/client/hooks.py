"""The verbs of a hook: learn what is due, and then record what was put out."""

from ..host import failures
from ..model.errors import OfficeBusy, Refusal
from ..model.letter import Letter
from ..model.peer import Chair
from ..model.turn import Due, Shown, Signal
from ..office.overlaps import needed
from ..office.wake import dialogs, turns
from ..store import task_marks
from .clerk import Clerk


def begin(clerk: Clerk, signal: Signal) -> Due | None:
    """None for a session that has no chair to speak of. A locked office still gives the mail, unrecorded."""
    try:
        chair = clerk.caller.chair
    except Refusal as refusal:
        if refusal.code == "no-chair" and signal.moment == "end":
            return None
        raise
    if chair is None:
        return None
    if signal.moment in ("start", "prompt", "stop") and not signal.mid_turn:
        _look_for_overlaps(clerk, chair, signal)
    try:
        with clerk.office.write() as write:
            if not task_marks.in_use(write.db):
                return turns.begin(write, chair, signal)
            from ..office.tasks import holding

            holding.before_turn(write, chair, signal)
            return holding.after_turn(write, turns.begin(write, chair, signal), signal)
    except OfficeBusy as busy:
        if signal.moment in ("stop", "failure", "end"):
            raise  # a held stop that is not counted could be held for ever
        return turns.peek(clerk.office.roster(), chair, signal).replace(unrecorded=busy)


def record(clerk: Clerk, due: Due, signal: Signal, shown: Shown) -> None:
    if due.unrecorded:
        raise due.unrecorded
    if due.cautions or not shown.is_empty:
        with clerk.office.write() as write:
            turns.record(write, due, signal, shown)


def file_of(clerk: Clerk, letter: Letter) -> str | None:
    from . import letters  # with all the verbs of mail, which a hook needs only for a long letter

    return letters.file_of(clerk, letter)


def note_dialog(clerk: Clerk, signal: Signal) -> None:
    if chair := clerk.caller.chair:
        with clerk.office.write() as write:
            dialogs.note(write, chair, signal.dialog)
            write.alert_watchers()


def _look_for_overlaps(clerk: Clerk, chair: Chair, signal: Signal) -> None:
    """It is only advice, so whatever goes wrong with it must not keep the mail back."""
    if needed.is_alone(clerk.office.roster(), chair):
        return
    from . import overlaps

    try:
        overlaps.between_turns(clerk, chair, signal.moment)
    except OfficeBusy:
        pass  # the next look finds the same
    except Exception as error:
        failures.record(clerk.office.paths, "hook", error)
