"""The round inside a session's own Guichet, for that chair alone, so that waking needs no daemon."""

from __future__ import annotations

from ..harnesses.base import Evidence
from ..host import bell
from ..model.errors import Refusal
from ..model.peer import Peer
from ..office import Office, identity, notices, ringing, turns
from ..office.ringing import Courier
from . import errands
from .loop import Loop
from .round import carry

_EVIDENCE = Evidence(door="guichet", watching=True)
_EARLY_LOOKS, _EARLY_PAUSE = 10, 300  # a session registers a moment after it starts its servers


class Resident(Loop):
    def __init__(self, office: Office) -> None:
        super().__init__(office, "guichet")

    def look(self) -> int | None:
        errands.run(self.office)
        chair = self._chair()
        if chair is None:
            return self.office.now() + _EARLY_PAUSE if self.looks < _EARLY_LOOKS else None
        # Only hooks can tell whether a ring is safe, and attach the letters to it.
        role, topic = bell.COURIER if chair.hooked else bell.WATCHER, bell.chair_topic(chair)
        if self.listen(role, topic):
            return self.office.now()  # what we read may be older than the listener
        times = self._serve(chair) if chair.hooked else ()
        notices.review(self.office, chair.lineage)
        return min(filter(None, times), default=None)

    def _chair(self) -> Peer | None:
        try:
            chair = identity.identify(self.office, _EVIDENCE).chair
        except Refusal:
            return None
        return chair if chair and chair.in_service else None

    def _serve(self, chair: Peer) -> tuple[int | None, int | None]:
        roster = self.office.roster()
        verdict = ringing.claim(self.office, roster, chair, Courier(role="guichet"))
        if verdict.ring:
            carry(self.office, verdict.ring)
        self.office.bury(roster)
        return verdict.again_at, turns.keep_marker(self.office, chair)
