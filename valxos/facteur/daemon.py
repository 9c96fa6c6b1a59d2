"""The Facteur as a daemon: the round for every chair, at each bell and every few seconds."""

import threading
from collections import Counter
from collections.abc import Callable
from contextlib import closing

from ..host import bell, failures, singleton
from ..host.paths import Paths
from ..model import schedule
from ..model.record import Record
from ..office import Office, tasks
from ..office.wake.rings import Courier
from . import housekeeping
from .idle_cache import IdleCache
from .journal import Journal
from .loop import Loop
from .postmaster import worker as postmaster
from .reply_socket import ReplySockets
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
    """Hold `singleton.kept(paths, LOCK)` while it runs."""

    def __init__(self, office: Office, journal: Journal, only: str | None = None) -> None:
        super().__init__(office, "facteur")
        self.journal, self.sockets = journal, ReplySockets(office, journal)
        self._courier = Courier(role="facteur", deferential=True, only=only)
        self._since, self._beat_at, self._swept_at = office.now(), 0, 0
        self._idle = IdleCache(office)
        self._round: Round | None = None
        wanted = postmaster.is_wanted(office.settings)
        self._postmaster = postmaster.Postmaster(office.reopened(), self.sockets, journal) if wanted else None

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
            self.sockets.close()
        if self._round:
            self._round.tally()  # lets the rings that are under way be recorded

    def look(self) -> int | None:
        self.listen(bell.COURIER, bell.EVERYTHING)
        housekeeping.run(self.office)
        self.sockets.open_for_all()
        now = self.office.now()
        if sweep := schedule.has_passed(self._swept_at, SWEEP_LOOKS * self.office.rules.look_every, now):
            self._swept_at = now
        self._round = Round(self.office, self._courier, self.journal, self.sockets, self._idle).run(sweep=sweep)
        self._beat()
        return self._round.again_at

    def report(self, error: Exception) -> None:
        self.journal.write("failure", error=failures.describe(error))

    def _beat(self) -> None:
        """Written after a round, so that a Facteur that hangs or keeps failing falls silent."""
        now, rules = self.office.now(), self.office.rules
        if schedule.has_passed(self._beat_at, rules.heartbeat_every, now):
            every = max(rules.heartbeat_every, rules.look_every)
            singleton.leave_note(self.office.paths, LOCK, since=self._since, beat_at=now, beat_every=every)
            self._beat_at = now


def one_round(office: Office, journal: Journal, only: str | None = None) -> Counter[str]:
    """For cron. Gives the letters, counted by what became of them."""
    tasks.keep_up(office)
    with closing(ReplySockets(office, journal)) as sockets:
        tally = Round(office, Courier(role="facteur", counting=True, only=only), journal, sockets).run().tally()
        if postmaster.is_wanted(office.settings):
            postmaster.Postmaster(office, sockets, journal).poll_once()
    return tally


def health(paths: Paths) -> Health:
    note = singleton.note(paths, LOCK)
    known = {field: value for field, value in (note or {}).items() if field in Health.__annotations__}
    return Health(running=note is not None, **known)
