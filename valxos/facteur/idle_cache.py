"""Sparing an idle look the cost of going through a chair's whole backlog again."""

from ..model.peer import Caller, Chair
from ..office import Office
from ..office.roster import Roster
from ..store import pending

LONGEST_REST = 60_000


class IdleCache:
    """A chair is left alone while it and its mail are as they were, and nothing has fallen due."""

    def __init__(self, office: Office) -> None:
        self._office = office
        self._resting: dict[int, tuple[object, int, int]] = {}

    def state(self, roster: Roster, chair: Chair) -> object:
        """Take it before the look, so that whatever changes during the look ends the rest."""
        mailbox = roster.mailbox(Caller.at(chair))
        return chair, {address: pending.extent(self._office.db, address) for address in mailbox.own | mailbox.copied}

    def wakes_at(self, chair: Chair, state: object) -> int | None:
        """None if it must be looked at now."""
        before, start, end = self._resting.get(chair.key, (None, 0, 0))
        return end if before == state and start <= self._office.now() < end else None

    def begin(self, chair: Chair, state: object, until: int | None) -> None:
        now = self._office.now()
        self._resting = {key: rest for key, rest in self._resting.items() if rest[2] > now}
        self._resting[chair.key] = state, now, min(until or now + LONGEST_REST, now + LONGEST_REST)

    def end(self) -> None:
        self._resting.clear()
