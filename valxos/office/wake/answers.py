"""Answers in hand: a session's own wait gave them, so the clean end of that turn acknowledges them.

Any other end, such as Esc, an error or a crash, makes them unseen again, and they return in full.
"""

from collections.abc import Sequence

from ...model.delivery import Event
from ...model.letter import Envelope
from ...model.peer import Caller, Chair
from ...model.turn import Due, Signal
from ...store import conversations, letters, pending
from ..mail import ack
from ..office import Write
from ..roster import Roster


def take(write: Write, chair: Chair, answers: Sequence[Envelope]) -> None:
    for answer in answers:
        delivery = pending.delivery(write.db, answer, chair).after(Event.TOLD)
        pending.save(write.db, chair, [(answer, delivery.replace(told_at=write.now))])
        conversations.put_in_hand(write.db, chair, answer)


def in_hand(roster: Roster, chair: Chair) -> set[int]:
    return set(conversations.in_hand(roster.db, chair))


def without_reminders(roster: Roster, due: Due) -> Due:
    """However long the turn lasts. That one was withdrawn is still news."""
    quiet = in_hand(roster, due.chair) if due.reminders else set()
    return due.replace(reminders=tuple(each for each in due.reminders if each.seq not in quiet or each.withdrawn_at))


def settle(write: Write, chair: Chair, signal: Signal) -> None:
    """Before a hook looks at what is due."""
    event = signal.means(chair) if chair.turn.busy else Event.BROKE_OFF
    turn_goes_on = event is None or (event is Event.WENT_ON and signal.moment != "stop")
    if turn_goes_on or not (seqs := conversations.in_hand(write.db, chair)):
        return
    for answer in letters.by_seqs(write.db, seqs):
        delivery = pending.delivery(write.db, answer, chair)
        if event is not Event.WENT_ON:
            pending.save(write.db, chair, [(answer, delivery.after(Event.FORGOT))])
        elif answer.withdrawn_at:
            continue  # the turn may have acted on it, so its reader must hear of that
        elif not delivery.owes_body and ack.may_acknowledge(write, Caller.at(chair), answer):
            ack.mark_acked(write, chair.id, answer)
    conversations.empty_hand(write.db, chair)
    write.alert_chair(chair)
