"""Open offices for the threads of a server, each of which needs one to itself for a while."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ..host.settings import Settings
from .office import Office, wall_clock


class Pool:
    """The last one given back is lent first, so a quiet server keeps using the same."""

    def __init__(self, settings: Settings, clock: Callable[[], int] = wall_clock) -> None:
        self._settings, self._clock = settings, clock
        self._idle: list[Office] = []

    def borrow(self) -> Office:
        try:
            return self._idle.pop()
        except IndexError:
            return Office(self._settings, self._clock)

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
            self.borrow().close()
