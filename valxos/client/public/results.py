"""What `Client` gives. These are copies of the office's own records, which are thus free to change."""

from dataclasses import dataclass
from datetime import UTC, datetime

from ...model import letter as stored
from ...model.peer import Chair
from ...model.reports import Colleague, LetterStatus, Outcome, Posting
from ...views import reasons


@dataclass(frozen=True, kw_only=True)
class Letter:
    id: str
    seq: int
    sender: str
    to: str
    subject: str | None
    body: str
    thread: str
    reply_to: str | None
    priority: str
    type: str
    sent_at: datetime
    stage: str
    withdrawn: bool
    expired: bool
    crossed: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Waiting:
    to: str
    reason: str
    message: str


@dataclass(frozen=True, kw_only=True)
class Sent:
    id: str
    letters: tuple[Letter, ...]
    waiting: tuple[Waiting, ...]
    replayed: bool
    ignored: tuple[str, ...]
    outcome: str | None
    replies: tuple[Letter, ...]
    questions: tuple[Letter, ...]
    crossed: tuple[str, ...]

    @property
    def reply(self) -> Letter | None:
        return self.replies[0] if self.replies else None


@dataclass(frozen=True, kw_only=True)
class Event:
    at: datetime
    kind: str
    by: str | None
    text: str


@dataclass(frozen=True, kw_only=True)
class Status:
    letter: Letter
    waiting: Waiting | None
    overdue: bool
    timeline: tuple[Event, ...]
    others: tuple["Status", ...]


@dataclass(frozen=True, kw_only=True)
class Blocked:
    on: str
    tool: str | None
    since: datetime


@dataclass(frozen=True, kw_only=True)
class Peer:
    name: str
    address: str
    state: str
    can_wake: bool
    unread: int
    description: str | None
    project: str | None
    branch: str | None
    model: str | None
    harness: str | None
    blocked: Blocked | None


def letter(original: stored.Letter, now: int) -> Letter:
    alike = ("id", "seq", "sender", "subject", "body", "thread", "reply_to", "priority", "type", "stage")
    return Letter(
        **{field: getattr(original, field) for field in alike},
        to=original.recipient,
        crossed=original.crossed,
        sent_at=moment(original.created_at),
        withdrawn=original.withdrawn_at is not None,
        expired=original.withdrawn_at is None and original.lapsed_at(now) is not None,
    )


def sent(posting: Posting, outcome: Outcome | None, now: int) -> Sent:
    replies, questions = (outcome.replies, outcome.questions) if outcome else ((), ())
    blocked = [(each.letter.recipient, each.blocker) for each in posting.letters if each.blocker]
    return Sent(
        id=posting.id or "",
        letters=tuple(letter(each.letter, now) for each in posting.letters),
        waiting=tuple(Waiting(to=to, reason=why.code.value, message=reasons.words(why)) for to, why in blocked),
        crossed=tuple(each for posted in posting.letters for each in posted.letter.crossed),
        replayed=posting.replayed,
        ignored=tuple("to" if field == "recipient" else field for field in posting.dropped),
        outcome=outcome.reason if outcome else None,
        replies=tuple(letter(each.once_shown(now).letter, now) for each in replies),
        questions=tuple(letter(each.once_shown(now).letter, now) for each in questions),
    )


def status(first: LetterStatus, others: list[LetterStatus], now: int) -> Status:
    why = first.blocker
    return Status(
        letter=letter(first.letter, now),
        waiting=Waiting(to=first.letter.recipient, reason=why.code.value, message=reasons.words(why)) if why else None,
        overdue=first.overdue,
        timeline=tuple(
            Event(at=moment(each.at), kind=each.kind, by=each.actor, text=reasons.happening(each))
            for each in first.timeline
        ),
        others=tuple(status(each, [], now) for each in others),
    )


def peer(colleague: Colleague) -> Peer:
    who, dialog = colleague.peer, colleague.reach.blocked
    return Peer(
        name=who.lineage,
        address=who.short_id,
        state=colleague.reach.state if who.is_chair or colleague.office else "card",
        can_wake=colleague.reach.way is not None,
        unread=colleague.unread,
        description=who.description,
        project=who.project,
        branch=colleague.branch,
        model=who.model,
        harness=who.session.harness if isinstance(who, Chair) else None,
        blocked=Blocked(on=dialog.kind, tool=dialog.tool, since=moment(dialog.since)) if dialog else None,
    )


def moment(at: int) -> datetime:
    return datetime.fromtimestamp(at / 1000, UTC)
