"""The verbs of running a team: who is at what, and freeing all of a name's stuck mail at once."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from .. import harnesses
from ..model.errors import BadInput, Refusal
from ..model.letter import Letter
from ..model.operator_view import Freed, Heap
from ..model.peer import Caller, Session, chairs_among
from ..model.quoting import token
from ..model.task import Report, State
from ..model.team import Teammate
from ..office import Office, Write
from ..office.mail import status
from ..office.names import identity, sessions
from ..office.operator import attention, mailbox, team
from ..store import letters
from .clerk import Clerk
from .letters import untold

MOST_AT_ONCE = 1_000  # they are one transaction, and other writers wait for it


def seat(office: Office, session: Session) -> Clerk:
    """For a session that no harness runs, such as the demo's."""
    chair = sessions.attend(office, session, None, identity.COMMAND)
    assert chair
    return Clerk(office, Caller.at(chair))


def teammates(clerk: Clerk) -> list[Teammate]:
    with clerk.look() as roster:
        return team.teammates(roster)


def pulse(clerk: Clerk, members: Iterable[Teammate]) -> list[object]:
    """While it stays the same and no bell rings, these are very likely as they were. It costs far less to ask."""
    settings, chairs = clerk.office.settings, chairs_among([each.colleague.peer for each in members])
    return [harnesses.of(chair.session.harness).pulse(settings, chair) for chair in chairs]


def task_board(clerk: Clerk, limit: int) -> Iterator[tuple[State, int, Iterator[Report]]]:
    clerk.advance_tasks()
    with clerk.look() as roster:
        yield from team.task_board(roster, limit)


def stuck_tasks(clerk: Clerk) -> list[Report]:
    with clerk.look() as roster:
        return team.stuck_tasks(roster)


def stuck_letters(clerk: Clerk, heap: Heap) -> Iterator[Letter]:
    with clerk.look() as roster:
        found = islice(attention.letters_in(roster, heap), MOST_AT_ONCE)
        yield from letters.one_by_one(roster.db, (each.seq for each in found))


def withdraw_all(clerk: Clerk, heap: Heap) -> Freed:
    return _free(clerk, heap, status.withdraw)


def resend_all(clerk: Clerk, heap: Heap, to: str | None) -> Freed:
    return _free(clerk, heap, lambda write, caller, letter_id: status.resend(write, caller, letter_id, to))


def acknowledge_all(clerk: Clerk, heap: Heap) -> Freed:
    return _free(clerk, heap, mailbox.acknowledge)


def _free(clerk: Clerk, heap: Heap, remedy: Callable[[Write, Caller, str], object]) -> Freed:
    """The letters are found before the lock is taken. One that is refused stays, and holds back no other."""
    with clerk.read() as (roster, caller):
        own = (each for each in attention.letters_in(roster, heap) if status.is_author(roster, caller, each))
        found = list(islice(own, MOST_AT_ONCE + 1))
    if not found:
        scope = "" if roster.settings.is_operator(caller.name) else f" from {token(caller.name)}"
        raise Refusal("nothing-stuck", f"no letter{scope} is stuck or overdue for {token(heap.name)}")
    done, refusals = [], []
    with clerk.write() as (write, caller):
        for letter in found[:MOST_AT_ONCE]:
            try:
                remedy(write, caller, letter.id)
                done.append(letter)
            except BadInput:
                raise
            except Refusal as refusal:
                refusals.append(refusal)
        if not done:
            raise refusals[0]
    return Freed(
        ids=tuple(letter.id for letter in done),
        refusals=tuple(map(str, refusals)),
        more=len(found) > MOST_AT_ONCE,
        untold=tuple(untold(clerk, letters.one_by_one(clerk.office.db, (letter.seq for letter in done)))),
    )
