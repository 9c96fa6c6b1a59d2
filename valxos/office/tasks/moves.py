"""Every change of a task's state, with all that follows from it: for its holder, its asker and its dependents."""

from ...model.address import POST_OFFICE, short, split_office
from ...model.letter import Letter, new_id
from ...model.quoting import token
from ...model.routing import Route
from ...model.task import (
    CANCELLED,
    DIED,
    ENDINGS,
    GIVEN_UP,
    LOSSES,
    MOST_ATTEMPTS,
    MOST_LOSSES,
    NEXT,
    WHY,
    Attempt,
    Event,
    State,
    Task,
    Why,
)
from ...store import letters, task_marks, tasks
from ..mail import ack, send, status
from ..office import Write


def move(write: Write, task: Task, event: Event, actor: str = POST_OFFICE, **changes: object) -> Task:
    """Then its dependents are looked at again, and theirs."""
    task = _step(write, task, event, actor, **changes)
    changed = [task] if event not in (Event.READY, Event.HANDED, Event.RETURNED) else []
    while changed:
        needed = changed.pop()
        for dependent in tasks.dependents(write.db, needed):
            if reconsider(write, dependent, tell=dependent.asker != needed.asker).state is not dependent.state:
                changed.append(dependent)
    return task


def reconsider(write: Write, task: Task, *, tell: bool = False) -> Task:
    """Bring a task that has yet to start into line with its prerequisites and its time."""
    if task.state is not State.WAITING and task.cause is not Why.PREREQUISITE:
        return task
    needed = [each.state for each in tasks.prerequisites(write.db, task)]
    if any(state in GIVEN_UP for state in needed):
        if task.state is State.WAITING:
            task = _step(write, task, Event.STUCK, cause=Why.PREREQUISITE)
            if tell:
                _tell_stuck(write, task)
        return task
    if task.state is State.STUCK:
        task = _step(write, task, Event.RETRIED)
    if task.due_at is not None and task.due_at <= write.now:
        task = tasks.update(write.db, task, due_at=None)
    is_ready = task.due_at is None and all(state is State.DONE for state in needed)
    return _step(write, task, Event.READY) if is_ready else task


def end_attempt(
    write: Write, attempt: Attempt, ending: str, actor: str = POST_OFFICE, result: int | None = None
) -> None:
    """The one way in which a task leaves its holder."""
    tasks.update_attempt(write.db, attempt, ended_at=write.now, ending=ending)
    if attempt.task is None:
        return
    task = tasks.by_seq(write.db, attempt.task)
    if ending in ("done", "failed"):
        move(write, task, Event[ending.upper()], actor, result=result)
        return
    if ending != "released":
        _take_back(write, task, attempt, ending)
    news = f"{token(short(attempt.holder))} no longer has it: {ENDINGS[ending]}."
    if ending == CANCELLED:
        move(write, task, Event.CANCELLED, actor)
    elif cause := _why_give_up(write, task, ending):
        _tell_stuck(write, move(write, task, Event.STUCK, actor, cause=cause), f" {news}")
    else:
        move(write, task, Event.RETURNED, actor)
        if ending in LOSSES:
            tell_asker(write, task, "goes on", f"{news} It goes to the next who can take it, with the notes so far.")


def tell_asker(write: Write, task: Task, heading: str, words: str, priority: str = "low") -> None:
    notice = Letter(
        id=new_id(),
        sender=POST_OFFICE,
        recipient=task.asker,
        address=task.asker,
        thread=task.id,
        subject=f"{task.id} {heading}",
        body=f"{task.id} {heading}. {words}",
        priority=priority,
        type="status",
        source=POST_OFFICE,
        created_at=write.now,
    )
    send.store_letter(write, notice)


def _step(write: Write, task: Task, event: Event, actor: str = POST_OFFICE, **changes: object) -> Task:
    changes = {"state": NEXT[task.state, event], "changed_at": write.now, "cause": None, **changes}
    task = tasks.update(write.db, task, **changes)
    write.record("task", actor, task=task.id, state=task.state)
    if task.state is State.OPEN:
        write.alert(Route(name=task.target))  # for whoever waits to take one
    elif task.is_settled:
        write.alert(write.roster.route(task.asker))
    return task


def _why_give_up(write: Write, task: Task, ending: str) -> Why | None:
    endings = [attempt.ending for attempt in tasks.attempts(write.db, task)[task.forgiven :]]
    if sum(each in LOSSES for each in endings) >= MOST_LOSSES:
        return Why.LOST_HOLDERS
    if ending == "released" and not task.pool:
        return Why.RELEASED
    return Why.TOO_MANY_ATTEMPTS if len(endings) >= MOST_ATTEMPTS else None


def _tell_stuck(write: Write, task: Task, news: str = "") -> None:
    assert task.cause
    tell_asker(write, task, "is stuck", f"The cause: {WHY[task.cause]}.{news} Retry it or cancel it.", "normal")


def _take_back(write: Write, task: Task, attempt: Attempt, ending: str) -> None:
    """A holder that may have begun is told to stop. Of one in a linked office, our news may be old."""
    (handout,) = letters.by_seqs(write.db, [attempt.letter])
    status.mark_withdrawn(write, POST_OFFICE, handout)
    has_begun = handout.stage in ("delivered", "acked")
    is_far = bool(split_office(attempt.holder)[0])
    if not is_far:  # the task carries the work on, and the next bearer of the name must not find this
        ack.mark_acked(write, POST_OFFICE, handout)
    if ending != DIED and (has_begun or is_far):
        recall = Letter(
            id=new_id(),
            sender=task.asker,
            recipient=attempt.holder,
            address=attempt.holder,
            thread=task.id,
            reply_to=handout.id,
            subject=f"Stop work on {task.id}",
            body=f"Stop work on {task.id}. It is no longer yours: {ENDINGS[ending]}.",
            priority="high" if has_begun else "low",
            type="status",
            created_at=write.now,
        )
        task_marks.add(write.db, send.store_letter(write, recall), CANCELLED)
