"""What every call needs: the Node program's mail, who is calling, its card, and its notices."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property

from ..harnesses.base import Evidence
from ..model.errors import OfficeFailure
from ..model.peer import Caller
from ..office import Office, Write
from ..office.mail import notices
from ..office.names import cards, identity
from ..office.roster import Roster
from ..upkeep import legacy

CHORE_SECONDS = 1.0  # how long a read waits for the lock, to do something that it was not asked for


class Clerk:
    """Serves one call, in one thread. Who is calling is asked anew each time, as sessions come and go."""

    def __init__(
        self,
        office: Office,
        who: Evidence | Caller = identity.COMMAND,
        progress: Callable[[int, int], None] = lambda done, whole: None,
    ) -> None:
        self.office, self._who = office, who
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
        caller = self.caller  # first, as it may seat a session
        with self.look() as roster:
            yield roster, caller

    @contextmanager
    def look(self) -> Iterator[Roster]:
        """A read that is the same for everybody. The chairs that it finds dead are retired."""
        roster = self.office.roster()
        yield roster
        self.office.retire_dead(roster)

    @contextmanager
    def write(self) -> Iterator[tuple[Write, Caller]]:
        """What the caller asked for: all of it or none, and on the disk when the block ends."""
        caller = self.caller
        with self.office.write(durable=True) as write:
            yield write, caller

    def note_reader(self) -> None:
        """A name that reads is in service, like one that sends. But to look takes no mail back from a forward."""
        caller, roster = self.caller, self.office.roster()
        if caller.chair or cards.is_fresh(roster, caller.name) or not roster.route(caller.name).leads_to(caller):
            return
        with suppress(OfficeFailure), self.office.write(patience=CHORE_SECONDS) as write:
            cards.refresh(write, caller.name)

    def post_notices(self) -> None:
        """With no courier running, this is how a sender learns that its mail is stuck."""
        if notices.are_due(self.office.roster(), self.caller.name):
            with suppress(OfficeFailure), self.office.write(patience=CHORE_SECONDS) as write:
                notices.review(write, self.caller.name)
