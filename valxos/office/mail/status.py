"""What became of a letter, and taking it back or sending it again. Nothing is erased."""

from ...model import schedule
from ...model.address import TABLE, box_of, checked_address, parse, short
from ...model.errors import BadInput, Refusal
from ...model.letter import OUTCOMES, Draft, Event, Letter, new_id
from ...model.link import SOURCE
from ...model.peer import Caller
from ...model.quoting import token
from ...model.reasons import MOOT_ONCE_SHOWN, Reason
from ...model.reports import Blocker, LetterStatus, Posted, Posting
from ...store import events, letters, task_marks
from .. import routes
from ..office import Write
from ..roster import Roster
from . import lookup, send


def of_sending(roster: Roster, caller: Caller, typed: str) -> list[LetterStatus]:
    """The letter asked for, first. Its sender and the operator also get the others of the same send."""
    found = lookup.sending(roster, caller, typed)
    first = min(found, key=lambda letter: letter.acked_at is not None)  # a send is open while any letter of it is
    if first.batch and is_author(roster, caller, first):
        found = [first, *(letter for letter in letters.in_batch(roster.db, first.batch) if letter.seq != first.seq)]
    if statuses := [of(roster, letter) for letter in found if lookup.is_party(roster, caller, letter)]:
        return statuses
    parties = f"its sender, its recipient and {roster.settings.the_operator}"
    raise Refusal("not-a-party", f"only {parties} may ask about {token(typed)}")


def of(roster: Roster, letter: Letter) -> LetterStatus:
    return LetterStatus(
        letter=letter,
        timeline=_timeline(roster, letter),
        blocker=None if letter.acked_at else why_open(roster, letter),
        overdue=schedule.is_overdue(letter, roster.now, roster.rules),
    )


def why_open(roster: Roster, letter: Letter) -> Blocker:
    """For a person who asks, even a letter with nothing in its way has a reason to wait."""
    name = short(letter.recipient)
    if letter.lapsed_at(roster.now) is not None:
        code = Reason.WITHDRAWN if letter.withdrawn_at else Reason.EXPIRED
        return untold(roster, letter) or Blocker(code=code, name=name)
    blocker = routes.why_waiting(roster, letter)
    blocked = blocker.blocked if blocker else None
    if blocked and blocker and blocker.code is Reason.BLOCKED:
        blocker = None  # it is told beside how far the letter has come
    if letter.stage == "delivered" and (blocker is None or blocker.implies(MOOT_ONCE_SHOWN)):
        return Blocker(code=Reason.UNACKNOWLEDGED, name=name, blocked=blocked)
    destination = routes.of(roster.route(letter.address))
    return blocker or Blocker(code=destination.progress(roster, letter), name=name, blocked=blocked)


def untold(roster: Roster, letter: Letter) -> Blocker | None:
    return routes.of(roster.route(letter.address)).untold(roster, letter)


def withdraw(write: Write, caller: Caller, typed: str) -> list[Letter]:
    """It no longer rings or holds a stop. Its reader is told, and still acknowledges it."""
    found = _authored(write, caller, typed, "withdraw")
    if len(found) == 1:
        _refuse_if_resent(write, found[0], "withdraw")
    if all(letter.acked_at and not letter.withdrawn_at for letter in found):
        _refuse_if_handout(found[0])
        raise Refusal("already-acknowledged", f"{token(typed)} was already acknowledged: write to its reader instead")
    return [mark_withdrawn(write, caller.id, letter) for letter in found]


def resend(write: Write, caller: Caller, typed: str, to: str | None = None) -> Posting:
    """Post it anew, perhaps to another name. The new letter names the first, which is withdrawn."""
    to = checked_address(to) if to else None
    if to and ("," in to or to.lower().startswith(TABLE)):
        raise BadInput("a letter is sent again to one name: for several, write a new one")
    found = _authored(write, caller, typed, "resend")
    if len(found) > 1:
        raise Refusal("ambiguous-id", f"{token(typed)} went to several: give the id of one letter", id=typed)
    first, kept = found[0], ("sender", "thread", "subject", "body", "priority", "type", "sender_model", "reply_to")
    _refuse_if_resent(write, first, "resend")
    _refuse_if_handout(first)
    if first.source == SOURCE:  # its own office would never hear of the new one
        raise Refusal(
            "not-its-office",
            f"only {token(short(first.sender))} can resend {token(first.id)}: forward the name instead",
        )
    letter = Letter(
        id=new_id(),
        recipient=to or first.recipient,
        address=routes.meant_by(write.roster, to or first.address),
        resent_from=first.id,
        interim=first.interim,
        awaited_until=first.awaited_until,
        created_at=write.now,
        expires_at=first.expires_at and write.now + first.expires_at - first.created_at,
        **{field: getattr(first, field) for field in kept},
    )
    letter = send.store_letter(write, letter, review=True)
    mark_withdrawn(write, caller.id, first)
    write.record("resent", caller.id, first, letter_id=letter.id, to=letter.recipient)
    posted = (Posted(letter=letter),)
    return Posting(caller=caller, letters=posted, several=False, asked_for=letter.recipient, dropped={})


