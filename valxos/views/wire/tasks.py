"""Tasks as JSON."""

from ...model.letter import Letter
from ...model.record import Json
from ...model.task import Attempt, Report, Waited, remedy
from ..tasks import why
from ..text import iso


def line(report: Report) -> Json:
    task = report.task
    return {
        "task_id": task.id,
        "state": task.state,
        "to": task.target,
        "asker": task.asker,
        "owner": report.owner,
        "subject": task.subject,
        "priority": task.priority,
        "created_at": iso(task.created_at),
        "changed_at": iso(task.changed_at),
        "due_at": iso(task.due_at),
        "why": report.why and {"reason": report.why, "message": why(report)},
        **({"replayed": True} if report.replayed else {}),
    }


def whole(report: Report) -> Json:
    return {
        **line(report),
        "body": report.body,
        "letter_id": report.handout,
        "after": [{"task_id": task.id, "state": task.state, "result": said(result)} for task, result in report.after],
        "attempts": list(map(_attempt, report.attempts)),
        "notes": list(map(said, report.notes)),
        "result": said(report.result),
    }


def in_need(report: Report) -> Json:
    return {**line(report), "remedy": remedy(report)}


def waited(found: Waited) -> Json:
    return {"reason": found.reason, "tasks": list(map(whole, found.reports))}


def _attempt(attempt: Attempt) -> Json:
    times = {"started_at": iso(attempt.started_at), "ended_at": iso(attempt.ended_at)}
    return {"holder": attempt.holder, **times, "ending": attempt.ending}


def said(letter: Letter | None) -> Json | None:
    if letter is None:
        return None
    return {"msg_id": letter.id, "from": letter.sender, "at": iso(letter.created_at), "body": letter.body}
