"""An open office, and the one way to change it: commit, bell, sync."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from contextlib import suppress

from ..host import bell, failures, files, idle, paths
from ..host.settings import Settings
from ..host.writelock import PATIENCE_SECONDS
from ..model.errors import OfficeBusy
from ..model.letter import Envelope, Event, Letter
from ..model.peer import Chair, Peer
from ..model.reports import BellResult
from ..model.routing import Route
from ..model.schedule import Rules
from ..store import events, peers, search
from ..store.database import Creating, Database
from .roster import Roster


def wall_clock() -> int:
    return time.time_ns() // 1_000_000


class Office:
    """For one thread at a time; `reopened` gives another thread its own. It is created if it is missing."""

    def __init__(
        self,
        settings: Settings,
        clock: Callable[[], int] = wall_clock,
        patience: float = PATIENCE_SECONDS,
        *,
        create: Creating = "if-new",
    ) -> None:
        self.settings, self.paths, self.now = settings, settings.paths, clock
        settings.check_guard()
        new = not os.path.exists(self.paths.database)
        self.db = Database(self.paths, patience, create=create)
        if new and os.path.basename(self.paths.root) == paths.DEFAULT_FOLDER:
            # Without it, a ~/.cc2cc-v2 that appeared later would take over.
            files.write_whole(self.paths.file(paths.MARKER), f"{time.strftime('%FT%TZ', time.gmtime())} new\n")

    @property
    def rules(self) -> Rules:
        return self.settings.rules

    def reopened(self) -> Office:
        """It never creates one: an empty office would pass for the one that has gone, and stop its restore."""
        return Office(self.settings, self.now, create="never")

    def roster(self) -> Roster:
        return Roster(self.db, self.settings, self.now())

    def write(self, *, durable: bool = False, patience: float | None = None) -> Write:
        """What a person asked for is durable. Observations need not be: losing one only repeats it."""
        return Write(self, durable, patience)

    def retire_dead(self, roster: Roster) -> None:
        """Retire the chairs that a read found dead."""
        if roster.dead:
            # If the office is busy, the read has its answer, and the next one will find them dead again.
            with suppress(OfficeBusy), self.write() as write:
                write.roster.dead.update(roster.dead)

    def close(self) -> None:
        self.db.close()

    def __enter__(self) -> Office:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Write:
    """One transaction. Whatever could make something due must `alert` those whom it concerns."""

    def __init__(self, office: Office, durable: bool, patience: float | None) -> None:
        self.office, self.db, self._durable, self._patience = office, office.db, durable, patience
        self._topics: set[str] | None = set()  # None stands for everyone
        self._heard: dict[str, str] = {}
        self.to_index: list[Letter] = []  # indexed together at the end, so that copies can share the work
        self.about: str | None = None  # the id that a failure after the commit names; by default the first letter's
        self.is_stored = False  # whether it has passed the commit point, with something to show for it

    def __enter__(self) -> Write:
        self.db.begin(self._patience)
        try:
            self.roster = self.office.roster()
        except BaseException as error:
            self._abandon(error)
            raise
        self.now, self._changes_before = self.roster.now, self.db.changes
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if error is not None:
            self._abandon(error)
            return
        has_effect = self.about is not None or self.db.changes > self._changes_before
        try:
            self._finish()
        except BaseException as late:
            self._abandon(late)
            raise
        self.db.commit()
        self.is_stored = has_effect
        self._ring_bells()
        if self._durable:
            self.db.sync(self.about)  # the caller confirms only after this

    def record(self, kind: str, actor: str | None, letter: Envelope | None = None, **detail: object) -> None:
        seq = letter.seq if letter else None
        if letter and self.about is None:
            self.about = letter.id
        events.add(self.db, Event(at=self.now, kind=kind, actor=actor, letter=seq, detail=detail))

    def retire(self, peer: Peer, status: str, **detail: object) -> None:
        if peers.retire(self.db, peer, status, self.now):
            self.record("retired", peer.id, None, status=status, **detail)
            self.alert_everyone()

    def alert(self, route: Route) -> None:
        """Alert whoever has, or sees a copy of, the mail that takes this route."""
        for chair in filter(None, (route.chair, *route.copied)):
            self.alert_chair(chair)
        self._ring(bell.name_topic(route.name))

    def alert_chair(self, chair: Chair) -> None:
        idle.unmark(self.office.paths, chair)
        self._ring(bell.chair_topic(chair))

    def alert_watchers(self) -> None:
        """For a change that makes nothing due, and that a person may be looking at."""
        self._ring(bell.EVERYTHING)

    def alert_everyone(self) -> None:
        """For a change to who is who, which can send any waiting letter elsewhere."""
        idle.unmark_all(self.office.paths)
        self._topics = None

    def heard_by(self, *topics: str) -> BellResult:
        """After the commit: whether anybody who listens to one of these topics heard the bell."""
        path = next((self._heard[topic] for topic in topics if topic in self._heard), None)
        return BellResult(heard=path is not None, path=path or self.office.paths.file("run", "bells"))

    def _finish(self) -> None:
        search.index(self.db, self.to_index)
        for chair, proof in self.roster.dead.values():
            self.retire(chair, "dead", proof=proof)

    def _ring_bells(self) -> None:
        """A bell is only a hint, so its failure is not the caller's."""
        if self._topics != set():
            try:
                self._heard = bell.Bells(self.office.paths).ring(self._topics)
            except Exception as error:
                failures.record(self.office.paths, "bell", error)

    def _ring(self, topic: str) -> None:
        if self._topics is not None:
            self._topics.add(topic)

    def _abandon(self, error: BaseException) -> None:
        self.db.rollback()
        if isinstance(error, OSError):
            raise self.db.failure(error) from None
