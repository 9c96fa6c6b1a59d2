"""A letter, the draft it is made from, and the limits on both. Times are epoch milliseconds."""

import re
from collections.abc import Iterable, Iterator

from .address import checked_address
from .errors import BadInput
from .record import Json, Record

PRIORITIES = ("low", "normal", "high", "critical")
TYPES = ("message", "task", "response", "status", "broadcast")
OUTCOMES = ("done", "failed", "released")  # of a task
TASK_PREFIX = "task-"

BODY_BYTES = 1024 * 1024
SUBJECT_LIMIT = 500
ID_LIMIT = 200
RECIPIENTS_LIMIT = 100
MOST_FOR_A_MODEL = 4_000_000  # characters of bodies worth loading for one hook or tool result
ALL_WITHDRAWN = "withdrawn"  # in place of an id, it acknowledges all of a reader's withdrawn letters
LONGEST_SECONDS = 366 * 86400


class Envelope(Record):
    """All of a letter but its body, which routing and scheduling never need to load."""

    seq: int = 0  # given by the store
    id: str
    sender: str
    recipient: str  # as it was typed
    address: str  # what routing goes by: the chair's id, if `recipient` named one chair
    thread: str
    created_at: int
    subject: str | None = None
    priority: str = "normal"
    type: str = "message"
    sender_model: str | None = None
    source: str | None = None  # where an imported letter came from
    batch: str | None = None  # shared by the letters of one send to several
    reply_to: str | None = None
    interim: bool = False  # a reply that kept its letter open, so more is to come
    resent_from: str | None = None
    expires_at: int | None = None
    awaited_until: int | None = None  # its sender waits for an answer until then
    attempts: int = 0
    carried_at: int | None = None  # a session's socket took a ring for it
    injected_at: int | None = None  # a monitor printed it
    delivered_at: int | None = None  # it was shown in full
    withdrawn_at: int | None = None
    acked_at: int | None = None

    @property
    def rank(self) -> int:
        return PRIORITIES.index(self.priority)

    @property
    def urgent(self) -> bool:
        return self.priority in ("high", "critical")

    @property
    def is_handout(self) -> bool:
        """Whether it gives its reader a task. This goes by the form of its id, which is then safe to show."""
        return self.type == "task" and re.fullmatch(rf"{TASK_PREFIX}[0-9a-f]{{10}}\.[0-9]{{1,9}}", self.id) is not None

    @property
    def stage(self) -> str:
        """Stages are never stored: the first fact that applies gives it."""
        if self.acked_at is not None:
            return "acked"
        if self.delivered_at is not None or self.injected_at is not None:
            return "delivered"
        return "waiting" if self.carried_at is None else "carried"

    @property
    def withdrawn_unseen(self) -> bool:
        """Nobody can have acted on it, so no model needs its body."""
        return self.withdrawn_at is not None and self.delivered_at is None and self.injected_at is None

    def lapsed_at(self, now: int) -> int | None:
        """When it was withdrawn or expired, if it was."""
        if self.withdrawn_at is not None:
            return self.withdrawn_at
        return self.expires_at if self.expires_at is not None and self.expires_at <= now else None

    def insists(self, now: int) -> bool:
        """Whether it may ring a session or hold its stop."""
        return self.priority != "low" and self.lapsed_at(now) is None


class Letter(Envelope):
    body: str
    raw: str | None = None  # JSON: what an import found and had no column for
    repository: str | None = None  # that of the session which wrote it
    crossed: tuple[str, ...] = ()  # the ids of its recipient's letters that its writer had not been shown

    def without_body(self) -> "Letter":
        """For a list of many, which would otherwise hold a mebibyte for each."""
        return self.replace(body="", raw=None)

    @property
    def asks_back(self) -> bool:
        """Whether an answer leaves its reader something to do."""
        return bool(self.awaited_until) or self.type == "task" or self.body.rstrip().endswith(("?", "\uff1f"))


class Event(Record):
    """One line of the office's journal. It never holds a body."""

    id: int | None = None
    at: int
    kind: str
    actor: str | None = None
    letter: int | None = None  # its seq
    detail: Json


class Draft(Record):
    body: str
    to: tuple[str, ...] = ()
    subject: str | None = None
    thread: str | None = None
    priority: str | None = None
    type: str | None = None
    key: str | None = None  # makes a retry harmless, and becomes the letter's id
    sender_model: str | None = None
    strict: bool = False
    broadcast: bool = False
    same_repository: bool = False
    reply_to: str | None = None
    reply_all: bool = False
    keep_open: bool = False
    outcome: str | None = None  # it ends the task that it replies to
    expires_seconds: float | None = None
    wait_seconds: float | None = None
    replaces: str | None = None  # the id of a letter to withdraw
    guided: bool = False  # a likely mistake is put right or refused, where others get only a warning


