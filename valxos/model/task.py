"""A task: a thread with an owner. The table `NEXT` is the whole state machine."""

from enum import Enum, StrEnum, auto

from .address import POOL, SESSION, TABLE, checked_address, checked_name
from .errors import BadInput
from .letter import Draft, Letter, checked
from .record import Record

HANDOUT = "handout"  # the role of the letter that gives a task to its holder
PATIENCE = 120_000  # for a pool's member to be shown its task, and for a holder that sits idle
SILENCE = 3_600_000  # for a holder with no lease, of whom nothing can tell whether it lives
LEASE_SECONDS = 600
MOST_LOSSES, MOST_ATTEMPTS = 3, 20
MOST_AT_ONCE, MOST_UNFINISHED = 100, 20_000
MOST_HELD = 20  # of the tasks given to one name; the rest stay open until these end


class State(StrEnum):
    WAITING = "waiting"  # for other tasks, or for its time
    OPEN = "open"
    TAKEN = "taken"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"
    STUCK = "stuck"


class Event(Enum):
    READY = auto()
    HANDED = auto()
    DONE = auto()
    FAILED = auto()
    RETURNED = auto()  # its holder was lost or passed over, or released it
    STUCK = auto()
    CANCELLED = auto()
    RETRIED = auto()


UNFINISHED = (State.WAITING, State.OPEN, State.TAKEN, State.STUCK)
GIVEN_UP = (State.FAILED, State.CANCELLED, State.STUCK)  # only a retry can bring these to a result

# A pair that is not listed cannot happen.
NEXT = {
    (State.WAITING, Event.READY): State.OPEN,
    (State.WAITING, Event.STUCK): State.STUCK,
    (State.OPEN, Event.HANDED): State.TAKEN,
    (State.TAKEN, Event.DONE): State.DONE,
    (State.TAKEN, Event.FAILED): State.FAILED,
    (State.TAKEN, Event.RETURNED): State.OPEN,
    (State.TAKEN, Event.STUCK): State.STUCK,
    **{(state, Event.CANCELLED): State.CANCELLED for state in UNFINISHED},
    **{(state, Event.RETRIED): State.WAITING for state in GIVEN_UP},
}

# How an attempt can end, besides the outcomes.
DIED, LAPSED, PASSED_OVER, CANCELLED = "died", "lapsed", "passed-over", "cancelled"
REASSIGNED = "reassigned"
LOSSES = (DIED, LAPSED)
ENDINGS = {
    DIED: "the session ended",
    LAPSED: "the lease ran out",
    PASSED_OVER: "the task was not read in time",
    CANCELLED: "the task was cancelled",
    REASSIGNED: "the task was given to another",
    "released": "the task was released",
    "failed": "the task was reported as failed",
    "done": "the task was reported as done",
}


class Why(StrEnum):
    """Why a task is not being worked on."""

    LOST_HOLDERS = "lost-holders"
    TOO_MANY_ATTEMPTS = "too-many-attempts"
    RELEASED = "released"
    PREREQUISITE = "prerequisite-failed"
    NOBODY = "nobody"
    TABLE = "is-a-table"
    AMBIGUOUS = "ambiguous"
    NO_TAKER = "no-taker"
    QUEUED = "queued"
    AFTER = "prerequisites"
    NOT_YET = "not-yet"
    HOLDER_IDLE = "holder-idle"
    HOLDER_SILENT = "holder-silent"
    HOLDER_LOST = "holder-lost"
    HOLDER_ASLEEP = "holder-asleep"
    OFFICE_AWAY = "office-away"


# These words also go into letters, so they cannot stand with the views.
WHY = {
    Why.LOST_HOLDERS: f"it has lost {MOST_LOSSES} holders",
    Why.TOO_MANY_ATTEMPTS: f"it was handed out {MOST_ATTEMPTS} times",
    Why.RELEASED: "the one whom it was for has released it",
    Why.PREREQUISITE: "a task that it needs has failed, is stuck or was cancelled",
    Why.NOBODY: "nobody is there to take it",
    Why.TABLE: "nobody has that name, but a table does (any:NAME is for one of its members)",
    Why.AMBIGUOUS: "several sessions have that name, and none is designated (any:NAME is for whichever is free)",
    Why.NO_TAKER: "each member of its pool has released it, or cannot be woken",
    Why.QUEUED: "it waits for somebody to be free",
    Why.AFTER: "it waits for other tasks",
    Why.NOT_YET: "its time has not come",
    Why.HOLDER_IDLE: "its holder sits idle, and has given no outcome",
    Why.HOLDER_SILENT: "its holder has written no note for an hour, and nothing can tell whether it lives",
    Why.HOLDER_LOST: "its holder has ended, or has let its lease run out",
    Why.HOLDER_ASLEEP: "its holder cannot be woken, and will see it at its next turn",
    Why.OFFICE_AWAY: "its holder's office is away",
}


