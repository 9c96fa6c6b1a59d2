"""What the office's use cases answer, and the views then put into words."""

from __future__ import annotations

from .dialog import Dialog
from .letter import Envelope, Event, Letter
from .overlap import Caution
from .peer import Caller, Chair, Forward, Peer, Session
from .reasons import Implies, Reason
from .record import Record
from .routing import Route
from .turn import Item, Shown
from .wake import Presence, Reach


class Blocker(Record):
    """Why a letter waits. `views/reasons.py` has the words, and the remedy, for each code."""

    code: Reason
    name: str
    candidates: tuple[Peer, ...] = ()
    suggestions: tuple[str, ...] = ()
    lost_designee: Chair | None = None
    refusal: str | None = None  # a linked office's
    blocked: Dialog | None = None  # its reader waits at this, whatever else the code says
    unnamed_run: Chair | None = None  # it bears the name, but is unattended and was not given it on purpose
    moved_to: str | None = None  # the name that its folder seems to have now

    def implies(self, what: Implies) -> bool:
        return what in self.code.implies


class BellResult(Record):
    """Whether anybody heard the bell. It says nothing of whether the letter was read."""

    heard: bool
    path: str


class Posted(Record):
    letter: Letter
    blocker: Blocker | None = None  # this and the next are known only after the commit
    bell: BellResult = BellResult(heard=False, path="")


class Posting(Record):
    caller: Caller
    letters: tuple[Posted, ...]
    several: bool  # it went to a list, a table or everyone, however many that came to
    asked_for: str  # the recipients, as typed this time
    replayed: bool = False  # the key was known, so these letters were stored before
    dropped: dict[str, str]  # on a replay: what differed from the stored letter
    key_taken: str | None = None  # another sender has a letter by this id
    acknowledged: str | None = None  # the letter that this reply ended
    outcome: str | None = None  # with which this reply ended its sender's time with a task
    replaced: tuple[Envelope, ...] = ()  # each is withdrawn, unless it had been acknowledged
    crossed: tuple[Item, ...] = ()  # from its recipients, and not yet shown to its sender
    warnings: tuple[str, ...] = ()

    @property
    def id(self) -> str | None:
        """The one that stands for all its letters. A broadcast to nobody has none."""
        return next((posted.letter.batch or posted.letter.id for posted in self.letters), None)


class Inbox(Record):
    caller: Caller
    now: int
    letters: tuple[Item, ...] = ()
    copies: tuple[Item, ...] = ()
    after: int = 0  # the seq past which it was asked for
    more: int = 0
    more_urgent: int = 0
    withdrawn: int = 0  # before anybody saw them, and left out of a model's list
    withheld: Blocker | None = None  # why a bare name is not given its own name's mail
    kept_open: tuple[str, ...] = ()  # ids that a model's wait left out, as it has read them
    answers: tuple[Item, ...] = ()  # those of a model's wait that answer its own letters

    @property
    def shown(self) -> Shown:
        whole, copies = (tuple(item.letter for item in items) for items in (self.letters, self.copies))
        return Shown(whole=whole, copies=copies)

    def once_shown(self) -> Inbox:
        """As it will stand when it has been put out, and that has been recorded."""
        return self.replace(letters=tuple(item.once_shown(self.now) for item in self.letters))


class Outcome(Record):
    """How a wait for answers ended: answered, timeout, question, urgent, recipient-ended, refused or lapsed."""

    reason: str
    replies: tuple[Item, ...] = ()
    questions: tuple[Item, ...] = ()
    unanswered: tuple[Envelope, ...] = ()
    ended: tuple[str, ...] = ()  # the recipients whose session ended
    blockers: tuple[Blocker, ...] = ()
    blocked: tuple[Blocker, ...] = ()  # the readers who owe an answer, and wait for their own users
    urgent: tuple[Item, ...] = ()  # the letters that cut it short
    unseen: tuple[Item, ...] = ()  # other mail from those who were asked

    @property
    def ended_after_ack(self) -> tuple[str, ...]:
        """Those of `ended` that had acknowledged the letter, which no later session is therefore given."""
        return tuple(each.recipient for each in self.unanswered if each.acked_at and each.recipient in self.ended)

    @property
    def letters(self) -> tuple[Item, ...]:
        """A reply can be a question too."""
        return self.replies + tuple(item for item in self.questions if item not in self.replies)

    @property
    def shown(self) -> Shown:
        return Shown(whole=tuple(item.letter for item in self.letters))


class LetterStatus(Record):
    letter: Letter
    timeline: tuple[Event, ...]
    blocker: Blocker | None
    overdue: bool


class Selection(Record):
    """Which of a reader's past letters are wanted."""

    peer: str | None = None
    thread: str | None = None  # it overrides `peer`
    query: str | None = None
    everything: bool = False  # the operator's view: everybody's mail


class Page(Record):
    """Letters, newest first. `before` leads to the next page, if there is one."""

    letters: tuple[Letter, ...]
    before: int | None = None


class Colleague(Record):
    peer: Peer
    reach: Reach
    unread: int
    overdue: int
    branch: str | None = None
    alias: Forward | None = None  # it sends this peer's mail elsewhere
    office: str | None = None  # the linked office that it is in
    broken_link: str | None = None  # the office on the way there whose link is not working
    conflicts: tuple[Caution, ...] = ()  # as the last look at git found them


class PlainSession(Record):
    session: Session
    address: str
    presence: Presence


class Lineage(Record):
    name: str
    route: Route
    chairs: tuple[Chair, ...]  # in service
    lost_designee: Chair | None

    @property
    def designee(self) -> Chair | None:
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
    reaped: tuple[tuple[Chair, str], ...]  # each with the proof of its death
    undecided: tuple[Chair, ...]


Tally = dict[str, int]  # how many letters of a round were "rung", and how many were left for each reason
