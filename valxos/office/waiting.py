"""Waiting for an answer. Each look is a plain read: a waiter holds no lock, only a bell."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence

from ..host import bell
from ..model import routing
from ..model.address import box_of
from ..model.letter import Envelope, Letter
from ..model.peer import Caller
from ..model.reports import Outcome
from ..model.schedule import Delivery
from ..model.turn import Item
from ..store import events, letters, peers, pending
from . import reach, reading
from .office import Office
from .roster import Roster

LOOK_SECONDS = 1.0  # a killed session rings no bell
MOMENT = 2_000  # how long a process may take to begin its wait, or to end it
MOST_QUESTIONS, MOST_REASONS = 20, 3
_HOPELESS = ("client-refused", "link-refused")


def listener(office: Office, caller: Caller, asked: Sequence[Envelope] = ()) -> bell.Listener:
    """Make it before the first look. While it lives, couriers give the waiter time to take new mail.

    It also shows others that the sender of `asked` is still waiting, which a time in the store cannot.
    """
    return bell.Listener(office.paths, bell.WAITER, bell.topic_of(caller), _sending(asked[0]) if asked else "")


def looks(listener: bell.Listener, seconds: float) -> Iterator[None]:
    """Yields whenever a look is due: at once, and then at each bell until the time is up."""
    yield
    for pause in pauses(seconds):
        listener.wait(pause)
        yield


def pauses(seconds: float) -> Iterator[float]:
    """How long to listen for the bell before each further look."""
    deadline = time.monotonic() + seconds
    while (left := deadline - time.monotonic()) > 0:
        yield min(left, LOOK_SECONDS)


def look(office: Office, caller: Caller, asked: Sequence[Envelope]) -> Outcome:
    """How things stand with these letters. The reason is "timeout" while it is worth waiting on."""
    roster, now = office.roster(), office.now()
    replies, unanswered = [], []
    for letter in letters.by_seqs(office.db, [each.seq for each in asked]):
        while not (reply := _reply(office, roster, caller, letter)) and (again := _successor(office, letter)):
            letter = again
        if reply:
            replies.append(Item(letter=reply, route=roster.route(reply.address)))
        else:
            unanswered.append(letter)
    endings = [_ending(office, roster, letter) for letter in unanswered]
    questions = _questions(office, roster, caller, unanswered, now) if None in endings else ()
    office.bury(roster)
    if None in endings:
        reason = "question" if questions else "timeout"
    else:
        reason = next((each for each in ("recipient-ended", "refused", "lapsed") if each in endings), "answered")
    return Outcome(
        reason=reason,
        replies=tuple(replies),
        questions=questions,
        unanswered=tuple(unanswered),
        ended=tuple(each.recipient for each, why in zip(unanswered, endings, strict=True) if why == "recipient-ended"),
    )


def explained(office: Office, outcome: Outcome) -> Outcome:
    """Once the time is up: with what keeps the first few letters from their readers."""
    unread = [each for each in outcome.unanswered if outcome.reason == "timeout" and each.delivered_at is None]
    found = (reach.hindrance(office, office.roster(), each) for each in unread[:MOST_REASONS] if not each.acked_at)
    return outcome.but(hindrances=tuple(filter(None, found)))


def _successor(office: Office, letter: Letter) -> Letter | None:
    """The operator may have sent it on to the right name."""
    resent_as = events.resent_as(office.db, letter) if letter.withdrawn_at else None
    return letters.by_id(office.db, resent_as) if resent_as else None


def _reply(office: Office, roster: Roster, caller: Caller, question: Envelope) -> Letter | None:
    """The latest reply; or, from an agent that did not use one, its reader's latest letter in the thread."""

    def answers(letter: Letter) -> bool:
        if letter.interim and (letter.awaited_until or letter.acked_at):
            return False  # a question in return; or a note that was dealt with, after which we wait for more
        if letter.address != question.sender and not roster.route(letter.address).leads_to(caller):
            return False
        return letter.reply_to == question.id or (
            _is_from_reader(roster, letter, question) and letter.sender != caller.id
        )

    def rank(letter: Letter) -> tuple[bool, bool, bool, int]:
        return not letter.interim, letter.acked_at is None, letter.reply_to == question.id, letter.seq

    return max(filter(answers, letters.following(office.db, question)), key=rank, default=None)


def _ending(office: Office, roster: Roster, question: Envelope) -> str | None:
    """Why no answer is to be expected any more, if that is so."""
    route = roster.route(question.address)
    hindrance = reach.routing_hindrance(office, route, suggest=False)
    if hindrance and hindrance.code in ("away", "no-session"):
        return "recipient-ended"
    if route.kind == "card" and _lost_its_session(office, roster, route.name, question.created_at):
        return "recipient-ended"
    if route.beyond and (hindrance := reach.hindrance(office, roster, question)) and hindrance.code in _HOPELESS:
        return "refused"
    return None if question.lapsed_at(office.now()) is None else "lapsed"


def _lost_its_session(office: Office, roster: Roster, name: str, posted_at: int) -> bool:
    """A name that a script once sent under has a card too, and its mail falls back to that."""
    then = routing.eligible(peers.chairs_in_service_at(office.db, name, posted_at))
    return any(not roster.probed(chair).in_service for chair in then)


def _questions(office: Office, roster: Roster, caller: Caller, asked: Sequence[Envelope], now: int) -> tuple[Item, ...]:
    """Letters whose own senders are waiting, so that to go on waiting could be a deadlock."""
    ours = {each.seq for each in asked}

    def ends_the_wait(letter: Envelope, delivery: Delivery) -> bool:
        crossing = [each for each in asked if _is_from_reader(roster, letter, each)]
        still_awaited = roster.bells.has_tag(_sending(letter))
        if (delivery.told_at if caller.chair else letter.delivered_at) is None:
            return bool(crossing) or still_awaited or "/" in letter.sender or now - letter.created_at < MOMENT
        # We have read it, and may be working on it. But if they have read ours too, neither will stir.
        return still_awaited and any(now - (each.delivered_at or now) >= MOMENT for each in crossing)

    seqs = [
        letter.seq
        for address in roster.mailbox(caller).own
        for letter, delivery in pending.awaited(office.db, address, caller.chair, now)
        if letter.seq not in ours and letter.lapsed_at(now) is None and ends_the_wait(letter, delivery)
    ]
    return reading.items(office, roster, sorted(seqs)[:MOST_QUESTIONS])


def _is_from_reader(roster: Roster, letter: Envelope, question: Envelope) -> bool:
    route = roster.route(question.address)
    return letter.sender == route.holder.id if route.holder else box_of(letter.sender) == route.name.lower()


def _sending(letter: Envelope) -> str:
    """What the letters of one send share. It becomes part of a file's name."""
    return letter.batch[-12:] if letter.batch and letter.batch[-12:].isalnum() else str(letter.seq)
