"""What an asker does: add tasks, cancel one, have one tried again, or receive results."""

import os
from collections.abc import Sequence

from ...model.delivery import Event as DeliveryEvent
from ...model.errors import BadInput, Refusal
from ...model.letter import TASK_PREFIX, Letter
from ...model.peer import Caller
from ...model.quoting import token
from ...model.routing import Route
from ...model.task import (
    CANCELLED,
    GIVEN_UP,
    MOST_UNFINISHED,
    NEXT,
    REASSIGNED,
    UNFINISHED,
    Event,
    Order,
    State,
    Task,
    Why,
)
from ...model.turn import Shown
from ...store import peers, tasks
from ..mail import ack, inbox
from ..office import Write
from ..wake import answers
from . import moves, reports


def add(write: Write, caller: Caller, orders: Sequence[Order]) -> tuple[list[Task], set[int]]:
    """A repeated key gives the first task. Also gives the seqs of those that were repeated."""
    room = MOST_UNFINISHED - tasks.count_unfinished(write.db)
    added: list[Task] = []
    repeated = set()
    for order in orders:
        if order.key and (known := tasks.by_key(write.db, order.key, caller.id)):
            _refuse_other_work(write, known, order)
            added.append(known)
            repeated.add(known.seq)
            continue
        if room <= 0:
            raise _too_many()
        room -= 1
        added.append(_add(write, caller, order, [_prerequisite(write, caller, each, added) for each in order.after]))
    return added, repeated


def cancel(write: Write, caller: Caller, typed: str) -> Task:
    task = _own(write, caller, typed, "cancel")
    if task.state is State.CANCELLED:
        return task
    _refuse_unless(task, Event.CANCELLED, "it has ended already")
    if task.state is State.TAKEN:
        moves.end_attempt(write, tasks.attempts(write.db, task)[-1], CANCELLED, caller.id)
    else:
        moves.move(write, task, Event.CANCELLED, caller.id)
    if not write.roster.scope(caller.name).holds(task.asker):
        moves.tell_asker(write, task, "was cancelled", "The operator did that.")
    return task


def retry(write: Write, caller: Caller, typed: str) -> Task:
    task = _own(write, caller, typed, "retry")
    _refuse_unless(task, Event.RETRIED, "only one that is stuck, failed or cancelled can be retried")
    if task.state not in UNFINISHED and tasks.count_unfinished(write.db) >= MOST_UNFINISHED:
        raise _too_many()
    for needed in tasks.prerequisites(write.db, task):
        if needed.state in GIVEN_UP:
            raise Refusal("wrong-state", f"{task.id} needs {needed.id}, which is {needed.state}: retry that one")
    fresh = {"result": None, "forgiven": len(tasks.attempts(write.db, task)), "listed": _is_a_list(write, caller)}
    _count_nudge(write, caller)
    return moves.reconsider(write, moves.move(write, task, Event.RETRIED, caller.id, **fresh))


def reassign(write: Write, caller: Caller, typed: str, to: str) -> Task:
    """Its holder is told to stop, and one that was given up is retried. It keeps its id, notes and dependents."""
    task = _own(write, caller, typed, "reassign")
    if task.state is State.DONE:
        raise Refusal("wrong-state", f"{task.id} is done: add a new task instead", id=task.id)
    attempts = tasks.attempts(write.db, task)
    task = tasks.update(write.db, task, target=to, forgiven=len(attempts))
    write.record("reassigned", caller.id, task=task.id, to=to)
    if task.state is State.TAKEN:
        _count_nudge(write, caller)
        moves.end_attempt(write, attempts[-1], REASSIGNED, caller.id)
    elif task.state in GIVEN_UP and task.cause is not Why.PREREQUISITE:
        retry(write, caller, task.id)
    write.alert(Route(name=to))  # for whoever waits to take one
    if not write.roster.scope(caller.name).holds(task.asker):
        moves.tell_asker(write, task, "was reassigned", f"The operator gave it to {token(to)}.")
    return task


