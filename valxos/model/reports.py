"""What the office's use cases answer, and the views then put into words."""

from __future__ import annotations

from . import turn
from .letter import Envelope, Event, Letter
from .peer import Caller, Forward, Peer, Session
from .record import Record
from .routing import Route
from .wake import Presence, Reach


class Hindrance(Record):
    """Why a letter waits. `views/reasons.py` has the words, and the remedy, for each code."""

    code: str
    name: str
    candidates: tuple[Peer, ...] = ()
    suggestions: tuple[str, ...] = ()
    lost_designee: Peer | None = None
    refusal: str | None = None  # a linked office's


class Chime(Record):
    """Whether anybody heard the bell. It says nothing of whether the letter was read."""

    heard: bool
    path: str


class Posted(Record):
    letter: Letter
    hindrance: Hindrance | None
    chime: Chime


class Posting(Record):
    caller: Caller
    letters: tuple[Posted, ...]
    several: bool  # it went to a list, a table or everyone, however many that came to
    asked_for: str  # the recipients, as typed this time
    replayed: bool = False  # the key was known, so these letters were stored before
    dropped: dict[str, str]  # on a replay: what differed from the stored letter
    key_taken: str | None = None  # another sender has a letter by this id
    acknowledged: str | None = None  # the letter that this reply ended


class Inbox(Record):
    caller: Caller
    now: int
    letters: tuple[turn.Item, ...] = ()
    copies: tuple[turn.Item, ...] = ()
    after: int = 0  # the seq past which it was asked for
    more: int = 0
    more_urgent: int = 0
    withheld: Hindrance | None = None  # why a bare name is not given its own name's mail

    def once_shown(self) -> Inbox:
        """As it will stand when it has been put out, and that has been recorded."""
        return self.but(letters=tuple(item.once_shown(self.now) for item in self.letters))


class Outcome(Record):
    """How a wait for answers ended: answered, timeout, question, recipient-ended, refused or lapsed."""

    reason: str
    replies: tuple[turn.Item, ...] = ()
    questions: tuple[turn.Item, ...] = ()
    unanswered: tuple[Envelope, ...] = ()
    ended: tuple[str, ...] = ()  # the recipients whose session ended
    hindrances: tuple[Hindrance, ...] = ()

    @property
    def letters(self) -> tuple[turn.Item, ...]:
        """A reply can be a question too."""
        return self.replies + tuple(item for item in self.questions if item not in self.replies)


class Fate(Record):
    letter: Envelope
    timeline: tuple[Event, ...]
    hindrance: Hindrance | None
    overdue: bool


class Page(Record):
    """Letters, newest first. `before` leads to the next page, if there is one."""

    letters: tuple[Letter, ...]
    before: int | None = None


class Colleague(Record):
    peer: Peer
    reach: Reach
    branch: str | None
    unread: int
    overdue: int
    alias: Forward | None  # it sends this peer's mail elsewhere
    office: str | None = None  # the linked office that it is in
    broken_link: str | None = None  # the office on the way there whose link is not working


class PlainSession(Record):
    session: Session
    address: str
    presence: Presence


class Lineage(Record):
    name: str
    route: Route
    chairs: tuple[Peer, ...]  # in service
    lost_designee: Peer | None

    @property
    def designee(self) -> Peer | None:
        return next((chair for chair in self.chairs if chair.designated), None)


class Redirection(Record):
    """A forward or an alias, and what it does at present."""

    forward: Forward
    route: Route
    bearers: tuple[Peer, ...]  # in service under the old name
    past_letters: int = 0

    @property
    def applies(self) -> bool:
        return self.forward.always or not self.bearers


class Reaping(Record):
    reaped: tuple[tuple[Peer, str], ...]  # each with the proof of its death
    undecided: tuple[Peer, ...]


Tally = dict[str, int]  # how many letters of a round were "rung", and how many were left for each reason
