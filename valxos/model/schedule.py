"""When a letter is shown, recalled, rung for, or holds a stop. Durations are milliseconds."""

from .address import POST_OFFICE
from .delivery import Delivery, Pending, State
from .letter import Envelope
from .record import Record

HELD_STOPS = 2
CLOCK_TOLERANCE = 60_000
UNANSWERED_RING_PAUSE = 60_000


class Rules(Record):
    remind_after: int = 600_000
    remind_cap: int = 3_600_000
    overdue_age: int = 14_400_000
    overdue_attempts: int = 6
    notice_after: int = 900_000
    ring_timeout: int = 5_000
    ring_linger: int = 150
    lease: int = 15_000
    ring_backoff: int = 600_000
    failure_backoff: int = 5_000
    backoff_cap: int = 14_400_000
    letters_per_ring: int = 50
    brake_rings: int = 12
    brake_window: int = 600_000
    brake_nudges: int = 100
    look_every: int = 5_000
    heartbeat_every: int = 60_000
    notify_after: int = 30_000
    notify_pause: int = 10_000
    notify_timeout: int = 10_000


def after(start: int, delay: int, now: int) -> int:
    """The end of a delay. One that starts in the future saw the clock set back, and is over."""
    return now if start > now + CLOCK_TOLERANCE else start + delay


def has_passed(start: int, delay: int, now: int) -> bool:
    return after(start, delay, now) <= now


def backoff(base: int, earlier: int, cap: int) -> int:
    return min(cap, base << min(earlier, 32))


def urgent_first(pending: Pending) -> tuple[int, int]:
    return -pending[0].rank, pending[0].seq


def live_first(mail: list[Pending], now: int) -> list[Pending]:
    """The order of showing."""
    return sorted(mail, key=lambda pending: (pending[0].lapsed_at(now) is not None, urgent_first(pending)))


def needs_reader(letter: Envelope, now: int) -> bool:
    """Nothing more can be done about a lapsed letter, or need be about one of the office's own notices."""
    return letter.acked_at is None and letter.lapsed_at(now) is None and letter.sender != POST_OFFICE


def is_overdue(letter: Envelope, now: int, rules: Rules) -> bool:
    """`store/conditions.py` says the same in SQL."""
    stale = now - letter.created_at >= rules.overdue_age or letter.attempts >= rules.overdue_attempts
    return stale and needs_reader(letter, now)


def mention_at(letter: Envelope, delivery: Delivery, now: int, rules: Rules) -> int:
    """When a hook must next show the letter, or recall it in one line."""
    if delivery.state != State.SEEN or delivery.told_at is None:
        return now
    lapsed_at = letter.lapsed_at(now)
    if lapsed_at is not None and delivery.told_at < lapsed_at <= now:
        return now
    return after(delivery.told_at, backoff(rules.remind_after, delivery.reminders, rules.remind_cap), now)


def ring_at(letter: Envelope, delivery: Delivery, now: int, rules: Rules) -> int | None:
    """When the letter next calls for a ring; None if it never will."""
    if not letter.insists(now) or delivery.out_of_rings:
        return None
    if delivery.told_at is None:
        if delivery.rung_at is None or not delivery.rings:
            return min(now, letter.created_at)
        return after(delivery.rung_at, backoff(rules.ring_backoff, delivery.rings - 1, rules.backoff_cap), now)
    # In step with the reminders, so that the hook which the ring triggers has a line to give.
    pause = backoff(rules.remind_after, max(delivery.reminders, delivery.reminder_rings), rules.remind_cap)
    return after(max(delivery.told_at, delivery.rung_at or 0), pause, now)


def holds_stop(letter: Envelope, delivery: Delivery, now: int) -> bool:
    return letter.insists(now) and delivery.holds < HELD_STOPS


def after_held_stop(delivery: Delivery) -> Delivery:
    """One stop is held to show a letter, and one more to ask for its acknowledgement."""
    return delivery.replace(holds=delivery.holds + 1 if delivery.owes_body else HELD_STOPS)
