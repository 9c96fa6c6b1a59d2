"""The page's Team and Tasks. The text is for a person, so hidden characters are spelt out."""

import os
from collections.abc import Callable

from ...model.address import short
from ...model.letter import Letter
from ...model.peer import Chair
from ...model.record import Json
from ...model.task import ENDINGS, GIVEN_UP, UNFINISHED, Report, Task
from ...model.team import Teammate
from ..tasks import why
from ..text import iso, one_line, visible
from . import door

CONFLICTS_NAMED, NOTES_SHOWN = 10, 50


def teammate(teammate: Teammate) -> Json:
    colleague, deed = teammate.colleague, teammate.last_deed
    peer, dialog = colleague.peer, colleague.reach.blocked
    turn_since = peer.turn.since if isinstance(peer, Chair) and peer.turn.hooked else None
    return {
        **door.colleague(colleague),
        "office": colleague.office,
        "repository": one_line(_checkout(peer.repository)) or None,
        "folder": one_line(peer.folder) or None,
        "since": iso(dialog.since if dialog else turn_since),
        "started": iso(peer.registered_at) if peer.is_chair else None,
        "as_of": iso(peer.last_seen or None) if colleague.office else None,
        "tasks": list(map(_named, teammate.tasks)),
        "last_deed": deed and {"verb": deed.verb, "what": door.gist(deed.what), "at": iso(deed.at)},
        "conflict_count": len(colleague.conflicts),
        "conflicts": [
            {"path": one_line(each.path), "who": each.who, "lines": each.lines, "at": iso(each.at)}
            for each in colleague.conflicts[:CONFLICTS_NAMED]
        ],
    }


def task_card(report: Report) -> Json:
    task = report.task
    return {
        **_named(task),
        "order": task.seq,
        "gist": door.gist(report.body),
        "to": one_line(short(task.target)),
        "asker": one_line(short(task.asker)),
        "owner": report.owner and one_line(short(report.owner)),
        "priority": task.priority,
        "created_at": iso(task.created_at),
        "changed_at": iso(task.changed_at),
        "due_at": iso(task.due_at),
        "why": why(report),
        "after": [_named(needed) for needed, _ in report.after],
        "note_count": len(report.notes),
        "last_note": door.gist(report.notes[-1].body) if report.notes else None,
        "result": report.result and door.gist(report.result.body),
        "may_cancel": task.state in UNFINISHED,
        "may_retry": task.state in GIVEN_UP,
    }


def whole_task(report: Report, draw: Callable[[str], object]) -> Json:
    def said(letter: Letter) -> Json:
        return {**door.headline(letter), "body": draw(visible(letter.body))}

    attempts = [
        {
            "seq": each.letter,
            "holder": one_line(short(each.holder)),
            "at": iso(each.started_at),
            "ending": ENDINGS.get(each.ending or ""),
        }
        for each in report.attempts
    ]
    return {
        **task_card(report),
        "body": draw(visible(report.body)),
        "attempts": attempts,
        "notes": list(map(said, report.notes[-NOTES_SHOWN:])),
        "outcome": report.result and said(report.result),
    }


def _named(task: Task) -> Json:
    return {"id": task.id, "state": task.state, "subject": one_line(task.subject) or None}


def _checkout(repository: str | None) -> str | None:
    return os.path.dirname(repository) if repository and repository.endswith("/.git") else repository
