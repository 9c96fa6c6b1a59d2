"""Rings as the store sees them: whether one is due, claiming it under a lease, and its outcome.

No I/O on a session happens here. A courier claims, rings, then finishes; if it dies in between, the
lease runs out and the next round claims again.
"""

from __future__ import annotations

from ..host import bell
from ..model import schedule
from ..model.address import box_of
from ..model.peer import Caller, Peer
from ..model.record import Record
from ..model.ring import Ring
from ..model.schedule import Pending
from ..model.wake import FINAL_RECEIPTS, Reach
from ..store import letters, peers, pending, rings
from . import reach
from .office import Office, Write
from .roster import Roster

HEAD_START = 2_000
BUSY_RETRY = 1_000  # with no hooks, nothing tells us that a turn has ended


class Courier(Record):
    role: str  # "facteur", "guichet" or "monitor"
    # A daemon lets a session's own Guichet ring first: the client trusts its own children more.
    deferential: bool = False
    counting: bool = False  # it is to report on each letter, which costs a look at all of them
    only: str | None = None  # the id of the one letter to ring for


class Verdict(Record):
    """What a look at one chair came to."""

    ring: Ring | None = None
    deferred: tuple[str, ...] = ()  # why mail was not rung; when counting, one for each letter that is due
    again_at: int | None = None

    @property
    def restful(self) -> bool:
        """Nothing is due before `again_at`, unless the chair or its mail changes."""
        return not (self.ring or self.deferred)


def claim(office: Office, roster: Roster, chair: Peer, courier: Courier) -> Verdict:
    verdict = _consider(office, roster, chair, courier, office.now())
    if verdict.ring is None:
        return verdict
    with office.write() as write:  # look again under the lock: another courier may have been quicker
        chair = peers.by_key(write.db, chair.key)
        verdict = _consider(office, write.roster, chair, courier, write.now)
        if (ring := verdict.ring) is None:
            return verdict
        number = rings.claim(write.db, chair, ring.way, {box_of(each.sender) for each in ring.letters}, write.now)
        lease = max(office.rules.lease, 2 * office.rules.ring_timeout)  # it must outlast the slowest ring
        peers.update(write.db, chair, ring=number, ring_at=write.now, ring_pause=lease, ring_receipt=None)
        return verdict.but(ring=ring.but(number=number))


def finish(office: Office, ring: Ring, failure: str | None = None) -> None:
    with office.write() as write:
        if not rings.finish(write.db, ring.number, failure or rings.RUNG, write.now):
            return
        chair = peers.by_key(write.db, ring.chair.key)
        for letter in ring.letters:
            letters.count_attempt(write.db, letter)
        if failure:
            _failed(write, chair, ring, failure)
        else:
            _carried(write, chair, ring)


def _consider(office: Office, roster: Roster, chair: Peer, courier: Courier, now: int) -> Verdict:
    """The cheap reasons not to ring come first, as the chair's backlog may be long."""
    if not roster.mailbox(Caller.at(chair)).own:
        return Verdict()
    if (free_at := schedule.after(chair.ring_at, chair.ring_pause, now)) > now and chair.ring_pause:
        return Verdict(again_at=free_at)
    way = reach.reach(office, roster, chair)
    obstacle = _obstacle(way, courier)
    if obstacle and not courier.counting:
        retry = obstacle == "busy" and not chair.hooked
        return Verdict(deferred=(obstacle,), again_at=now + BUSY_RETRY if retry else None)
    timed = _timed(office, roster, chair, courier, now)
    brake, wanted, deferred = reach.Brake(office, chair, now), [], []
    for letter, delivery in sorted((entry for at, entry in timed if at <= now), key=schedule.urgent_first):
        repeat = delivery.rung_at or delivery.told_at
        if reason := obstacle or brake.on_rings(letter) or (repeat and _against_repeats(chair, way)):
            deferred.append(reason)
        else:
            wanted.append((letter, delivery))
    ring = _ring(chair, way.way, wanted[: office.rules.letters_per_ring]) if wanted and way.way else None
    return Verdict(ring=ring, deferred=tuple(deferred), again_at=min((at for at, _ in timed if at > now), default=None))


