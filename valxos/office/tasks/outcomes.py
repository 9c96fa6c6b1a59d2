"""Replies to a task. One with an outcome ends its holder's attempt, and any other is a note."""

from ...model.address import box_of, parse, short
from ...model.errors import BadInput, Refusal
from ...model.letter import OUTCOMES, Draft, Letter
from ...model.peer import Caller
from ...model.quoting import token
from ...model.reports import Posting
from ...model.task import CANCELLED, ENDINGS, HANDOUT, Attempt
from ...store import letters, task_marks, tasks
from ..mail import ack, send
from ..office import Write
from . import members, moves, reports, rounds


def post(write: Write, caller: Caller, draft: Draft) -> tuple[Posting, Refusal | None]:
    """The refusal is to be raised after the commit, which keeps what a former holder wrote."""
    rounds.advance(write)  # a lease that has run out must not depend on who looks first
    attempt = _attempt(write, caller, draft)
    if attempt is None:
        return send.post(write, caller, draft), None
    (handout,) = letters.by_seqs(write.db, [attempt.letter])
    draft = draft.replace(reply_to=handout.id)
    outcome = draft.outcome
    if outcome is None:
        return send.post(write, caller, draft), None
    if not members.is_holder(write.roster, attempt, caller):
        raise Refusal(
            "not-its-holder",
            f"{token(handout.thread)} was given to {token(short(attempt.holder))}, not to {token(short(caller.id))}",
        )
    if any(box_of(to) != box_of(handout.sender) for to in draft.to):
        raise BadInput("an outcome goes to the task's asker alone: leave out the recipient")
    draft = draft.replace(to=(), thread=None)
    if attempt.ending:
        return _too_late(write, caller, draft, attempt, handout)
    if outcome == "released":  # the task goes on, so this need not wake its asker
        draft = draft.replace(priority=draft.priority or "low")
    posting = send.post(
        write, caller, draft.replace(subject=draft.subject or f"{token(handout.thread)} {draft.outcome}")
    )
    letter = posting.letters[0].letter
    if posting.replayed:
        raise _key_taken()
    _conclude(write, attempt, handout, letter, outcome)
    if letter.address == caller.id:  # a reminder: nobody need be told what they did themselves
        ack.mark_acked(write, caller.id, letter)
    rounds.advance(write)
    return posting.replace(outcome=outcome), None


def arrive(write: Write, letter: Letter, role: str, listed: bool) -> None:
    """A letter of a task has come across a link: for this office, or on its way through."""
    task_marks.add(write.db, letter, role, listed)
    route = write.roster.route(letter.address)
    if route.destination != "local":
        return
    if role == HANDOUT and letter.is_handout:
        attempt = Attempt(letter=letter.seq, task=None, holder=letter.address, started_at=write.now)
        tasks.add_attempt(write.db, attempt.replace(chair=route.chair and route.chair.key))
        return
    answered = tasks.attempt_by_letter(write.db, letter.reply_to or "")
    if answered is None or answered.ending:
        return
    (handout,) = letters.by_seqs(write.db, [answered.letter])
    if role == CANCELLED and answered.task is None and letter.sender == handout.sender:
        moves.end_attempt(write, answered, CANCELLED)
    elif role in OUTCOMES and answered.task and _is_from(letter, answered.holder):
        _conclude(write, answered, handout, letter, role)
        rounds.advance(write)


def _attempt(write: Write, caller: Caller, draft: Draft) -> Attempt | None:
    """The one that the reply names; or, by the id of its task, the caller's last, or else anybody's."""
    typed = (draft.reply_to or "").strip()
    if named := tasks.attempt_by_letter(write.db, typed):
        return named
    task = None if letters.by_id(write.db, typed) else reports.lookup(write.roster, caller, typed)
    every = tasks.attempts(write.db, task) if task else tasks.far_attempts(write.db, typed)
    own = [each for each in every if members.is_holder(write.roster, each, caller)]
    if every:
        return (own or every)[-1]
    if task:
        raise Refusal("not-its-holder", f"{task.id} is {task.state}, and has had no holder yet")
    if draft.outcome:
        raise Refusal("unknown-task", f"{token(typed)} is no task, so it takes no outcome: reply without one", id=typed)
    return None


def _conclude(write: Write, attempt: Attempt, handout: Letter, letter: Letter, outcome: str) -> None:
    task_marks.add(write.db, letter, outcome, task_marks.is_listed(write.db, handout))
    moves.end_attempt(write, attempt, outcome, letter.sender, letter.seq)


def _too_late(
    write: Write, caller: Caller, draft: Draft, attempt: Attempt, handout: Letter
) -> tuple[Posting, Refusal | None]:
    """To repeat an outcome is harmless: its sender may never have heard that it was stored."""
    keyed = [each.seq for each in letters.by_key(write.db, draft.key, caller.id)] if draft.key else []
    for earlier in letters.replies_from(write.db, handout, caller.id):
        role = task_marks.role(write.db, earlier)
        if (earlier.body == draft.body and role == draft.outcome) or (role in OUTCOMES and earlier.seq in keyed):
            return send.post(write, caller, draft.replace(key=earlier.id)), None
    note = send.post(write, caller, draft.replace(priority="low", subject=f"A late word on {token(handout.thread)}"))
    if note.dropped.keys() & {"body", "reply_to"}:
        raise _key_taken()
    words = f"{token(handout.thread)} is no longer yours: {ENDINGS[attempt.ending or '']}. Your text is kept as a note"
    if anew := _held_anew(write, caller, attempt):
        words = f"{handout.id} has ended, and its task is yours anew: give the outcome in reply to {anew.id}"
    return note, Refusal("former-holder", words, id=handout.thread, note=note.id)


def _held_anew(write: Write, caller: Caller, attempt: Attempt) -> Letter | None:
    """The handout by which a session holds the same task again. Another script may hold it under the same name."""
    for each in tasks.under_way(write.db) if caller.chair and attempt.task else ():
        if each.task == attempt.task and each.chair and members.is_holder(write.roster, each, caller):
            return letters.by_seqs(write.db, [each.letter])[0]
    return None


def _key_taken() -> Refusal:
    return Refusal("key-taken", "its key is that of another letter: give this one its own")


def _is_from(letter: Letter, holder: str) -> bool:
    return letter.sender == holder if parse(holder).handle else box_of(letter.sender) == box_of(holder)
