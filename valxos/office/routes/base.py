"""What the office asks of a kind of destination."""

from ...host import bell
from ...model.letter import Envelope
from ...model.reasons import Reason
from ...model.record import Record
from ...model.reports import BellResult, Blocker, Colleague
from ...model.routing import Route
from ..office import Write
from ..roster import Roster

Counts = dict[str, tuple[int, int]]  # for each address: how many letters wait, and how many of those are overdue


class BadNews(Record):
    """What the sender of a letter that has waited long is told."""

    cause: str
    words: str
    since: int = 0  # the wait counts from here, if that is later than the letter


class Destination:
    is_home = False  # its readers are on this office's roster

    def pin(self, roster: Roster, address: str) -> str:
        """The lasting address under which a letter is stored."""
        return address

    def on_stored(self, write: Write, letter: Envelope) -> None:
        """In the transaction that stores it."""

    def heard(self, write: Write, route: Route) -> BellResult:
        """After the commit: whether anybody who could act on this route heard the bell."""
        return write.heard_by(bell.name_topic(route.name), bell.EVERYTHING)

    def why_nobody(self, roster: Roster, route: Route) -> Blocker | None:
        """Why mail on this route reaches no session."""
        raise NotImplementedError

    def why_waiting(self, roster: Roster, letter: Envelope) -> Blocker | None:
        """Why a letter will not wake its reader. None if nothing stands in its way."""
        raise NotImplementedError

    def progress(self, roster: Roster, letter: Envelope) -> Reason:
        """How far a letter has come that has nothing in its way."""
        return Reason.QUIET if letter.priority == "low" else Reason.ON_ITS_WAY

    def was_refused(self, roster: Roster, letter: Envelope) -> bool:
        """Whether the far end has turned it away for good."""
        return False

    def untold(self, roster: Roster, letter: Envelope) -> Blocker | None:
        """A blocker, if the letter was withdrawn and another office that has it has yet to be told."""
        return None

    def bad_news(self, roster: Roster, letter: Envelope) -> BadNews | None:
        return None

    def suggest(self, roster: Roster, route: Route) -> list[str]:
        """The addresses of this kind that may have been meant by one that nobody has."""
        raise NotImplementedError

    def peers(self, roster: Roster, backlog: Counts, *, include_ended: bool) -> list[Colleague]:
        """Those whom the list of peers shows."""
        return []
