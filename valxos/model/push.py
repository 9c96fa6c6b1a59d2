"""Pushes: with no hook to attach a letter, a plain session is sent the letter itself."""

from collections.abc import Sequence

from .reasons import Reason
from .record import Record
from .schedule import Rules, after, backoff
from .wake import FINAL_REPORTS, Presence

MOST_PUSHES = 3
ANSWER_WINDOW = 30 * 60_000  # an answer names no letter, so it is matched by time
SENT = "sent"
# The client drops what exceeds a burst of 30, 30 a minute, or 50 in its queue. Rings need room too.
MOST_A_MINUTE = 25
MOST_QUEUED = 40


class Push(Record):
    id: str
    at: int
    session_id: str
    pid: int
    letter: int | None = None  # its seq
    outcome: str | None = None  # "sent", or the code of the failure
    report: str | None = None  # what its client said of it

    @property
    def may_have_arrived(self) -> bool:
        return self.outcome in (SENT, None)


class Answer(Record):
    body: str
    socket: str | None = None  # its writer's own, as it says


class ClientReport(Record):
    """What a client says became of some frames."""

    status: str  # held, delivered, refused, expired or dropped
    frame_ids: tuple[str, ...]
    reason: str | None = None


def obstacle(earlier: Sequence[Push]) -> Reason | None:
    """What a letter's earlier pushes say that its sender should know."""
    if earlier and earlier[-1].report not in (None, "delivered"):
        return Reason(f"client-{earlier[-1].report}")
    if sum(push.outcome == SENT for push in earlier) >= MOST_PUSHES:
        return Reason.OUT_OF_PUSHES
    return Reason.PUSH_FAILED if earlier and not earlier[-1].may_have_arrived else None


def push_at(earlier: Sequence[Push], now: int, rules: Rules) -> int | None:
    """When a letter is next pushed; None if it never will be."""
    if not earlier:
        return now
    last, sent = earlier[-1], sum(push.outcome == SENT for push in earlier)
    if sent >= MOST_PUSHES or last.report in FINAL_REPORTS:
        return None
    if last.outcome is None:
        return after(last.at, rules.lease, now)
    if last.outcome == SENT:
        return after(last.at, backoff(rules.ring_backoff, sent - 1, rules.backoff_cap), now)
    return after(last.at, backoff(rules.failure_backoff, len(earlier) - sent - 1, rules.backoff_cap), now)


def has_room(recent: Sequence[Push], presence: Presence, now: int) -> bool:
    """Whether one more frame is within the client's limits, given those lately written to the session."""
    times = [push.at for push in recent if push.may_have_arrived]
    queued = sum(at >= presence.since for at in times) if presence.busy else 0
    return sum(at > now - 60_000 for at in times) < MOST_A_MINUTE and queued < MOST_QUEUED
