"""Rings as the store sees them: whether one is due, claiming it under a lease, and its outcome.

No I/O on a session happens here. A courier claims, rings, then finishes; if it dies in between, the
lease runs out and the next round claims again.
"""

from ...host import bell
from ...model import schedule
from ...model.address import box_of
from ...model.delivery import REMINDER_RINGS, Pending
from ...model.lease import Event
from ...model.peer import Caller, Chair
from ...model.reasons import Reason
from ...model.record import Record
from ...model.ring import Ring
from ...model.wake import FINAL_REPORTS, Reach
from ...store import letters, peers, pending, rings, task_marks
from ..office import Office, Write
from ..roster import Roster
from ..routes import blockers

HEAD_START = 2_000
CLAIM_TRIES = 3
BUSY_RETRY = 1_000  # with no hooks, nothing tells us that a turn has ended


class Courier(Record):
    role: str  # "facteur", "guichet" or "monitor"
    # A daemon lets a session's own Guichet ring first: the client trusts its own children more.
    deferential: bool = False
    counting: bool = False  # it is to report on each letter, which costs a look at all of them
    only: str | None = None  # the id of the one letter to ring for


class RingPlan(Record):
    """What a look at one chair came to."""

    ring: Ring | None = None
    deferred: tuple[str, ...] = ()  # why mail was not rung; when counting, one for each letter that is due
    again_at: int | None = None

    @property
    def restful(self) -> bool:
        """Nothing is due before `again_at`, unless the chair or its mail changes."""
        return not (self.ring or self.deferred)


def claim(office: Office, roster: Roster, chair: Chair, courier: Courier) -> RingPlan:
    """The plan is made outside the lock, as that reads the session's files. Under it, only the store is asked."""
    for _ in range(CLAIM_TRIES):
        plan = _consider(roster, chair, courier)
        if (ring := plan.ring) is None:
            return plan
        with office.write() as write:
            if _still_holds(write, ring):
                number = rings.claim(write.db, chair, ring.way, _counted(write, ring), write.now)
                peers.update(write.db, chair, ring=chair.ring.claimed(number, write.now, office.rules))
                return plan.replace(ring=ring.replace(number=number))
        roster, chair = office.roster(), peers.reread(office.db, chair)
    return RingPlan(deferred=(Reason.BUSY,), again_at=roster.now + BUSY_RETRY)


def _still_holds(write: Write, ring: Ring) -> bool:
    """Another courier may have been quicker, a turn may have begun, or a letter may have been dealt with."""
    if peers.reread(write.db, ring.chair) != ring.chair:
        return False
    for letter in letters.without_bodies(write.db, [each.seq for each in ring.letters]):
        at = schedule.ring_at(letter, pending.delivery(write.db, letter, ring.chair), write.now, write.roster.rules)
        if letter.acked_at or at is None or at > write.now:
            return False
    return True


def finish(write: Write, ring: Ring, failure: str | None = None) -> None:
    if not rings.finish(write.db, ring.number, failure or rings.RUNG, write.now):
        return
    chair = peers.reread(write.db, ring.chair)
    for letter in ring.letters:
        letters.count_attempt(write.db, letter)
    event = _failed(write, chair, ring, failure) if failure else _carried(write, chair, ring)
    if chair.ring.number == ring.number:  # or else its hook has answered it already
        peers.update(write.db, chair, ring=chair.ring.after(event, write.roster.rules))


def _consider(roster: Roster, chair: Chair, courier: Courier) -> RingPlan:
    """The cheap reasons not to ring come first, as the chair's backlog may be long."""
    now = roster.now
    if not roster.mailbox(Caller.at(chair)).own:
        return RingPlan()
    if (free_at := chair.ring.free_at(now)) > now:
        return RingPlan(again_at=free_at)
    way = blockers.reach(roster, chair)
    obstacle = _obstacle(way, courier)
    if obstacle and not courier.counting:
        retry = obstacle == Reason.BUSY and not chair.turn.hooked
        return RingPlan(deferred=(obstacle,), again_at=now + BUSY_RETRY if retry else None)
    timed = _timed(roster, chair, courier)
    brake, wanted, deferred = blockers.brake(roster, chair), [], []
    for letter, delivery in sorted((entry for at, entry in timed if at <= now), key=schedule.urgent_first):
        repeat = delivery.rung_at or delivery.told_at
        if reason := obstacle or brake.on_rings(letter) or (repeat and _against_repeats(chair, way)):
            deferred.append(reason)
        else:
            wanted.append((letter, delivery))
    ring = _ring(chair, way.way, wanted[: roster.rules.letters_per_ring]) if wanted and way.way else None
    return RingPlan(
        ring=ring, deferred=tuple(deferred), again_at=min((at for at, _ in timed if at > now), default=None)
    )


