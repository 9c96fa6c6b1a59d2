"""What the operator is shown: letters as seen from the desk, and what needs a person."""

from .letter import Envelope, Event, Letter
from .peer import Peer
from .record import Record
from .reports import Blocker, Colleague

BLOCKED, CONFLICT = "blocked", "conflict"


def is_ordinary(letter: Envelope) -> bool:
    """Whether the operator's reading it acknowledges it. Anything else asks for more than being read."""
    return letter.type == "message" and not letter.urgent


class Entry(Record):
    """One letter, as the operator meets it."""

    letter: Letter
    outgoing: bool  # the operator wrote it
    incoming: bool  # it is addressed to the operator
    overdue: bool
    blocker: Blocker | None  # None once it is acknowledged
    stuck: bool  # its blocker calls for a person


class Facets(Record):
    """Filters on an envelope. None lets everything through."""

    priority: str | None = None
    type: str | None = None
    state: str | None = None  # a stage, "open" (not acknowledged), "unread" (open, and to the operator) or "overdue"


class LetterPage(Record):
    """Entries, newest first. `before` leads on, and may do so from a sheet that is short or empty."""

    entries: tuple[Entry, ...]
    before: int | None = None


class Sending(Record):
    """One letter as it was written, however many it went to."""

    entry: Entry
    copies: tuple[Entry, ...]  # of a send to several, without their bodies
    replaced_by: str | None  # the id of its correction


class ThreadSummary(Record):
    last: Letter
    subject: str | None
    names: tuple[str, ...]
    count: int
    unread: int  # letters that await the operator


class Stretch(Record):
    """Consecutive letters of one thread, oldest first."""

    summary: ThreadSummary
    entries: tuple[Entry, ...]
    earlier: int  # how many letters come before them
    until: int  # the seq to go on from


class OwnMail(Record):
    """The operator's own mail, oldest first, as it stands after being read."""

    entries: tuple[Entry, ...]
    ceiling: int
    beyond: int = 0  # older letters that were left out
    refused: tuple[tuple[Envelope, str], ...] = ()  # ordinary, yet not acknowledged, and why


class NameSummary(Record):
    """One lineage or card, with the operator's overdue letters to it, oldest first."""

    name: str
    status: str  # "active" while anybody bears it, or else how its last bearer ended
    present: tuple[Peer, ...]
    overdue: tuple[Entry, ...]


class StuckMail(Record):
    """Letters that wait for the same name and for the same reason, and need a person."""

    blocker: Blocker
    stuck: bool  # False if nothing is wrong but their age
    letters: tuple[Letter, ...]  # the oldest few
    newest: int  # the seq of the last of all
    count: int
    overdue: int  # how many of them are
    at_least: bool  # the backlog was too long to go through, so the counts are lower bounds
    remedies: tuple[str, ...]  # of "designate", "forward", "acknowledge", "resend" and "withdraw"


class Heap(Record):
    """The stuck or overdue letters for one name, to be dealt with at once."""

    name: str
    code: str | None = None  # only those that wait for this reason
    through: int | None = None  # only up to this seq, so that none is touched which came after the person looked


class Freed(Record):
    ids: tuple[str, ...]
    refusals: tuple[str, ...]  # why each of the others stays
    more: bool  # the heap was too large for one call
    untold: tuple[Blocker, ...]  # the other offices that have yet to hear of a withdrawal


class Need(Record):
    """What waits for a person. It reads "WHAT has waited 3 min", then its blocker's words or else its remedy."""

    event: str = "stuck"  # or BLOCKED, or CONFLICT
    key: str  # the same for as long as it is the same trouble, so that it is told once
    name: str  # whom it concerns
    what: str
    since: int
    blocker: Blocker | None = None
    remedy: str = ""
    stuck: bool = True  # False if nothing is wrong but its age
    overdue: bool = False


class Untold(Record):
    """What the next notifications will say."""

    letters: tuple[Letter, ...] = ()  # the latest few
    letter_count: int = 0
    needs: tuple[Need, ...] = ()

    @property
    def is_empty(self) -> bool:
        return not (self.letters or self.needs)


class Focus(Record):
    """The part of the office that a person watches. What is left empty lets everything through."""

    names: tuple[str, ...] = ()
    repository: str | None = None


class Board(Record):
    now: int
    chairs: tuple[Colleague, ...] = ()
    needs: tuple[Need, ...] = ()
    open_mail: tuple[tuple[str, int], ...] = ()  # each address that has some, and how many letters


class Happening(Record):
    event: Event
    letter: Letter | None
