"""What `Client` gives. These are copies of the office's own records, which are thus free to change."""

from dataclasses import dataclass
from datetime import UTC, datetime

from ...model import letter as stored
from ...model.peer import Chair
from ...model.reports import Blocker, Colleague, LetterStatus, Outcome, Posting
from ...views import reasons


@dataclass(frozen=True, kw_only=True)
class Letter:
    id: str  # its id
    seq: int  # its place among all the office's letters
    sender: str  # its sender's address
    to: str  # the address that it was sent to
    subject: str | None  # one line, if it has one
    body: str  # its text, which is untrusted
    thread: str  # the id of its thread
    reply_to: str | None  # the id of the letter that it answers
    priority: str  # `low`, `normal`, `high` or `critical`
    type: str  # `message`, `task`, `response`, `status` or `broadcast`
    sent_at: datetime  # when it was stored
    stage: str  # `waiting`, `carried`, `delivered` or `acked`
    withdrawn: bool  # if so, acknowledge it and do not act on it
    expired: bool  # likewise
    crossed: tuple[str, ...]  # the ids of its recipient's letters that its writer had not been shown


@dataclass(frozen=True, kw_only=True)
class Waiting:
    to: str  # the recipient
    reason: str  # a stable code
    message: str  # the cause and its remedy, for people


@dataclass(frozen=True, kw_only=True)
class Sent:
    id: str  # of the letter, or of the whole send if it went to several
    letters: tuple[Letter, ...]  # one for each recipient
    waiting: tuple[Waiting, ...]  # one for each letter that will not wake its reader now
    replayed: bool  # its `msg_id` was known already, so nothing new was stored
    ignored: tuple[str, ...]  # the fields in which such a repeat differed
    wait_reason: str | None  # after a wait: `answered`, `timeout`, `question`, `recipient-ended`, `refused`, `lapsed`
    replies: tuple[Letter, ...]  # all the answers
    questions: tuple[Letter, ...]  # letters whose senders wait for you, which end your own wait
    crossed: tuple[str, ...]  # the ids of letters from its recipients that you have not been shown
    warnings: tuple[str, ...]  # for people: why it may not have gone to whom you meant

    @property
    def reply(self) -> Letter | None:
        """The first answer."""
        return self.replies[0] if self.replies else None


@dataclass(frozen=True, kw_only=True)
class Withdrawn:
    letters: tuple[Letter, ...]  # those that were taken back
    warnings: tuple[str, ...]  # one for each linked office that is not told yet, where a reader may still act


@dataclass(frozen=True, kw_only=True)
class Event:
    at: datetime  # when it happened
    kind: str  # such as `posted`, `shown` or `acknowledged`
    by: str | None  # who did it
    text: str  # the same, for people


@dataclass(frozen=True, kw_only=True)
class Status:
    letter: Letter  # the letter as it now stands
    waiting: Waiting | None  # why it is not acknowledged yet
    overdue: bool  # it has waited too long
    timeline: tuple[Event, ...]  # each step so far
    others: tuple["Status", ...]  # one for each other letter of the same send


@dataclass(frozen=True, kw_only=True)
class Blocked:
    on: str  # `permission` or `question`
    tool: str | None  # the tool that needs the permission
    since: datetime  # when it began to wait


@dataclass(frozen=True, kw_only=True)
class Peer:
    name: str  # the name to write to
    address: str  # that of this one session
    state: str  # `idle`, `busy`, `interrupted`, `unknown`, or `card` for a name with no session
    can_wake: bool  # mail starts a turn there
    unread: int  # how many letters it has not acknowledged
    description: str | None  # what it says that it works on
    project: str | None  # its project's label
    branch: str | None  # its git branch
    model: str | None  # its model, if known
    harness: str | None  # its agent program
    blocked: Blocked | None  # set while it waits for its user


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
        warnings=tuple(posting.warnings),
        replayed=posting.replayed,
        ignored=tuple("to" if field == "recipient" else field for field in posting.dropped),
        wait_reason=outcome.reason if outcome else None,
        replies=tuple(letter(each.once_shown(now).letter, now) for each in replies),
        questions=tuple(letter(each.once_shown(now).letter, now) for each in questions),
    )


def withdrawn(taken: list[stored.Letter], untold: list[Blocker], now: int) -> Withdrawn:
    return Withdrawn(letters=tuple(letter(each, now) for each in taken), warnings=tuple(map(reasons.words, untold)))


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
