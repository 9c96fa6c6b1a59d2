"""Waiting for an answer. Each look is a plain read: a waiter holds no lock, only a bell."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence

from ..host import bell
from ..model.address import box_of
from ..model.letter import Envelope, Letter
from ..model.peer import Caller
from ..model.reports import Outcome
from ..model.turn import Item
from ..store import letters, pending
from . import reach, reading
from .office import Office
from .roster import Roster

LOOK_SECONDS = 1.0  # a killed session rings no bell


def listener(office: Office, caller: Caller) -> bell.Listener:
    """Make it before the first look. While it lives, couriers give the waiter time to take new mail."""
    return bell.Listener(office.paths, bell.WAITER, bell.topic_of(caller))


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
    """How things stand with these questions. The reason is "timeout" while it is worth waiting on."""
    roster, now = office.roster(), office.now()
    replies, unanswered, ended, hopeful = [], [], [], False
    for question in asked:
        if reply := _reply(office, roster, caller, question):
            replies.append(Item(letter=reply, route=roster.route(reply.address)))
            continue
        unanswered.append(question)
        hindrance = reach.routing_hindrance(office, roster.route(question.address), suggest=False)
        if hindrance and hindrance.code in ("away", "no-session"):
            ended.append(question.recipient)
        else:
            hopeful |= letters.by_seqs(office.db, [question.seq])[0].lapsed_at(now) is None
    questions = _questions(office, roster, caller, now, asked) if hopeful else ()
    office.bury(roster)
    if hopeful:
        reason = "question" if questions else "timeout"
    else:
        reason = "recipient-ended" if ended else "lapsed" if unanswered else "answered"
    return Outcome(
        reason=reason,
        replies=tuple(replies),
        questions=tuple(item for item in questions if item not in replies),
        unanswered=tuple(unanswered),
        ended=tuple(ended),
    )


def _reply(office: Office, roster: Roster, caller: Caller, question: Envelope) -> Letter | None:
    """A reply to it; or, from an agent that did not use one, its reader's next letter in the thread."""
    asked = roster.route(question.address)
    for letter in letters.following(office.db, question):
        if letter.address != question.sender and not roster.route(letter.address).leads_to(caller):
            continue
        theirs = letter.sender == asked.holder.id if asked.holder else box_of(letter.sender) == asked.name.lower()
        if letter.reply_to == question.id or (theirs and letter.sender != caller.id):
            return letter
    return None


def _questions(office: Office, roster: Roster, caller: Caller, now: int, asked: Sequence[Envelope]) -> tuple[Item, ...]:
    """New letters whose own senders are waiting: to go on waiting could be a deadlock."""
    ours = {question.seq for question in asked}
    seqs = [
        letter.seq
        for address in roster.mailbox(caller).own
        for letter, delivery in pending.awaited(office.db, address, caller.chair, now)
        if letter.seq not in ours and letter.lapsed_at(now) is None
        if (delivery.told_at if caller.chair else letter.delivered_at) is None
    ]
    return reading.items(office, roster, sorted(seqs)[:20])
