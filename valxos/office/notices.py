"""Quiet letters from the office to a sender whose mail is stuck: one for each cause, with no body quoted."""

from __future__ import annotations

from ..model import schedule
from ..model.address import POST_OFFICE, short, split_office
from ..model.letter import Envelope, Letter
from ..model.reports import Hindrance
from ..model.schedule import Rules
from ..store import letters, peers
from . import posting, reach
from .office import Office, Write

AT_A_TIME = 100


def review(office: Office, sender: str | None = None) -> int:
    """Look over the waiting mail of one sender, or of all. Gives the number of notices posted."""
    if not letters.to_review(office.db, sender, office.now() - _interval(office.rules), 1):
        return 0
    with office.write() as write:
        due = letters.to_review(write.db, sender, write.now - _interval(office.rules), AT_A_TIME)
        return sum(_review(write, letter) for letter in due)


def _interval(rules: Rules) -> int:
    return max(1, min(rules.notice_after or Rules.notice_after, rules.overdue_age))


def _review(write: Write, letter: Envelope) -> int:
    rules, now = write.office.rules, write.now
    if letter.lapsed_at(now) is not None:
        letters.set_reviewed(write.db, letter, None)
        return 0
    posted, reviewed_at = 0, min(now, letter.created_at + rules.overdue_age - _interval(rules))
    route = write.roster.route(letter.address)
    if route.kind == "unknown" and rules.notice_after and now - letter.created_at >= rules.notice_after:
        left_at = None if route.direct else peers.last_present(write.db, route.name)
        if left_at is None and letter.stage == "waiting":
            posted += _notify_unknown(write, letter, reach.routing_hindrance(write.office, route))
        elif left_at is not None and now - left_at >= rules.notice_after:
            posted += notify(write, letter, "away", f"{route.name} has been away for {(now - left_at) // 60_000} min.")
        elif left_at is not None:
            reviewed_at = min(reviewed_at, left_at)
    if route.kind == "link" and rules.notice_after and now - letter.created_at >= rules.notice_after:
        posted += _review_abroad(write, letter)
    if schedule.is_overdue(letter, now, rules):
        letters.set_reviewed(write.db, letter, None)
        return posted + notify(write, letter, "overdue", "it is overdue, and has not been acknowledged.")
    letters.set_reviewed(write.db, letter, reviewed_at)
    return posted


def _review_abroad(write: Write, letter: Envelope) -> int:
    hindrance = reach.hindrance(write.office, write.roster, letter)
    code = hindrance.code if hindrance else None
    if letter.stage == "delivered" or code == "link-refused":  # a refusal has its own notice, at once
        return 0
    if letter.carried_at is None:
        return notify(write, letter, "office-away", f"the office {split_office(letter.address)[0]} is away.")
    if code == "away":
        return notify(write, letter, "away", f"{short(letter.address)} has no session in service.")
    return _notify_unknown(write, letter, hindrance) if code == "unknown" else 0


def _notify_unknown(write: Write, letter: Envelope, hindrance: Hindrance | None) -> int:
    guess = f" Did you mean {' or '.join(hindrance.suggestions)}?" if hindrance and hindrance.suggestions else ""
    return notify(write, letter, "unknown", f"nobody has that name.{guess}")


def notify(write: Write, letter: Envelope, cause: str, words: str) -> int:
    notice_id = f"notice-{cause}-{letter.seq}"  # the same id every time, so there can be only one
    if letters.by_id(write.db, notice_id):
        return 0
    notice = Letter(
        seq=0,
        id=notice_id,
        sender=POST_OFFICE,
        recipient=letter.sender,
        address=letter.sender,
        thread=letter.thread,
        subject=f"Your letter to {short(letter.recipient)} still waits",
        body=f"Your letter {letter.id} to {short(letter.recipient)} still waits: {words}\n"
        "It stays in the office. You can withdraw it, or resend it to another name.",
        priority="low",
        type="status",
        source=POST_OFFICE,
        created_at=write.now,
    )
    posting.deposit(write, notice)  # with no review: a notice never causes a notice
    write.record("sender-told", POST_OFFICE, letter, reason=cause)
    return 1
