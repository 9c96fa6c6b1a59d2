"""Sparing an idle look the cost of going through a chair's whole backlog again."""

from __future__ import annotations

from ..model.peer import Caller, Peer
from ..office import Office
from ..office.roster import Roster
from ..store import pending

LONGEST_NAP = 60_000


class Naps:
    """A chair is left alone while it and its mail are as they were, and nothing has fallen due."""

    def __init__(self, office: Office) -> None:
        self._office = office
        self._naps: dict[int, tuple[object, int, int]] = {}

    def state(self, roster: Roster, chair: Peer) -> object:
        """Take it before the look, so that whatever changes during the look ends the nap."""
        mailbox = roster.mailbox(Caller.at(chair))
        return chair, {address: pending.extent(self._office.db, address) for address in mailbox.own | mailbox.copied}

    def wakes_at(self, chair: Peer, state: object) -> int | None:
        """None if it must be looked at now."""
        before, start, end = self._naps.get(chair.key, (None, 0, 0))
        return end if before == state and start <= self._office.now() < end else None

    def begin(self, chair: Peer, state: object, until: int | None) -> None:
        now = self._office.now()
        self._naps = {key: nap for key, nap in self._naps.items() if nap[2] > now}
        self._naps[chair.key] = state, now, min(until or now + LONGEST_NAP, now + LONGEST_NAP)

    def end(self) -> None:
        self._naps.clear()
