"""The round of tasks: whatever time, a death or a free member calls for. Anybody may run it, any number of times.

It is worked out from a plain read, so the write lock is taken only when there is something to do.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice

from ...model import schedule
from ...model.address import short
from ...model.peer import Chair
from ...model.quoting import token
from ...model.task import CANCELLED, DIED, LAPSED, MOST_HELD, PASSED_OVER, PATIENCE, Attempt, Task, pool_of
from ...store import tasks
from ..office import Office, Write
from ..roster import Roster
from . import handouts, members, moves
from .members import Member

Step = Callable[[Write], object]
AT_A_TIME = 200


def run(office: Office, patience: float | None = None) -> bool:
    """True if there was something to do."""
    if next(_steps(office.roster()), None) is None:
        return False
    with office.write(patience=patience) as write:
        advance(write)
    return True


def advance(write: Write) -> None:
    for step in islice(_steps(write.roster), AT_A_TIME):
        step(write)


def _steps(roster: Roster) -> Iterator[Step]:
    """Each is worked out only after the one before it has been taken."""
    for attempt in tasks.under_way(roster.db):
        if step := _tend(roster, attempt):
            yield step
    for task in tasks.whose_time_has_come(roster.db, roster.now):
        yield partial(moves.reconsider, task=task)
    for target in tasks.open_targets(roster.db):
        pool = pool_of(target)
        for member in members.free(roster, pool) if pool else _room_at(roster, target):
            if next_task := tasks.next_open(roster.db, target, member.id if pool else None):
                yield partial(handouts.hand, task=next_task, member=member)


def _room_at(roster: Roster, address: str) -> list[Member]:
    """Its bearer, once for each further task that it may be given."""
    member = members.named(roster, address)
    return [member] * (MOST_HELD - sum(map(member.holds, tasks.under_way(roster.db)))) if member else []


def _tend(roster: Roster, attempt: Attempt) -> Step | None:
    end = partial(moves.end_attempt, attempt=attempt)
    was_read, was_withdrawn, noted_at = tasks.facts(roster.db, attempt)
    if was_withdrawn:
        return partial(end, ending=CANCELLED)
    if members.has_lapsed(roster, attempt, noted_at):
        return partial(end, ending=LAPSED)
    state = members.state_of(roster, attempt)
    if state == "dead":
        return partial(end, ending=DIED)
    if not (attempt.chair or attempt.lease) and (bearer := roster.route(attempt.holder).chair):
        return partial(_pin, attempt=attempt, chair=bearer)
    if attempt.task is None or state == "away" or not schedule.has_passed(attempt.started_at, PATIENCE, roster.now):
        return None
    task = tasks.by_seq(roster.db, attempt.task)
    if not was_read:
        successor = _successor(roster, task)
        return partial(_pass_on, attempt=attempt, successor=successor) if successor else None
    if attempt.reported_idle:
        return None
    if state == "unknown" and members.is_silent(roster, attempt, noted_at):
        return partial(_report_idle, task=task, attempt=attempt, how="has written no note for an hour")
    if state != "idle":
        return None
    chair = members.chair_of(roster, attempt)
    is_waiting = chair and tasks.waits_on_somebody(roster.db, attempt, chair.id)
    patience = roster.rules.notice_after if is_waiting else PATIENCE
    if schedule.has_passed(chair.turn.since if chair else noted_at, patience, roster.now):
        return partial(_report_idle, task=task, attempt=attempt)
    return None


def _pin(write: Write, attempt: Attempt, chair: Chair) -> None:
    """It went to a bare name, whose mail now goes to a session."""
    tasks.update_attempt(write.db, attempt, holder=chair.id, chair=chair.key)


def _successor(roster: Roster, task: Task) -> Member | None:
    """With nobody new to try, a task stays where it is."""
    tried = {task.asker, *(each.holder for each in tasks.attempts(roster.db, task)[task.forgiven :])}
    return next((each for each in members.free(roster, task.pool) if each.id not in tried), None) if task.pool else None


def _pass_on(write: Write, attempt: Attempt, successor: Member) -> None:
    moves.end_attempt(write, attempt, PASSED_OVER)
    task = tasks.by_seq(write.db, attempt.task or 0)
    if not task.is_settled:
        handouts.hand(write, task, successor)


def _report_idle(write: Write, task: Task, attempt: Attempt, how: str = "sits idle") -> None:
    tasks.update_attempt(write.db, attempt, reported_idle=True)
    words = f"{token(short(attempt.holder))} holds it, and {how}. Write to it, or cancel the task and retry it."
    moves.tell_asker(write, task, "has no outcome", words, "low" if attempt.holder == task.asker else "normal")