class Task(Record):
    """All of it but its body."""

    seq: int = 0
    id: str  # also the thread of its letters
    asker: str
    target: str  # an address, or `any:` and a pool's name in lower case
    subject: str | None = None
    priority: str = "normal"
    state: State = State.WAITING
    cause: Why | None = None  # of being stuck
    created_at: int
    changed_at: int
    due_at: int | None = None  # None once its time has come
    turn: int | None = None  # when the turn began in which a session added it
    listed: bool = True  # it is part of a list and not of a loop, so its letters pass the loop brake
    forgiven: int = 0  # the attempts before its last retry, which no longer count
    result: int | None = None  # the seq of the letter with its outcome

    @property
    def pool(self) -> str | None:
        return pool_of(self.target)

    @property
    def is_settled(self) -> bool:
        return self.state is State.DONE or self.state in GIVEN_UP


class Attempt(Record):
    """One holder's time with a task."""

    letter: int  # the seq of the letter that handed it over
    task: int | None  # None for a task that a linked office keeps
    number: int = 0
    holder: str
    chair: int | None = None  # its key, if the holder is a session of this office
    started_at: int
    lease: int | None = None
    asked: bool = False  # a stop was held to ask for the outcome
    reported_idle: bool = False
    ended_at: int | None = None
    ending: str | None = None


class Order(Record):
    """A task as it is asked for."""

    to: str
    body: str
    subject: str | None = None
    priority: str | None = None
    key: str | None = None
    after: tuple[str | int, ...] = ()  # ids; or places among those added with it, counted from 1
    delay_seconds: float | None = None


class Report(Record):
    """A task as it stands. A line of a list has only the first three."""

    task: Task
    owner: str | None = None
    why: Why | None = None
    body: str = ""
    handout: str | None = None  # the id of the latest letter that handed it over
    attempts: tuple[Attempt, ...] = ()
    notes: tuple[Letter, ...] = ()
    result: Letter | None = None
    after: tuple[tuple[Task, Letter | None], ...] = ()  # its prerequisites, with their results
    replayed: bool = False  # it was to be added, but its key was known already
    suggestions: tuple[str, ...] = ()  # if nobody is there to take it: the targets that may have been meant


class Waited(Record):
    reason: str  # "done", "not-done", "question" or "timeout"
    reports: tuple[Report, ...]


def pool_of(target: str) -> str | None:
    return target.removeprefix(POOL) if target.startswith(POOL) else None


def pool_target(name: str) -> str:
    return POOL + checked_name(name.strip().lower().removeprefix(POOL))


def remedy(report: Report) -> str:
    """For a person: why it needs them, and what to run."""
    task, run = report.task, "run `valxos-messenger task"
    if report.why is Why.PREREQUISITE:
        step = f"{run} show {task.id}` to see which, and retry that"
    elif report.why is Why.HOLDER_IDLE:
        step = f"look at that session, or {run} cancel {task.id}`"
    elif report.why is Why.HOLDER_SILENT:
        step = f"if it has ended, {run} cancel {task.id}`, then retry it"
    elif report.why is Why.HOLDER_LOST:
        step = f"{run} show {task.id}`, which passes it on"
    elif report.why is Why.TABLE:
        step = f"{run} cancel {task.id}`, and add it again"
    elif report.why is Why.AMBIGUOUS:
        step = "choose one with `valxos-chaise designate`"
    elif task.state is State.STUCK:
        step = f"{run} retry {task.id}`, or cancel it"
    else:
        step = f"start somebody who can take it, or {run} cancel {task.id}`"
    return f"{WHY[report.why]}: {step}." if report.why else ""


def checked_target(typed: str) -> str:
    to = typed.strip()
    if not to:
        raise BadInput("a task needs somebody to do it: give a name, or any:POOL", "no-recipient")
    if "," in to or to.lower().startswith(TABLE):
        raise BadInput("a task has one owner: give one name, or any:NAME for one member of a table")
    if to.lower().startswith(SESSION):
        raise BadInput("a session without our tools cannot give an outcome: send it a letter instead")
    return pool_target(to) if to.lower().startswith(POOL) else checked_address(to)


def checked_order(order: Order) -> Order:
    to = checked_target(order.to)
    check_count(len(order.after), "prerequisites")
    draft = checked(Draft(to=(to,), body=order.body, subject=order.subject, priority=order.priority, key=order.key))
    return order.replace(to=to, subject=draft.subject, priority=draft.priority, key=draft.key)


def check_count(count: int, what: str) -> None:
    if count > MOST_AT_ONCE:
        raise BadInput(f"{count} {what} are past the limit of {MOST_AT_ONCE}", "too-large")
