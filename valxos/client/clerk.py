"""What every call needs: firm ground, the Node program's mail, who is calling, its card, and its notices."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Self

from ..harnesses.base import Evidence
from ..host import failures
from ..model.errors import AfterCommit, OfficeFailure, OfficeReplaced, Problem
from ..model.peer import Caller
from ..office import Office, Write, tasks
from ..office.mail import notices
from ..office.names import cards, identity
from ..office.roster import Roster
from ..upkeep import legacy

CHORE_SECONDS = 1.0  # how long a read waits for the lock, to do something that it was not asked for


class Clerk:
    """Serves one call, in one thread. Who is calling is asked anew each time, as sessions come and go.

    A door passes every error through `account_for`, or uses the clerk as a context, which does so.
    """

    def __init__(
        self,
        office: Office,
        who: Evidence | Caller = identity.COMMAND,
        progress: Callable[[int, int], None] = lambda done, whole: None,
    ) -> None:
        office.db.refresh()
        self.office, self._who, self._opening = office, who, office.db.openings
        self._last_write: Write | None = None
        in_a_hook = isinstance(who, Evidence) and who.door == "hook"
        self.import_trouble = legacy.catch_up(office, briefly=in_a_hook, progress=progress)

    @cached_property
    def caller(self) -> Caller:
        return identity.identify(self.office, self._who) if isinstance(self._who, Evidence) else self._who

    def expect(self, name: str | None, code: str) -> None:
        """Refuse, with this code, unless the caller is who it says."""
        identity.check_name(self.office, self.caller, name, code)

    @contextmanager
    def read(self) -> Iterator[tuple[Roster, Caller]]:
        self._check_ground()
        caller = self.caller  # first, as it may seat a session
        roster = self.office.roster()
        yield roster, caller
        self.office.retire_dead(roster)

    @contextmanager
    def look(self) -> Iterator[Roster]:
        """A read that is the same for everybody. The chairs that it finds dead are retired."""
        self._check_ground()
        roster = self.office.roster()
        yield roster
        self.office.retire_dead(roster)

    @contextmanager
    def write(self) -> Iterator[tuple[Write, Caller]]:
        """What the caller asked for: all of it or none, and on the disk when the block ends."""
        self._last_write = None
        self._check_opening()  # the write checks the ground itself, under the lock
        caller = self.caller
        try:
            with self.office.write(durable=True) as write:
                self._last_write = write
                yield write, caller
        except OfficeReplaced:
            self._last_write = None  # if it was committed, it went with the old file
            raise

    def account_for(self, error: BaseException) -> AfterCommit | None:
        """The error as the caller must hear of it, if what it asked for is stored all the same."""
        write = self._last_write
        if write is None or not write.is_stored:
            return None
        if isinstance(error, AfterCommit):
            return error
        if isinstance(error, OfficeReplaced):
            trouble = (
                f"but then {self.office.db.path} was removed or replaced, and it may have gone with that file: "
                "ask for its status, and repeat the call if the office does not know it"
            )
            return AfterCommit(trouble, error.code, write.about)
        if isinstance(error, Problem):
            return AfterCommit(f"but then: {error}", error.code, write.about)
        if isinstance(error, OSError):
            return AfterCommit(f"but then: {error.strerror}: {error.filename or 'output'}", "after-commit", write.about)
        cause = failures.describe(error) if isinstance(error, Exception) else "interrupted"
        return AfterCommit(f"but then: {cause}", "after-commit", write.about)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if isinstance(error, Exception) and (stored := self.account_for(error)) and stored is not error:
            raise stored from error

    def note_reader(self) -> None:
        if cards.is_owed(self.office.roster(), self.caller):
            with suppress(OfficeFailure), self.office.write(patience=CHORE_SECONDS) as write:
                cards.refresh(write, self.caller.name)

    def advance_tasks(self) -> None:
        """With no courier running, this is how a task gets past a death, or to a member who has become free."""
        with suppress(OfficeFailure):
            tasks.keep_up(self.office, CHORE_SECONDS)

    def post_notices(self) -> None:
        """With no courier running, this is how a sender learns that its mail is stuck."""
        if notices.are_due(self.office.roster(), self.caller.name):
            with suppress(OfficeFailure), self.office.write(patience=CHORE_SECONDS) as write:
                notices.review(write, self.caller.name)

    def _check_ground(self) -> None:
        """A wait outlasts many things. What it knows of one file, such as seqs and chairs, means nothing in another."""
        self.office.db.check_ground()
        self._check_opening()

    def _check_opening(self) -> None:
        if self.office.db.openings != self._opening:  # another call has opened the new one
            raise OfficeReplaced(self.office.db.path)
