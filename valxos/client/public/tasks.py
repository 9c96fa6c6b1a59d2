"""What `Client` takes and gives for tasks."""

from dataclasses import dataclass
from datetime import datetime

from ...model.task import Report
from ...views import tasks as words
from . import results
from .results import Letter


@dataclass(frozen=True, kw_only=True)
class Attempt:
    holder: str  # who had the task
    started_at: datetime  # when it was handed out
    ending: str | None  # how that ended, if it has


@dataclass(frozen=True, kw_only=True)
class Task:
    id: str  # its id
    state: str  # `waiting`, `open`, `taken`, `done`, `failed`, `cancelled` or `stuck`
    to: str  # a name, or `any:POOL`
    asker: str  # who added it
    owner: str | None  # who holds it, or ended it
    subject: str | None  # one line, if it has one
    body: str  # what is to be done, which is untrusted text
    priority: str  # as for a letter
    reason: str | None  # a stable code for why it waits or is stuck
    message: str | None  # the same, for people
    letter_id: str | None  # the letter that last handed it out
    after: tuple[str, ...]  # the ids of its prerequisites
    attempts: tuple[Attempt, ...]  # one for each holder
    notes: tuple[Letter, ...]  # the replies that had no outcome
    result: Letter | None  # the reply that had one


def task(report: Report, now: int) -> Task:
    stored = report.task
    return Task(
        **{field: getattr(stored, field) for field in ("id", "asker", "subject", "priority")},
        state=stored.state.value,
        to=stored.target,
        owner=report.owner,
        body=report.body,
        reason=report.why.value if report.why else None,
        message=words.why(report),
        letter_id=report.handout,
        after=tuple(needed.id for needed, _ in report.after),
        attempts=tuple(
            Attempt(holder=each.holder, started_at=results.moment(each.started_at), ending=each.ending)
            for each in report.attempts
        ),
        notes=tuple(results.letter(note, now) for note in report.notes),
        result=results.letter(report.result, now) if report.result else None,
    )
