"""Whether a letter has been answered, and whether it is worth waiting on. Each look is a plain read."""

from collections.abc import Sequence

from ...model import routing
from ...model.address import box_of
from ...model.delivery import Delivery
from ...model.letter import Envelope, Letter
from ...model.link import SOURCE
from ...model.peer import Caller
from ...model.reasons import ENDED, Reason
from ...model.reports import Blocker, Outcome
from ...model.turn import Item
from ...store import events, letters, peers, pending
from .. import routes
from ..roster import Roster
from ..routes import blockers
from . import inbox

MOMENT = 2_000  # how long a process may take to begin its wait, or to end it
MOST_QUESTIONS, MOST_REASONS = 20, 3


def tag(letter: Envelope) -> str:
    """What the letters of one send share. On a waiter's bell, it shows that their sender is still waiting."""
    return letter.batch[-12:] if letter.batch and letter.batch[-12:].isalnum() else str(letter.seq)


def look(roster: Roster, caller: Caller, asked: Sequence[Envelope]) -> Outcome:
    """How things stand with these letters. The reason is "timeout" while it is worth waiting on."""
    replies, unanswered = [], []
    for letter in letters.without_bodies(roster.db, [each.seq for each in asked]):
        while not (reply := _reply(roster, caller, letter)) and (again := _successor(roster, letter)):
            letter = again
        if reply:
            replies.append(roster.item(reply))
        else:
            unanswered.append(letter)
    endings = [_ending(roster, letter) for letter in unanswered]
    questions = _questions(roster, caller, unanswered) if None in endings else ()
    if None in endings:
        reason = "question" if questions else "timeout"
    else:
        reason = next((each for each in ("recipient-ended", "refused", "lapsed") if each in endings), "answered")
    return Outcome(
        reason=reason,
        replies=tuple(replies),
        questions=questions,
        unanswered=tuple(unanswered),
        blocked=_blocked(roster, unanswered),
        ended=tuple(each.recipient for each, why in zip(unanswered, endings, strict=True) if why == "recipient-ended"),
    )


def explained(roster: Roster, outcome: Outcome) -> Outcome:
    """Once the time is up: with what keeps the first few letters from their readers."""
    unread = [each for each in outcome.unanswered if outcome.reason == "timeout" and each.delivered_at is None]
    found = (routes.why_waiting(roster, each) for each in unread[:MOST_REASONS] if not each.acked_at)
    unwoken = tuple(each.replace(blocked=None) for each in found if each and each.code is not Reason.BLOCKED)
    return outcome.replace(blockers=outcome.blocked + unwoken)


def to_own_letters(roster: Roster, caller: Caller, found: Sequence[Item]) -> tuple[Item, ...]:
    """Those that answer the caller. A sender's reply to its own letter is a follow-up, and may be more work."""
    mine = roster.scope(caller.name)

    def answers(letter: Letter) -> bool:
        question = letters.by_id(roster.db, letter.reply_to) if letter.reply_to else None
        return question is not None and question.sender != letter.sender and mine.holds(question.sender)

    return tuple(item for item in found if answers(item.letter))


def _blocked(roster: Roster, unanswered: Sequence[Envelope]) -> tuple[Blocker, ...]:
    found = []
    for chair in filter(None, (roster.route(letter.address).chair for letter in unanswered)):
        if dialog := blockers.dialog_of(roster, chair):
            found.append(Blocker(code=Reason.BLOCKED, name=chair.short_id, blocked=dialog))
    return tuple(found[:MOST_REASONS])


def _successor(roster: Roster, letter: Letter) -> Letter | None:
    """The operator may have sent it on to the right name."""
    resent_as = events.resent_as(roster.db, letter) if letter.withdrawn_at else None
    return letters.by_id(roster.db, resent_as) if resent_as else None


def _reply(roster: Roster, caller: Caller, question: Envelope) -> Letter | None:
    """The latest reply; or, from an agent that did not use one, its reader's latest letter in the thread."""

    def answers(letter: Envelope) -> bool:
        if letter.lapsed_at(roster.now) is not None and (letter.withdrawn_at or not letter.acked_at):
            return False  # its reader is told not to act on it
        if letter.interim and (letter.awaited_until or letter.acked_at):
            return False  # a question in return; or a note that was dealt with, after which we wait for more
        if letter.address != question.sender and not roster.route(letter.address).leads_to(caller):
            return False
        return letter.reply_to == question.id or (
            _is_from_reader(roster, letter, question) and letter.sender != caller.id
        )

    def rank(letter: Envelope) -> tuple[bool, bool, bool, int]:
        return not letter.interim, letter.acked_at is None, letter.reply_to == question.id, letter.seq

    best = max(filter(answers, letters.following(roster.db, question)), key=rank, default=None)
    return letters.by_id(roster.db, best.id) if best else None


def _ending(roster: Roster, question: Envelope) -> str | None:
    """Why no answer is to be expected any more, if that is so."""
    route = roster.route(question.address)
    blocker = routes.of(route).why_nobody(roster, route)
    if blocker and blocker.implies(ENDED):
        return "recipient-ended"
    if route.kind == "card" and _lost_its_session(roster, route.name, question.created_at):
        return "recipient-ended"
    if routes.of(route).was_refused(roster, question):
        return "refused"
    return None if question.lapsed_at(roster.now) is None else "lapsed"


def _lost_its_session(roster: Roster, name: str, posted_at: int) -> bool:
    """A name that a script once sent under has a card too, and its mail falls back to that."""
    then = routing.eligible(peers.chairs_in_service_at(roster.db, name, posted_at))
    return any(not roster.probed(chair).in_service for chair in then)


def _questions(roster: Roster, caller: Caller, asked: Sequence[Envelope]) -> tuple[Item, ...]:
    """Letters whose own senders are waiting, so that to go on waiting could be a deadlock."""
    ours, now = {each.seq for each in asked}, roster.now

    def ends_the_wait(letter: Envelope, delivery: Delivery) -> bool:
        crossing = [each for each in asked if _is_from_reader(roster, letter, each)]
        still_awaited = roster.bells.has_tag(tag(letter))
        if (delivery.told_at if caller.chair else letter.delivered_at) is None:
            return bool(crossing) or still_awaited or letter.source == SOURCE or now - letter.created_at < MOMENT
        # We have read it, and may be working on it. But if they have read ours too, neither will stir.
        return still_awaited and any(now - (each.delivered_at or now) >= MOMENT for each in crossing)

    seqs = [
        letter.seq
        for address in roster.mailbox(caller).own
        for letter, delivery in pending.awaited(roster.db, address, caller.chair, now)
        if letter.seq not in ours and letter.lapsed_at(now) is None and ends_the_wait(letter, delivery)
    ]
    return inbox.items(roster, sorted(seqs)[:MOST_QUESTIONS])


def _is_from_reader(roster: Roster, letter: Envelope, question: Envelope) -> bool:
    route = roster.route(question.address)
    return letter.sender == route.holder.id if route.holder else box_of(letter.sender) == route.name.lower()
