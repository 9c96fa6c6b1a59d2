"""The round inside a session's own Guichet, for that chair alone, so that waking needs no daemon."""

import threading

from ..harnesses.base import Evidence
from ..host import bell
from ..model.errors import OfficeReplaced, Refusal
from ..model.peer import Chair
from ..office import Office
from ..office.names import identity
from ..office.wake import rings, turns
from ..office.wake.rings import Courier
from ..store import peers
from . import housekeeping, lookout
from .idle_cache import IdleCache
from .loop import Loop
from .round import carry

_EVIDENCE = Evidence(door="guichet", watching=True)
_EARLY_LOOKS, _EARLY_PAUSE = 10, 300  # a session registers a moment after it starts its servers
_SEATINGS = "seatings"  # nobody rings this topic by name: it hears only a change to who is who


class _Attendant(Loop):
    def __init__(self, office: Office) -> None:
        super().__init__(office, "guichet")
        self._idle = IdleCache(office)

    def attend(self, chair: Chair) -> int | None:
        # Only hooks can tell whether a ring is safe, and attach the letters to it.
        role, topic = bell.COURIER if chair.turn.hooked else bell.WATCHER, bell.chair_topic(chair)
        if self.listen(role, topic):
            return self.office.now()  # what we read may be older than the listener
        again_at = self._serve(chair) if chair.turn.hooked else None
        housekeeping.post_notices(self.office, chair.lineage)
        lookout.keep_line(self.office, chair)
        return again_at

    def _serve(self, chair: Chair) -> int | None:
        roster = self.office.roster()
        state = self._idle.state(roster, chair)
        self.office.retire_dead(roster)
        if not self.was_rung and (wakes_at := self._idle.wakes_at(chair, state)):
            return wakes_at
        self._idle.end()
        plan = rings.claim(self.office, roster, chair, Courier(role="guichet"))
        if plan.ring:
            carry(self.office, plan.ring)
        marked_until = turns.keep_marker(self.office, chair)
        again_at = min(filter(None, (plan.again_at, marked_until)), default=None)
        if plan.restful:
            self._idle.begin(chair, state, again_at)
        return again_at


class Resident(_Attendant):
    """Where one process holds several chairs, it gives each of them a deputy."""

    def __init__(self, office: Office) -> None:
        super().__init__(office)
        self._deputies: dict[int, _Deputy] = {}

    def look(self) -> int | None:
        housekeeping.run(self.office)
        if chair := self._chair():
            return self.attend(chair)
        if (chairs := identity.chairs_around(self.office, _EVIDENCE)) is not None:
            return self.office.now() if self.listen(bell.WATCHER, _SEATINGS) else self._depute(chairs)
        return self.office.now() + _EARLY_PAUSE if self.looks < _EARLY_LOOKS else None

    def stop(self) -> None:
        super().stop()
        for deputy in list(self._deputies.values()):
            deputy.stop()

    def _chair(self) -> Chair | None:
        try:
            chair = identity.identify(self.office, _EVIDENCE).chair
        except Refusal:
            return None
        return chair if chair and chair.in_service else None

    def _depute(self, chairs: list[Chair]) -> int | None:
        """That process may have a Guichet for each folder. The first to see a chair takes it."""
        bells = bell.Bells(self.office.paths)
        self._deputies = {key: deputy for key, deputy in self._deputies.items() if deputy.thread.is_alive()}
        for chair in chairs:
            taken = any(bells.is_listening(role, bell.chair_topic(chair)) for role in (bell.COURIER, bell.WATCHER))
            if not taken and chair.key not in self._deputies:
                self._deputies[chair.key] = _Deputy(self.office.reopened(), chair)
        return None


class _Deputy(_Attendant):
    """It runs in a thread of its own, for as long as its chair is in service in this process."""

    def __init__(self, office: Office, chair: Chair) -> None:
        super().__init__(office)
        self._chair = chair
        self.thread = threading.Thread(target=self._work, daemon=True)
        self.thread.start()

    def look(self) -> int | None:
        roster = self.office.roster()
        chair = roster.probed(peers.reread(self.office.db, self._chair))
        if chair.in_service and chair.session.process == self._chair.session.process:
            return self.attend(chair)
        self.office.retire_dead(roster)
        self.stop()
        return None

    def start_afresh(self) -> None:
        self.stop()  # its chair's key may be another's now; the resident will depute again
        raise OfficeReplaced(self.office.db.path)

    def _work(self) -> None:
        with self.office:
            self.run()
