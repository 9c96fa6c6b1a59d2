"""What a hook does about the tasks that its session holds.

A handout that has been seen is acknowledged for its reader, as the task itself now guards the work. From then on it is
shown again whenever the session has forgotten it, and one stop is held to ask for the outcome.
"""

from ...model import wake
from ...model.delivery import Delivery, State
from ...model.letter import Letter
from ...model.peer import Chair
from ...model.task import Attempt
from ...model.turn import Due, Signal
from ...store import letters, peers, pending, tasks
from ..mail import ack
from ..office import Write
from ..routes import blockers
from . import rounds


def before_turn(write: Write, seen: Chair, signal: Signal) -> None:
    """Before the session's mail is looked at, so that no handout is recalled as unacknowledged."""
    chair = peers.reread(write.db, seen)
    event = signal.means(chair)
    if event is None or signal.moment == "end":
        return
    for _, handout, delivery in _held(write, chair):
        delivery = delivery.after(event)
        if handout.acked_at:
            pending.save(write.db, chair, [(handout, delivery)])
        elif delivery.state in (State.SEEN, State.FETCHED):
            pending.save(write.db, chair, [(handout, delivery)])
            ack.mark_acked(write, chair.id, handout)


def after_turn(write: Write, due: Due, signal: Signal) -> Due:
    chair = due.chair
    held = [each for each in _held(write, chair) if each[1].acked_at] if signal.moment != "end" else []
    if signal.moment == "stop" and wake.may_hold_stop(chair, blockers.policy(write.roster, chair)):
        due = _ask(write, due, held)
    if _is_read(due, signal):
        forgotten = [handout for _, handout, delivery in held if delivery.owes_body]
        again = tuple(write.roster.item(each) for each in forgotten)
        due = due.replace(letters=again + due.letters)
    if signal.moment in ("start", "stop", "failure", "end"):  # somebody has come, is free, or has gone
        write.roster.forget()
        rounds.advance(write)
    return due


def _held(write: Write, chair: Chair) -> list[tuple[Attempt, Letter, Delivery]]:
    own = [attempt for attempt in tasks.under_way(write.db) if attempt.chair == chair.key]
    handouts = letters.by_seqs(write.db, [attempt.letter for attempt in own])
    return [(a, letter, pending.delivery(write.db, letter, chair)) for a, letter in zip(own, handouts, strict=True)]


def _ask(write: Write, due: Due, held: list[tuple[Attempt, Letter, Delivery]]) -> Due:
    chair, unfinished = due.chair, []
    for attempt, handout, _ in held:
        if not (attempt.asked or tasks.waits_on_somebody(write.db, attempt, chair.id)):
            tasks.update_attempt(write.db, attempt, asked=True)
            write.record("stop-held", chair.id, handout)
            unfinished.append(handout)
    if not unfinished:
        return due
    chair = peers.update(write.db, chair, turn=chair.turn.replace(busy=True))
    return due.replace(chair=chair, hold=True, unfinished=tuple(unfinished))


def _is_read(due: Due, signal: Signal) -> bool:
    """Whether a model will read what this hook attaches."""
    if signal.moment == "start":
        return signal.mid_turn and due.chair.turn.busy
    if signal.moment == "prompt":
        return not (signal.mid_turn or due.cancel)
    return signal.moment == "tool" or due.hold
