"""What `Client` takes and gives for tasks."""

from dataclasses import dataclass
from datetime import datetime

from ...model.task import Report
from ...views import tasks as words
from . import results
from .results import Letter


@dataclass(frozen=True, kw_only=True)
class Attempt:
    holder: str
    started_at: datetime
    ending: str | None


@dataclass(frozen=True, kw_only=True)
class Task:
    id: str
    state: str
    to: str
    asker: str
    owner: str | None
    subject: str | None
    body: str
    priority: str
    reason: str | None
    message: str | None
    letter_id: str | None
    after: tuple[str, ...]
    attempts: tuple[Attempt, ...]
    notes: tuple[Letter, ...]
    result: Letter | None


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
