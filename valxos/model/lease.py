"""A chair's one ring: a lease while a courier carries it, then a pause. The table `NEXT` is the whole state machine."""

from enum import Enum, auto
from typing import Self

from . import schedule
from .record import Record
from .schedule import Rules


class State(Enum):
    """Its value: whether a ring is out, and whether the chair's own way of being rung failed the last time."""

    FREE = False, False
    OUT = True, False
    FAILED = False, True
    RETRYING = True, True


class Event(Enum):
    CLAIMED = auto()
    CARRIED = auto()
    PRINTED = auto()  # carried by a monitor, which proves nothing about the chair's own way
    LOST = auto()
    HANDED_OVER = auto()  # lost, and a monitor is there to take it
    ANSWERED = auto()  # the chair has stirred
    DESIGNATED = auto()  # a person has chosen the chair, so its new mail must not sit out an old pause


class Pause(Enum):
    NONE = auto()
    LEASE = auto()
    FOR_AN_ANSWER = auto()
    FOR_A_RETRY = auto()


# A pair that is not listed changes nothing.
NEXT = {
    **{(state, Event.ANSWERED): (State.FREE, Pause.NONE) for state in State},
    (State.FREE, Event.CLAIMED): (State.OUT, Pause.LEASE),
    (State.OUT, Event.CLAIMED): (State.OUT, Pause.LEASE),
    (State.OUT, Event.CARRIED): (State.OUT, Pause.FOR_AN_ANSWER),
    (State.OUT, Event.PRINTED): (State.OUT, Pause.FOR_AN_ANSWER),
    (State.OUT, Event.LOST): (State.FAILED, Pause.FOR_A_RETRY),
    (State.OUT, Event.HANDED_OVER): (State.FAILED, Pause.NONE),
    (State.FAILED, Event.CLAIMED): (State.RETRYING, Pause.LEASE),
    (State.FAILED, Event.DESIGNATED): (State.FAILED, Pause.NONE),
    (State.RETRYING, Event.CLAIMED): (State.RETRYING, Pause.LEASE),
    (State.RETRYING, Event.CARRIED): (State.OUT, Pause.FOR_AN_ANSWER),
    (State.RETRYING, Event.PRINTED): (State.RETRYING, Pause.FOR_AN_ANSWER),
    (State.RETRYING, Event.LOST): (State.FAILED, Pause.FOR_A_RETRY),
    (State.RETRYING, Event.HANDED_OVER): (State.FAILED, Pause.NONE),
}
_ATTEMPTS = (Event.CARRIED, Event.PRINTED, Event.LOST, Event.HANDED_OVER)


class Lease(Record):
    number: int | None = None  # of the ring that is being carried, or is still unanswered
    at: int = 0
    pause: int = 0  # no other ring for this long after `at`
    misses: int = 0  # attempts since the chair last stirred
    failed: bool = False
    report: str | None = None  # what the client said of that ring, if it did not deliver it

    @property
    def state(self) -> State:
        return State((self.number is not None, self.failed))

    def free_at(self, now: int) -> int:
        return schedule.after(self.at, self.pause, now) if self.pause else now

    def claimed(self, number: int, now: int, rules: Rules) -> Self:
        return self.after(Event.CLAIMED, rules).replace(number=number, at=now, report=None)

    def after(self, event: Event, rules: Rules) -> Self:
        if (self.state, event) not in NEXT:
            return self
        state, pause = NEXT[self.state, event]
        is_out, failed = state.value
        return self.replace(
            number=self.number if is_out else None,
            report=self.report if is_out else None,
            failed=failed,
            pause=self._length(pause, rules),
            misses=0 if state is State.FREE else self.misses + (event in _ATTEMPTS),
        )

    def _length(self, pause: Pause, rules: Rules) -> int:
        if pause is Pause.NONE:
            return 0
        if pause is Pause.LEASE:
            return max(rules.lease, 2 * rules.ring_timeout)  # it must outlast the slowest ring
        for_an_answer = min(schedule.UNANSWERED_RING_PAUSE, rules.ring_backoff)
        first = rules.failure_backoff if pause is Pause.FOR_A_RETRY else for_an_answer
        return schedule.backoff(first, self.misses, rules.backoff_cap)