def _obstacle(way: Reach, courier: Courier) -> str | None:
    if way.obstacle or way.state == "busy":
        return way.obstacle or "busy"
    if (way.way == "monitor") != (courier.role == "monitor"):
        return "other-courier"
    return "house-unscanned" if courier.role == "facteur" and not way.in_view else None


def _against_repeats(chair: Peer, way: Reach) -> str | None:
    """Its user has stopped a turn, or turned a ring away. Only new mail may ring until the chair stirs."""
    if chair.receipt in FINAL_RECEIPTS:
        return f"client-{chair.receipt}"
    return "interrupted" if way.state == "interrupted" else None


def _timed(office: Office, roster: Roster, chair: Peer, courier: Courier, now: int) -> list[tuple[int, Pending]]:
    """Each letter that will ever ring, with the time at which it does."""
    timed = [
        (at, (letter, delivery))
        for letter, delivery in roster.mail_of(chair)
        if courier.only in (None, letter.id)
        and (at := schedule.ring_at(letter, delivery, now, office.rules)) is not None
    ]
    if timed and (
        (courier.deferential and chair.hooked) or roster.bells.is_listening(bell.WAITER, bell.chair_topic(chair))
    ):
        # A time in the future means that the clock was set back; a head start from it would not end.
        turn_at = chair.turn_at if chair.turn_at <= now else 0
        return [(at if _skewed(entry, now) else max(at, turn_at) + HEAD_START, entry) for at, entry in timed]
    return timed


def _skewed(entry: Pending, now: int) -> bool:
    letter, delivery = entry
    return max(letter.created_at, delivery.rung_at or 0, delivery.told_at or 0) > now + HEAD_START


def _ring(chair: Peer, way: str, wanted: list[Pending]) -> Ring:
    last = schedule.REMINDER_RINGS - 1
    return Ring(
        number=0,
        chair=chair,
        way=way,
        fresh=tuple(letter for letter, delivery in wanted if delivery.told_at is None),
        recalled=tuple(letter for letter, delivery in wanted if delivery.told_at is not None),
        final=all(delivery.reminder_rings == last for _, delivery in wanted),
    )


def _carried(write: Write, chair: Peer, ring: Ring) -> None:
    for letter in ring.letters:
        delivery = pending.delivery(write.db, letter, chair)
        count = "rings" if letter in ring.fresh else "reminder_rings"
        delivery = delivery.but(rung_at=write.now, **{count: getattr(delivery, count) + 1})
        pending.save(write.db, chair, [(letter, delivery)])
        letters.stamp(write.db, letter, "carried_at", write.now)
        write.record("rung", chair.id, letter, way=ring.way, **({"final": True} if delivery.out_of_rings else {}))
    peers.update(write.db, chair, nudges=chair.nudges + 1)
    if chair.ring == ring.number:  # or else its hook has answered it already
        pause = schedule.backoff(_unanswered_pause(write), chair.ring_misses, write.office.rules.backoff_cap)
        failed = chair.ring_failed and ring.way == "monitor"
        peers.update(write.db, chair, ring_pause=pause, ring_misses=chair.ring_misses + 1, ring_failed=failed)


def _unanswered_pause(write: Write) -> int:
    return min(schedule.UNANSWERED_RING_PAUSE, write.office.rules.ring_backoff)


def _failed(write: Write, chair: Peer, ring: Ring, failure: str) -> None:
    if not chair.ring_failed:  # one line for a run of failures
        for letter in ring.letters:
            write.record("ring-failed", chair.id, letter, reason=failure)
    if chair.ring != ring.number:
        return
    rules = write.office.rules
    pause = schedule.backoff(rules.failure_backoff, chair.ring_misses, rules.backoff_cap)
    if ring.way != "monitor" and write.roster.bells.is_listening(bell.MONITOR, bell.chair_topic(chair)):
        pause = 0
        write.alert_chair(chair)
    peers.update(write.db, chair, ring=None, ring_pause=pause, ring_misses=chair.ring_misses + 1, ring_failed=True)
