"""The Facteur as a daemon: the round for every chair, at each bell and every few seconds."""

from __future__ import annotations

import threading
from collections.abc import Callable

from ..host import bell, failures, singleton
from ..host.paths import Paths
from ..model import schedule
from ..model.record import Record
from ..office import Office
from ..office.ringing import Courier
from . import errands
from .desk import Desk
from .journal import Journal
from .loop import Loop
from .naps import Naps
from .postmaster import worker as postmaster
from .round import Round

LOCK = "facteur"
SWEEP_LOOKS = 6  # probing 200 chairs that have no mail costs more than all the rest of an idle look
MISSED_BEATS = 3


class Health(Record):
    running: bool  # some process holds the lock
    pid: int | None = None
    since: int | None = None
    beat_at: int | None = None
    beat_every: int = 0

    def is_silent(self, now: int) -> bool:
        return self.beat_at is not None and now - self.beat_at > MISSED_BEATS * self.beat_every


class Facteur(Loop):
    """Hold `singleton.sole(paths, LOCK)` while it runs."""

    def __init__(self, office: Office, journal: Journal, only: str | None = None) -> None:
        super().__init__(office, "facteur")
        self.journal, self.desk = journal, Desk(office, journal)
        self._courier = Courier(role="facteur", deferential=True, only=only)
        self._since, self._beat_at, self._swept_at = office.now(), 0, 0
        self._naps = Naps(office)
        self._round: Round | None = None
        wanted = postmaster.is_wanted(office.settings)
        self._postmaster = postmaster.Postmaster(office.reopened(), self.desk, journal) if wanted else None

    def run(self, until: Callable[[], bool] = lambda: False) -> None:
        helper = threading.Thread(target=self._postmaster.run, daemon=True) if self._postmaster else None
        try:
            if helper:
                helper.start()
            super().run(until)
        finally:
            if self._postmaster and helper:
                self._postmaster.stop()
                helper.join()
            self.desk.close()
        if self._round:
            self._round.tally()  # lets the rings that are under way be recorded

    def look(self) -> int | None:
        self.listen(bell.COURIER, bell.EVERYTHING)
        errands.run(self.office)
        self.desk.open_for_all()
        now = self.office.now()
        if sweep := schedule.after(self._swept_at, SWEEP_LOOKS * self.office.rules.look_every, now) <= now:
            self._swept_at = now
        self._round = Round(self.office, self._courier, self.journal, self.desk, self._naps).run(sweep=sweep)
        self._beat()
        return self._round.again_at

    def report(self, error: Exception) -> None:
        self.journal.write("failure", error=failures.describe(error))

    def _beat(self) -> None:
        """Written after a round, so that a Facteur that hangs or keeps failing falls silent."""
        now, rules = self.office.now(), self.office.rules
        if schedule.after(self._beat_at, rules.heartbeat_every, now) <= now:
            every = max(rules.heartbeat_every, rules.look_every)
            singleton.leave_note(self.office.paths, LOCK, since=self._since, beat_at=now, beat_every=every)
            self._beat_at = now


def health(paths: Paths) -> Health:
    note = singleton.note(paths, LOCK)
    return Health(running=note is not None).but(**note or {})