def replace(write: Write, caller: Caller, draft: Draft, typed: str) -> Posting:
    """Post a draft in place of a letter, whose readers, thread and question are the draft's unless it has its own.

    One that was already acknowledged cannot be withdrawn, but its reader needs the correction all the more.
    """
    found = _authored(write, caller, typed, "replace")
    first = found[0]
    _refuse_if_handout(first)
    if not (draft.to or draft.broadcast or draft.reply_to):
        draft = draft.replace(to=tuple(old.address for old in found), reply_to=first.reply_to, keep_open=first.interim)
    if not draft.reply_to:
        draft = draft.replace(thread=draft.thread or first.thread, subject=draft.subject or first.subject)
    posting = send.post(write, caller, draft, found)
    if posting.replayed:
        return posting
    successors = {posted.letter.resent_from: posted.letter for posted in posting.letters}
    for old in found:
        _refuse_if_resent(write, old, "replace")
        if new := successors.get(old.id):
            write.record("resent", caller.id, old, letter_id=new.id, to=new.recipient)
    return posting.replace(replaced=tuple(mark_withdrawn(write, caller.id, old) for old in found))


def mark_withdrawn(write: Write, actor: str, letter: Letter) -> Letter:
    if letter.acked_at or not letters.stamp(write.db, letter, "withdrawn_at", write.now):
        return letter
    write.record("withdrawn", actor, letter)
    write.alert(write.roster.route(letter.address))
    write.alert(write.roster.route(letter.sender))  # who may be waiting for its answer
    return letter.replace(withdrawn_at=write.now)


def _timeline(roster: Roster, letter: Letter) -> tuple[Event, ...]:
    """Its own events, and the forwards and designations that steered it while it waited."""
    own = events.of_letter(roster.db, letter)
    if not own:
        return ()
    end = next((event.id for event in own if event.kind in ("acknowledged", "withdrawn")), None)
    names = {name.lower() for name in (box_of(letter.address), roster.route(letter.address).name)}
    steering = []
    for event in events.of_names(roster.db, own[0].id or 0, end):
        designated = event.detail.get("chair") or event.detail.get("lineage")
        if designated and parse(letter.address).handle:
            continue  # that is nothing to a letter for one chair
        if box_of(designated or event.detail.get("old", "")) in names:
            steering.append(event)
    return tuple(_as_it_stands(roster, event) for event in sorted(own + steering, key=lambda event: event.id or 0))


def _as_it_stands(roster: Roster, event: Event) -> Event:
    if event.kind == "answered" and letters.is_withdrawn(roster.db, event.detail.get("reply", "")):
        return event.replace(detail={**event.detail, "withdrawn": True})
    return event


def _refuse_if_handout(letter: Letter) -> None:
    """A copy or a correction would be the work without the task, and nobody would own it."""
    if letter.is_handout:
        advice = f"reply to it with a note, or run `valxos-messenger task cancel {token(letter.thread)}`"
        raise Refusal("wrong-state", f"{token(letter.id)} hands out a task: {advice}")


def _refuse_if_resent(write: Write, letter: Letter, verb: str) -> None:
    if successor := events.resent_as(write.db, letter):
        raise Refusal(
            "already-resent", f"{token(letter.id)} was already sent again as {token(successor)}: {verb} that one"
        )


def is_author(roster: Roster, caller: Caller, letter: Letter) -> bool:
    return roster.scope(caller.name).holds(letter.sender) or roster.settings.is_operator(caller.name)


def _authored(write: Write, caller: Caller, typed: str, verb: str) -> list[Letter]:
    found = lookup.sending(write.roster, caller, typed)
    if not is_author(write.roster, caller, found[0]):
        operator = write.roster.settings.the_operator
        raise Refusal("not-its-sender", f"only its sender and {operator} may {verb} {token(typed)}", id=typed)
    if task_marks.role(write.db, found[0]) in OUTCOMES:  # the task has moved on, and would still give it as its result
        raise Refusal("wrong-state", f"{token(typed)} is a task's outcome, which stands: write to its asker instead")
    return found
