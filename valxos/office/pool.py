"""Open offices for the threads of a server, each of which needs one to itself for a while."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ..host.settings import Settings
from ..store.database import Creating
from .office import Office, wall_clock


class Pool:
    """The last one given back is lent first, so a quiet server keeps using the same."""

    def __init__(self, settings: Settings, clock: Callable[[], int] = wall_clock, create: Creating = "never") -> None:
        """Only its first opening may create the office."""
        self._settings, self._clock = settings, clock
        self._idle: list[Office] = []
        self._create = create

    def borrow(self) -> Office:
        """It is open on the office's present file."""
        try:
            office = self._idle.pop()
        except IndexError:
            office, self._create = Office(self._settings, self._clock, create=self._create), "never"
            return office
        try:
            office.db.refresh()
        except BaseException:
            office.close()
            raise
        return office

    def give_back(self, office: Office) -> None:
        self._idle.append(office)

    @contextmanager
    def lent(self) -> Iterator[Office]:
        office = self.borrow()
        try:
            yield office
        finally:
            self.give_back(office)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()
