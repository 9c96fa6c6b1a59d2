"""What has passed between one letter and one chair. The table `NEXT` is the whole state machine."""

from enum import Enum, StrEnum, auto
from typing import Self

from .letter import Envelope
from .record import Record

REMINDER_RINGS = 2


class State(StrEnum):
    UNSEEN = "unseen"
    PROVISIONAL = "provisional"  # a hook attached it, and Esc can still drop it
    FETCHED = "fetched"  # a tool or a command gave it, perhaps to a sub-agent: the next hook names it
    SEEN = "seen"


class Event(Enum):
    ATTACHED = auto()  # by a hook
    FETCHED = auto()  # by a tool or a command, in a session whose hooks will follow that up
    TOLD = auto()  # recalled in a line, or given where no hook will follow
    WENT_ON = auto()  # a tool ran or the turn stopped, so nothing was dropped
    BROKE_OFF = auto()  # an error or another ring came first
    TYPED = auto()  # its user's next prompt came first, which means Esc
    FORGOT = auto()  # the session's context was cleared or compacted


# A pair that is not listed changes nothing.
NEXT = {
    **{(state, Event.ATTACHED): State.PROVISIONAL for state in State},
    **{(state, Event.FETCHED): State.FETCHED for state in State},
    **{(state, Event.TOLD): State.SEEN for state in State},
    **{(state, Event.FORGOT): State.UNSEEN for state in State},
    (State.PROVISIONAL, Event.WENT_ON): State.SEEN,
    (State.PROVISIONAL, Event.BROKE_OFF): State.UNSEEN,
    (State.PROVISIONAL, Event.TYPED): State.UNSEEN,
    (State.FETCHED, Event.TYPED): State.UNSEEN,
}


class Delivery(Record):
    state: State = State.UNSEEN
    told_at: int | None = None  # when it was last shown or recalled
    reminders: int = 0
    rings: int = 0  # before it was shown
    reminder_rings: int = 0  # after
    rung_at: int | None = None
    holds: int = 0
    copied: bool = False

    @property
    def owes_body(self) -> bool:
        return self.state in (State.UNSEEN, State.PROVISIONAL)

    @property
    def out_of_rings(self) -> bool:
        return self.reminder_rings >= REMINDER_RINGS

    def after(self, event: Event) -> Self:
        return self.replace(state=NEXT.get((self.state, event), self.state))


Pending = tuple[Envelope, Delivery]


class Backlog(Record):
    """What waits for a chair; or if that is much, the letters that come first."""

    mail: list[Pending]
    partial: bool = False
    beyond: int = 0  # at least so many more wait, and have not been shown
