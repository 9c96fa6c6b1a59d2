"""Watching an office for something to tell a neighbour."""

import time

from ...host import bell
from ...office import Office
from ...store import crossings
from . import lives, rosters
from .side import Side

ROSTER_SECONDS = 0.5  # mail is looked for at every bell; the roster costs more, and no oftener than this


class ChangeWatcher:
    """Make it before the first look."""

    def __init__(self, office: Office) -> None:
        self._office = office
        self._listener = bell.Listener(office.paths, bell.WATCHER, bell.EVERYTHING)
        self._roster_at, self._put_off = 0.0, False

    def sees_news(self, side: Side, they_hold: str | None, *, bulky: bool = True) -> bool:
        self._office.db.check_ground()
        if (
            crossings.owed(self._office.db, side.neighbour, 1, bulky=bulky)
            or lives.greeting(self._office, side.neighbour).asks
        ):
            return True
        if time.monotonic() < self._roster_at:
            self._put_off = True
            return False
        self._roster_at = time.monotonic() + ROSTER_SECONDS
        rosters.reap(self._office)
        return rosters.current(self._office, side).edition != they_hold

    def sleep(self, until: float) -> None:
        """Until the bell, the next regular look, or this monotonic time."""
        if self._put_off:
            until, self._put_off = min(until, self._roster_at), False
        self._listener.wait(min(until - time.monotonic(), self._office.rules.look_every / 1000))

    def interrupt(self) -> None:
        self._listener.interrupt()

    def close(self) -> None:
        self._listener.close()
