"""Giving a task to one holder, as an ordinary letter from its asker."""

from ...model.address import POST_OFFICE, short
from ...model.delivery import Event as DeliveryEvent
from ...model.letter import BODY_BYTES, Letter
from ...model.peer import Caller
from ...model.task import CANCELLED, ENDINGS, HANDOUT, LEASE_SECONDS, Attempt, Event, Task
from ...model.turn import Shown
from ...store import letters, task_marks, tasks
from ..mail import ack, inbox, send, status
from ..office import Write
from . import moves, reports
from .members import Member

_LONGEST_QUOTE, _MOST_NOTES = 8_000, 20


def hand(write: Write, task: Task, member: Member, lease: int | None = None) -> Letter:
    earlier = tasks.attempts(write.db, task)
    if earlier and member.chair:
        _void_recalls(write, task, member)
    number = len(earlier) + 1
    while letters.by_id(write.db, f"{task.id}.{number}"):  # a sender may choose any id
        number += 1
    letter = Letter(
        id=f"{task.id}.{number}",
        sender=task.asker,
        recipient=member.id if task.pool else task.target,
        address=member.id,
        thread=task.id,
        subject=task.subject,
        body=_text(write, task, earlier),
        priority="normal" if task.priority == "low" else task.priority,  # its turn has come, so it must wake
        type="task",
        created_at=write.now,
    )
    letter = send.store_letter(write, letter)
    task_marks.add(write.db, letter, HANDOUT, task.listed)
    attempt = Attempt(letter=letter.seq, task=task.seq, holder=member.id, started_at=write.now, lease=lease)
    tasks.add_attempt(write.db, attempt.replace(number=len(earlier) + 1, chair=member.chair and member.chair.key))
    moves.move(write, task, Event.HANDED, member.id)
    return letter


def take(write: Write, caller: Caller, target: str, lease_seconds: float | None) -> Task | None:
    """Nothing shows whether a script still lives, so it gets a lease. A session gets one only if it asks."""
    task = tasks.next_open(write.db, target)
    if task is None:
        return None
    seconds = lease_seconds or (None if caller.chair else LEASE_SECONDS)
    lease = None if seconds is None else max(1, int(seconds * 1000))
    letter = hand(write, task, Member(id=caller.id, chair=caller.chair), lease)
    inbox.mark(write, caller, Shown(whole=(letter,)), "take", DeliveryEvent.TOLD)
    ack.mark_acked(write, caller.id, letter)
    return tasks.by_seq(write.db, task.seq)


def _void_recalls(write: Write, task: Task, member: Member) -> None:
    """A session that gets a task back must not read, beside it, that it is to stop. Scripts may share a name."""
    for reply in tasks.replies(write.db, task):
        if reply.address == member.id and task_marks.role(write.db, reply) == CANCELLED:
            status.mark_withdrawn(write, POST_OFFICE, reply)


def _text(write: Write, task: Task, earlier: list[Attempt]) -> str:
    """The task's own words, then what its holder needs from those who came before."""
    parts = [
        _quoted(f"Result of {needed.id}, from {short(result.sender)}", result.body, needed)
        for needed, result in reports.prerequisites(write.roster, task)
        if result
    ]
    parts += [f"{short(each.holder)} had this task before: {ENDINGS[each.ending or '']}." for each in earlier[-5:]]
    notes = reports.notes(write.roster, task) if earlier else ()
    parts += [_quoted(f"Note from {short(note.sender)}", note.body, task) for note in notes[-_MOST_NOTES:]]
    text = "\n\n".join([tasks.body(write.db, task), *parts])
    return text.encode()[:BODY_BYTES].decode(errors="ignore")  # the task's own words always fit


def _quoted(heading: str, text: str, source: Task) -> str:
    rest = f"\n(It is cut here: `task show {source.id}` has all of it.)" if len(text) > _LONGEST_QUOTE else ""
    return "\n| ".join([f"{heading}:", *text[:_LONGEST_QUOTE].splitlines()]) + rest
