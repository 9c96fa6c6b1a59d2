"""Finding a task, and saying how it stands. Whoever can open the office may look at any."""

from collections.abc import Sequence

from ...host import bell
from ...model.address import POOL
from ...model.errors import BadInput, Refusal
from ...model.letter import ID_LIMIT, TASK_PREFIX, Letter, checked_line
from ...model.peer import Caller
from ...model.quoting import token
from ...model.task import CANCELLED, UNFINISHED, Attempt, Report, State, Task, Why, pool_of
from ...store import letters, peers, pending, tables, task_marks, tasks
from ..mail.lookup import SHORTEST_PREFIX
from ..roster import Roster
from ..routes import blockers
from . import members

MOST_IN_NEED = 100
_NO_WORK = (Why.HOLDER_IDLE, Why.HOLDER_SILENT, Why.HOLDER_LOST)


def lookup(roster: Roster, caller: Caller, typed: str) -> Task | None:
    """By the caller's own key for it, its id or the start of that, or the id of a letter that handed it out."""
    typed = checked_line("task id", typed, ID_LIMIT) or ""
    if not typed:
        raise BadInput("the task id is empty", "no-id")
    if found := tasks.by_key(roster.db, typed, caller.id):
        return found
    digits = typed.removeprefix(TASK_PREFIX).partition(".")[0]
    matches = tasks.starting(roster.db, TASK_PREFIX + digits) if len(digits) >= SHORTEST_PREFIX else []
    if len(matches) > 1:
        raise Refusal("ambiguous-id", f"several tasks start with {token(typed)}: give more of it", id=typed)
    return matches[0] if matches else None


def find(roster: Roster, caller: Caller, typed: str) -> Task:
    if task := lookup(roster, caller, typed):
        return task
    raise Refusal(
        "unknown-task", f"this office keeps no task {token(typed)}: `task list` shows those that it does", id=typed
    )


def whole(roster: Roster, task: Task) -> Report:
    attempts = tasks.attempts(roster.db, task)
    return line(roster, task).replace(
        body=tasks.body(roster.db, task),
        handout=_letter(roster, attempts[-1].letter).id if attempts else None,
        attempts=tuple(attempts),
        notes=notes(roster, task),
        result=result(roster, task),
        after=prerequisites(roster, task),
    )


def line(roster: Roster, task: Task) -> Report:
    has_owner = task.state in (State.TAKEN, State.DONE, State.FAILED)
    attempt = tasks.attempts(roster.db, task)[-1] if has_owner else None
    return Report(task=task, owner=attempt.holder if attempt else None, why=_why(roster, task, attempt))


def with_suggestions(roster: Roster, found: Sequence[Report]) -> list[Report]:
    """For their asker, who may have mistyped a name or a pool."""
    near = {target: _near(roster, target) for target in {each.task.target for each in found if each.why is Why.NOBODY}}
    return [each.replace(suggestions=near[each.task.target]) if each.why is Why.NOBODY else each for each in found]


def latest(roster: Roster, states: Sequence[State], party: str | None, limit: int) -> list[Task]:
    """Those that are unfinished first, and the newest first."""
    found = tasks.latest(roster.db, [each for each in states if each in UNFINISHED], party, limit)
    found += tasks.latest(roster.db, [each for each in states if each not in UNFINISHED], party, limit - len(found))
    return found


def in_need(roster: Roster) -> list[Report]:
    """The stuck, those whose holder does no work, and the first of each queue that nobody serves.

    The doctor only reads, and with no courier no round has run. So a lost holder must be seen here too.
    """
    db = roster.db
    unworked = [
        tasks.by_seq(db, attempt.task)
        for attempt in tasks.under_way(db)
        if attempt.task and _why_taken(roster, attempt) in _NO_WORK
    ]
    heads = filter(None, (tasks.next_open(db, target) for target in tasks.open_targets(db)))
    found = (line(roster, task) for task in (*tasks.latest(db, [State.STUCK], None, MOST_IN_NEED), *unworked, *heads))
    return [each for each in found if each.why not in (None, Why.QUEUED)][:MOST_IN_NEED]


