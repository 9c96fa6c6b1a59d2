"""The verbs of tasks. Each first lets the round of tasks run, so that none of them needs a daemon."""

from collections.abc import Sequence
from contextlib import suppress

from ..host import bell
from ..model.errors import BadInput, OfficeFailure
from ..model.letter import Letter, one_of
from ..model.task import Order, Report, State, Task, Waited, check_count, checked_order, checked_target, pool_target
from ..office import Write
from ..office.names import cards
from ..office.tasks import asking, handouts, reports, rounds
from ..store import tasks
from .clerk import Clerk
from .waiting import Wait


def add(clerk: Clerk, orders: Sequence[Order]) -> list[Report]:
    """All of them or none."""
    if not orders:
        raise BadInput("give at least one task to add")
    check_count(len(orders), "tasks")
    orders = [checked_order(order) for order in orders]
    with clerk.write() as (write, caller):
        cards.note_sender(write, caller)
        added, repeated = asking.add(write, caller, orders)
        found = reports.with_suggestions(write.roster, _once_advanced(write, added))
        return [each.replace(replayed=each.task.seq in repeated) for each in found]


def cancel(clerk: Clerk, typed: str) -> Report:
    with clerk.write() as (write, caller):
        return _once_advanced(write, [asking.cancel(write, caller, typed)])[0]


def retry(clerk: Clerk, typed: str) -> Report:
    with clerk.write() as (write, caller):
        rounds.advance(write)
        return _once_advanced(write, [asking.retry(write, caller, typed)])[0]


def reassign(clerk: Clerk, typed: str, to: str) -> Report:
    to = checked_target(to)
    with clerk.write() as (write, caller):
        rounds.advance(write)
        return _once_advanced(write, [asking.reassign(write, caller, typed, to)])[0]


def show(clerk: Clerk, typed: str) -> Report:
    clerk.advance_tasks()
    with clerk.read() as (roster, caller):
        return reports.whole(roster, reports.find(roster, caller, typed))


def listing(
    clerk: Clerk, state: str | None = None, limit: int = 100, *, mine: bool = False, whole: bool = False
) -> list[Report]:
    state = one_of("state", state, tuple(each.value for each in State))
    clerk.advance_tasks()
    with clerk.read() as (roster, caller):
        found = reports.latest(roster, [State(state)] if state else list(State), caller.name if mine else None, limit)
        return [(reports.whole if whole else reports.line)(roster, task) for task in found]


def take(clerk: Clerk, pool: str, seconds: float, lease_seconds: float | None = None) -> Wait[Report | None]:
    """A take is not synced: a power cut that undoes it has ended its taker too."""
    target, caller = pool_target(pool), clerk.caller
    if lease_seconds == 0:
        raise BadInput("a lease of no time would end at once: give a longer one")
    clerk.note_reader()

    def look(_: bool) -> tuple[Report | None, bool]:
        clerk.advance_tasks()
        if tasks.next_open(clerk.office.db, target) is None:
            return None, False
        with clerk.office.write() as write:
            task = handouts.take(write, caller, target, lease_seconds)
        with clerk.read() as (roster, _caller):  # which also proves that the office is still the one that gave it
            return reports.whole(roster, task) if task else None, task is not None

    return Wait(clerk, seconds, look, topic=bell.name_topic(target))


def await_outcomes(clerk: Clerk, ids: Sequence[str], seconds: float, *, first: bool = False) -> Wait[Waited]:
    """Until all have ended or are stuck; with `first`, until any has. A session's wait also ends for a question."""
    if not ids:
        raise BadInput("give the id of a task to wait for", "no-id")
    check_count(len(ids), "tasks")
    with clerk.read() as (roster, caller):
        seqs = list(dict.fromkeys(reports.find(roster, caller, typed).seq for typed in ids))

    def look(time_is_up: bool) -> tuple[Waited, bool]:
        clerk.advance_tasks()
        with clerk.read() as (roster, caller):
            found = [tasks.by_seq(roster.db, seq) for seq in seqs]
            settled = [task for task in found if task.is_settled]
            if len(settled) >= (1 if first else len(found)):
                reason = "done" if all(task.state is State.DONE for task in settled) else "not-done"
            else:
                reason = "question" if reports.has_question(roster, caller) else "timeout"
            is_final = time_is_up or reason != "timeout"
            told = tuple(reports.whole(roster, task) for task in found) if is_final else ()
            return Waited(reason=reason, reports=told), is_final

    return Wait(clerk, seconds, look)


def mark_given(clerk: Clerk, given: Sequence[Letter]) -> None:
    """A wait has put out these results in full. If this fails, they only come again as mail."""
    unacknowledged = [letter for letter in given if not letter.acked_at]
    if unacknowledged:
        with suppress(OfficeFailure), clerk.office.write() as write:
            asking.receive(write, clerk.caller, unacknowledged)


def _once_advanced(write: Write, changed: Sequence[Task]) -> list[Report]:
    write.about = ", ".join(task.id for task in changed)
    rounds.advance(write)
    return [reports.whole(write.roster, tasks.by_seq(write.db, task.seq)) for task in changed]
