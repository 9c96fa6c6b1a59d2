"""What the checks share: the settings, and the office, open for reading only."""

import os
from collections.abc import Callable
from functools import cached_property
from typing import Self

from ...host.settings import Settings
from ...model.errors import OfficeFailure
from ...model.peer import Chair
from ...office.office import Office, wall_clock
from ...office.roster import Roster
from ...store import schema
from ...store.inspection import Inspection


class NoOffice(Exception):
    """The `office` and `schema` checks say why."""


class ReadOnlyOffice(Office):
    db: Inspection

    def __init__(self, settings: Settings, clock: Callable[[], int], db: Inspection) -> None:
        self.settings, self.paths, self.now, self.db = settings, settings.paths, clock, db

    def retire_dead(self, roster: Roster) -> None:
        """Any other reader retires the dead that it finds."""


class Visit:
    def __init__(self, settings: Settings, clock: Callable[[], int] = wall_clock) -> None:
        self.settings, self.paths, self.now = settings, settings.paths, clock

    @cached_property
    def db(self) -> Inspection:
        if not os.path.exists(self.paths.database):
            raise NoOffice
        return Inspection(self.paths)

    @cached_property
    def version(self) -> int | None:
        """None if the file is missing, or is no database."""
        try:
            return self.db.version()
        except (NoOffice, OfficeFailure):
            return None

    @property
    def office(self) -> ReadOnlyOffice:
        if self.version != schema.VERSION:
            raise NoOffice
        return ReadOnlyOffice(self.settings, self.now, self.db)

    def live_chairs(self) -> list[Chair]:
        """Empty if the office cannot be read."""
        try:
            return self.office.roster().chairs()
        except (NoOffice, OfficeFailure):
            return []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if "db" in self.__dict__:
            self.db.close()