def _obstacle(way: Reach, courier: Courier) -> str | None:
    if way.obstacle or way.state == "busy":
        return way.obstacle or Reason.BUSY
    if (way.way == "monitor") != (courier.role == "monitor"):
        return "other-courier"
    return Reason.HOUSE_UNSCANNED if courier.role == "facteur" and not way.in_view else None


def _against_repeats(chair: Chair, way: Reach) -> Reason | None:
    """Its user has stopped a turn, or turned a ring away. Only new mail may ring until the chair stirs."""
    if chair.ring.number and chair.ring.report in FINAL_REPORTS:
        return Reason(f"client-{chair.ring.report}")
    return Reason.INTERRUPTED if way.state == "interrupted" else None


def _timed(roster: Roster, chair: Chair, courier: Courier) -> list[tuple[int, Pending]]:
    """Each letter that will ever ring, with the time at which it does."""
    now = roster.now
    mail = roster.mail_of(chair) if courier.counting or courier.only else roster.foremost(chair).mail
    timed = [
        (at, (letter, delivery))
        for letter, delivery in mail
        if courier.only in (None, letter.id)
        and (at := schedule.ring_at(letter, delivery, now, roster.rules)) is not None
    ]
    if timed and (
        (courier.deferential and chair.turn.hooked) or roster.bells.is_listening(bell.WAITER, bell.chair_topic(chair))
    ):
        # A time in the future means that the clock was set back; a head start from it would not end.
        turn_at = chair.turn.since if chair.turn.since <= now else 0
        return [(at if _skewed(entry, now) else max(at, turn_at) + HEAD_START, entry) for at, entry in timed]
    return timed


def _skewed(entry: Pending, now: int) -> bool:
    letter, delivery = entry
    return max(letter.created_at, delivery.rung_at or 0, delivery.told_at or 0) > now + HEAD_START


def _ring(chair: Chair, way: str, wanted: list[Pending]) -> Ring:
    last = REMINDER_RINGS - 1
    return Ring(
        number=0,
        chair=chair,
        way=way,
        fresh=tuple(letter for letter, delivery in wanted if delivery.told_at is None),
        recalled=tuple(letter for letter, delivery in wanted if delivery.told_at is not None),
        final=all(delivery.reminder_rings == last for _, delivery in wanted),
    )


def _counted(write: Write, ring: Ring) -> set[str]:
    """The senders against whom the loop brake counts this ring."""
    return {box_of(letter.sender) for letter in ring.letters if not task_marks.is_listed(write.db, letter)}


def _carried(write: Write, chair: Chair, ring: Ring) -> Event:
    for letter in ring.letters:
        delivery = pending.delivery(write.db, letter, chair)
        count = "rings" if letter in ring.fresh else "reminder_rings"
        delivery = delivery.replace(rung_at=write.now, **{count: getattr(delivery, count) + 1})
        pending.save(write.db, chair, [(letter, delivery)])
        letters.stamp(write.db, letter, "carried_at", write.now)
        write.record("rung", chair.id, letter, way=ring.way, **({"final": True} if delivery.out_of_rings else {}))
    peers.update(write.db, chair, turn=chair.turn.replace(nudges=chair.turn.nudges + bool(_counted(write, ring))))
    return Event.PRINTED if ring.way == "monitor" else Event.CARRIED


def _failed(write: Write, chair: Chair, ring: Ring, failure: str) -> Event:
    if not chair.ring.failed:  # one line for a run of failures
        for letter in ring.letters:
            write.record("ring-failed", chair.id, letter, reason=failure)
    if ring.way == "monitor" or not write.roster.bells.is_listening(bell.MONITOR, bell.chair_topic(chair)):
        return Event.LOST
    write.alert_chair(chair)
    return Event.HANDED_OVER