def new_id(prefix: str = "msg") -> str:
    from uuid import uuid4  # slow to import, and a reader makes no id

    return f"{prefix}-{uuid4()}"


def heap(letters: Iterable[Letter], characters: int) -> Iterator[Letter]:
    """The first letters, up to the one with which their bodies reach this size."""
    for letter in letters:
        yield letter
        characters -= len(letter.body)
        if characters <= 0:
            return


def checked(draft: Draft) -> Draft:
    """The draft in its normal form, or a refusal that names what is wrong with it."""
    if not (draft.to or draft.broadcast or draft.reply_to or draft.replaces):
        raise BadInput("no recipient: name one, reply to a letter, or broadcast", "no-recipient")
    if draft.broadcast and (draft.to or draft.reply_to):
        raise BadInput("a broadcast goes to everyone: leave out the recipient and the letter to reply to")
    if draft.same_repository and not draft.broadcast:
        raise BadInput("only a broadcast can be limited to the repository")
    if (draft.reply_all or draft.keep_open) and not draft.reply_to:
        raise BadInput("only a reply can go to all or keep a letter open: name the letter to reply to")
    if draft.outcome is not None and not draft.outcome.strip():
        raise BadInput("the outcome is empty: use done, failed or released")
    if draft.outcome and not draft.reply_to:
        raise BadInput("only a reply can have an outcome: name the task to reply to")
    if draft.outcome and draft.keep_open:
        raise BadInput("an outcome ends its task, so it cannot keep it open: leave out one of the two")
    if draft.outcome and draft.expires_seconds is not None:
        raise BadInput("an outcome does not expire, as its asker must hear of it: leave out the expiry")
    if draft.outcome and draft.replaces:
        raise BadInput("an outcome replaces no letter: withdraw that one by itself")
    check_recipient_count(len(draft.to))
    return draft.replace(
        body=_body(draft.body),
        to=tuple(map(checked_address, draft.to)),
        subject=checked_line("subject", draft.subject, SUBJECT_LIMIT),
        thread=_identifier("thread id", draft.thread),
        key=_identifier("letter id", draft.key),
        sender_model=checked_line("model name", draft.sender_model, ID_LIMIT),
        priority=one_of("priority", draft.priority, PRIORITIES),
        type=one_of("type", draft.type, TYPES),
        outcome=one_of("outcome", draft.outcome, OUTCOMES),
    )


def check_recipient_count(count: int) -> None:
    if count > RECIPIENTS_LIMIT:
        raise BadInput(f"{count} recipients are past the limit of {RECIPIENTS_LIMIT}", "too-large")


def checked_line(what: str, text: str | None, limit: int) -> str | None:
    text = (text or "").strip()
    if len(text) > limit:
        raise BadInput(f"the {what} is past the limit of {limit} characters", "too-large")
    _utf8(what, text)
    return text or None


def seconds(text: str) -> float:
    """Read a duration: `90`, `90s`, `30m`, `2h` or `1d`."""
    units = {"s": 1, "m": 60, "h": 3600, "d": 86400}
    word = text.strip().lower()
    try:
        value = float(word[:-1]) * units[word[-1]] if word[-1:] in units else float(word)
    except ValueError:
        value = -1
    if not 0 <= value <= LONGEST_SECONDS:
        raise BadInput(f"{text[:40]!r} is not a duration: write 90s, 30m, 2h or 1d, up to a year")
    return value


def body_too_large() -> BadInput:
    return BadInput("the body is past the limit of 1 MiB: save it in a file and send the path", "too-large")


def _body(body: str) -> str:
    if len(body) > BODY_BYTES or len(_utf8("body", body)) > BODY_BYTES:
        raise body_too_large()
    if not body.strip():
        raise BadInput("the body is empty: a letter needs some text", "no-body")
    return body


def _identifier(what: str, text: str | None) -> str | None:
    text = checked_line(what, text, ID_LIMIT)
    if text and not text.isprintable():
        raise BadInput(f"the {what} holds a control character: use printable text")
    return text


def _utf8(what: str, text: str) -> bytes:
    try:
        return text.encode()
    except UnicodeEncodeError:
        raise BadInput(f"the {what} is not valid text: convert it to UTF-8") from None


def one_of(what: str, word: str | None, words: tuple[str, ...]) -> str | None:
    word = (word or "").strip().lower()
    if word and word not in words:
        raise BadInput(f"unknown {what} {word[:40]!r}: use {', '.join(words[:-1])} or {words[-1]}")
    return word or None