def has_question(roster: Roster, caller: Caller) -> bool:
    """Whether somebody waits for this session's answer to a letter that it has yet to see."""
    addresses = roster.mailbox(caller).own if caller.chair else {}
    asked = (each for at in addresses for each in pending.awaited(roster.db, at, caller.chair, roster.now))
    return any(delivery.told_at is None and letter.lapsed_at(roster.now) is None for letter, delivery in asked)


def notes(roster: Roster, task: Task) -> tuple[Letter, ...]:
    written = (each for each in tasks.replies(roster.db, task) if each.seq != task.result and not each.withdrawn_at)
    return tuple(each for each in written if task_marks.role(roster.db, each) != CANCELLED)


def result(roster: Roster, task: Task) -> Letter | None:
    return _letter(roster, task.result) if task.result else None


def prerequisites(roster: Roster, task: Task) -> tuple[tuple[Task, Letter | None], ...]:
    return tuple((needed, result(roster, needed)) for needed in tasks.prerequisites(roster.db, task))


def _near(roster: Roster, target: str) -> tuple[str, ...]:
    from difflib import get_close_matches

    pool = pool_of(target)
    names = {peer.lineage.lower() for peer in peers.in_service(roster.db) if peer.is_chair or not pool}
    if pool:
        names.update(table.name for table in tables.every(roster.db))
    typed = pool or target.lower()
    close = [] if typed in names else get_close_matches(typed, names, n=3, cutoff=0.66)
    return tuple(POOL + name if pool else name for name in close)


def _letter(roster: Roster, seq: int) -> Letter:
    return letters.by_seqs(roster.db, [seq])[0]


def _why(roster: Roster, task: Task, attempt: Attempt | None) -> Why | None:
    if task.state is State.WAITING:
        return Why.NOT_YET if task.due_at else Why.AFTER
    if task.state is State.OPEN:
        return _why_open(roster, task)
    if task.state is State.TAKEN and attempt:
        return _why_taken(roster, attempt)
    return task.cause


def _why_taken(roster: Roster, attempt: Attempt) -> Why | None:
    state = members.state_of(roster, attempt)
    was_read, _, noted_at = tasks.facts(roster.db, attempt)
    if state == "dead" or members.has_lapsed(roster, attempt, noted_at):
        return Why.HOLDER_LOST
    if state == "unknown" and was_read and members.is_silent(roster, attempt, noted_at):
        return Why.HOLDER_SILENT
    if state == "away":
        return Why.OFFICE_AWAY
    if state != "idle":
        return None
    if attempt.reported_idle:
        return Why.HOLDER_IDLE
    chair = members.chair_of(roster, attempt)
    return Why.HOLDER_ASLEEP if chair and not was_read and blockers.reach(roster, chair).obstacle else None


def _why_open(roster: Roster, task: Task) -> Why:
    if not task.pool and roster.route(task.target).kind == "ambiguous":
        return Why.AMBIGUOUS
    if not task.pool and members.named(roster, task.target):
        return Why.QUEUED
    if not task.pool:
        return Why.TABLE if tables.by_name(roster.db, task.target.lower()) else Why.NOBODY
    if roster.bells.is_listening(bell.WAITER, bell.name_topic(task.target)):
        return Why.QUEUED
    if tasks.has_lately_given(roster.db, task.target, roster.now - roster.rules.remind_after):
        return Why.QUEUED  # a script serves this pool
    released = {each.holder for each in tasks.attempts(roster.db, task)[task.forgiven :] if each.ending == "released"}
    others = [each for each in members.of_pool(roster, task.pool) if each.id != task.asker]
    if not others:
        return Why.NOBODY
    could = any(each.id not in released and members.can_be_woken(roster, each) for each in others)
    return Why.QUEUED if could else Why.NO_TAKER
