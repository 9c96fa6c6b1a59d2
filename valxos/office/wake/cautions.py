"""Cautions about edits ride on a session's ordinary hooks. They never start a turn."""

from ...model import wake
from ...model.turn import Due, Signal
from ...store import overlaps
from ..office import Write
from ..routes import blockers


def attach(write: Write, due: Due, signal: Signal) -> Due:
    """A stop is held only for what the session's own edits brought about."""
    read_by_the_model = signal.moment in ("tool", "stop") or (signal.moment == "prompt" and not signal.mid_turn)
    if due.cancel or not read_by_the_model or not (untold := overlaps.untold(write.db, due.chair)):
        return due
    if not write.office.settings.overlaps:
        record(write, due.replace(cautions=tuple(untold)))
        return due
    if signal.moment == "stop" and not due.hold:
        may_hold = wake.may_hold_stop(due.chair, blockers.policy(write.roster, due.chair))
        if not (may_hold and any(each.own for each in untold)):
            return due
    return due.replace(cautions=tuple(untold), hold=signal.moment == "stop")


def record(write: Write, due: Due) -> None:
    for caution in due.cautions:
        overlaps.mark_told(write.db, caution)
    if due.cautions:
        write.alert_chair(due.chair)  # so that its idle marker is set again
