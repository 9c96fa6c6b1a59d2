"""Quiet letters from the office to a sender whose mail is stuck: one for each cause, with no body quoted."""

from ...model import schedule
from ...model.address import POST_OFFICE, short
from ...model.letter import Envelope, Letter
from ...model.quoting import token, tokens
from ...model.schedule import Rules
from ...store import letters
from .. import routes
from ..office import Write
from ..roster import Roster

AT_A_TIME = 100


def are_due(roster: Roster, sender: str | None = None) -> bool:
    return bool(letters.to_review(roster.db, sender, roster.now - _interval(roster.rules), 1))


def review(write: Write, sender: str | None = None) -> int:
    """Look over the waiting mail of one sender, or of all. Gives the number of notices posted."""
    due = letters.to_review(write.db, sender, write.now - _interval(write.roster.rules), AT_A_TIME)
    return sum(_review(write, letter) for letter in due)


def _interval(rules: Rules) -> int:
    return max(1, min(rules.notice_after or Rules.notice_after, rules.overdue_age))


def _review(write: Write, letter: Envelope) -> int:
    rules, now = write.office.rules, write.now
    if letter.lapsed_at(now) is not None:
        letters.set_reviewed(write.db, letter, None)
        return 0
    posted, reviewed_at = 0, min(now, letter.created_at + rules.overdue_age - _interval(rules))
    has_waited = rules.notice_after and now - letter.created_at >= rules.notice_after
    news = routes.of(write.roster.route(letter.address)).bad_news(write.roster, letter) if has_waited else None
    if news and now - news.since < rules.notice_after:
        reviewed_at = min(reviewed_at, news.since)
    elif news:
        posted = notify(write, letter, news.cause, news.words + _guess(write, letter))
    if schedule.is_overdue(letter, now, rules):
        letters.set_reviewed(write.db, letter, None)
        return posted + notify(write, letter, "overdue", "it is overdue, and has not been acknowledged.")
    letters.set_reviewed(write.db, letter, reviewed_at)
    return posted


def _guess(write: Write, letter: Envelope) -> str:
    blocker = routes.why_waiting(write.roster, letter)
    return f" Did you mean {tokens(blocker.suggestions, between=' or ')}?" if blocker and blocker.suggestions else ""


def notify(write: Write, letter: Envelope, cause: str, words: str) -> int:
    from . import send  # every reader asks `are_due`, and hardly any gets this far

    notice_id = f"notice-{cause}-{letter.seq}"  # the same id every time, so there can be only one
    if letters.by_id(write.db, notice_id):
        return 0
    notice = Letter(
        id=notice_id,
        sender=POST_OFFICE,
        recipient=letter.sender,
        address=letter.sender,
        thread=letter.thread,
        subject=f"Your letter to {token(short(letter.recipient))} still waits",
        body=f"Your letter {token(letter.id)} to {token(short(letter.recipient))} still waits: {words}\n"
        "It stays in the office. You can withdraw it, or resend it to another name.",
        priority="low",
        type="status",
        source=POST_OFFICE,
        created_at=write.now,
    )
    send.store_letter(write, notice)  # with no review: a notice never causes a notice
    write.record("sender-told", POST_OFFICE, letter, reason=cause)
    return 1