def receive(write: Write, caller: Caller, results: Sequence[Letter]) -> None:
    """Results that a wait gave need not come again as mail, unless Esc or a crash may have kept them from a model."""
    own = [letter for letter in results if write.roster.route(letter.address).leads_to(caller)]
    chair = caller.chair and peers.reread(write.db, caller.chair)
    if chair is None or not chair.turn.hooked:  # no turn's end will be seen
        for letter in own:
            ack.mark_acked(write, caller.id, letter)
    elif chair.turn.busy:  # else the wait ran in the background, and the letter must still wake the session
        inbox.mark(write, caller, Shown(whole=tuple(own)), "task wait", DeliveryEvent.TOLD)
        answers.take(write, chair, own)


def _too_many() -> Refusal:
    return Refusal("too-many-tasks", f"an office keeps {MOST_UNFINISHED:,} unfinished tasks: cancel some first")


def _refuse_other_work(write: Write, known: Task, order: Order) -> None:
    """To answer with the first task would drop the second unseen."""
    if (known.target.lower(), tasks.body(write.db, known)) != (order.to.lower(), order.body):
        words = f"{token(order.key or '')} is the key of a task with another body or taker: give this one its own"
        raise Refusal("key-taken", words, id=order.key)


def _prerequisite(write: Write, caller: Caller, named: str | int, earlier: list[Task]) -> Task:
    """It must exist already, so there is never a cycle."""
    if isinstance(named, str):
        return reports.find(write.roster, caller, named)
    if not 1 <= named <= len(earlier):
        raise BadInput(f"task {len(earlier) + 1} cannot come after {named}: count the earlier ones from 1")
    return earlier[named - 1]


def _add(write: Write, caller: Caller, order: Order, after: list[Task]) -> Task:
    if caller.chair and caller.chair.turn.since not in _adding_turns(write, caller):
        _count_nudge(write, caller)
    while tasks.starting(write.db, task_id := TASK_PREFIX + os.urandom(5).hex()):
        pass
    task = Task(
        id=task_id,
        asker=caller.id,
        target=order.to,
        subject=order.subject,
        priority=order.priority or "normal",
        created_at=write.now,
        changed_at=write.now,
        due_at=write.now + int(order.delay_seconds * 1000) if order.delay_seconds else None,
        turn=caller.chair.turn.since if caller.chair else None,
        listed=_is_a_list(write, caller),
    )
    task = tasks.add(write.db, task, order.body, order.key, after)
    write.record("task", caller.id, task=task.id, state=task.state)
    return moves.reconsider(write, task)


def _is_a_list(write: Write, caller: Caller) -> bool:
    """A list is written in a few turns, however long it is. A loop needs a new turn for each new task."""
    if caller.chair is None:
        return True
    rules = write.roster.rules
    is_tired = peers.reread(write.db, caller.chair).turn.nudges >= rules.brake_nudges
    return not is_tired and len(_adding_turns(write, caller)) < rules.brake_rings


def _adding_turns(write: Write, caller: Caller) -> list[int]:
    return tasks.adding_turns(write.db, caller.id, write.now - write.roster.rules.brake_window)


def _count_nudge(write: Write, caller: Caller) -> None:
    """The brake does not count the rings of a list. It counts this instead, and so stops a slow loop too."""
    if caller.chair:
        chair = peers.reread(write.db, caller.chair)
        peers.update(write.db, chair, turn=chair.turn.replace(nudges=chair.turn.nudges + 1))


def _own(write: Write, caller: Caller, typed: str, verb: str) -> Task:
    task, settings = reports.find(write.roster, caller, typed), write.roster.settings
    if not (write.roster.scope(caller.name).holds(task.asker) or settings.is_operator(caller.name)):
        raise Refusal("not-its-asker", f"only its asker and {settings.the_operator} may {verb} {task.id}", id=task.id)
    return task


def _refuse_unless(task: Task, event: Event, words: str) -> None:
    if (task.state, event) not in NEXT:
        raise Refusal("wrong-state", f"{task.id} is {task.state}: {words}", id=task.id)
