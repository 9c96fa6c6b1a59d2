"""Pushes as the store sees them: which are due, claiming one under a lease, and its outcome."""

from uuid import uuid4

from ...harnesses import DIRECT
from ...model import push, schedule
from ...model.address import SESSION
from ...model.letter import Envelope, Letter
from ...model.peer import Session
from ...model.push import Push
from ...model.record import Record
from ...store import letters, pending, pushes
from .. import routes
from ..office import Office, Write
from ..roster import Roster
from ..routes import unhooked

RETRY = 2_000  # when a session has no room for more


class Claim(Record):
    push: Push
    letter: Letter
    session: Session
    number: int  # 1 for the first push of this letter


class PushPlan(Record):
    claims: tuple[Claim, ...] = ()
    deferred: tuple[str, ...] = ()  # a reason for each letter that is due, yet not pushed
    again_at: int | None = None


def claim(office: Office, address: str, only: str | None = None) -> PushPlan:
    """Claim what is due at one `session:` address, urgent mail first."""
    roster = office.roster()
    now, waiting = roster.now, sorted(pending.at(office.db, address, None), key=schedule.urgent_first)
    timed = [(_push_at(office, letter, now), letter) for letter, _ in waiting if only in (None, letter.id)]
    due = [letter for at, letter in timed if at is not None and at <= now]
    again_at = min((at for at, _ in timed if at is not None and at > now), default=None)
    if not due:
        return PushPlan(again_at=again_at)
    if blocker := routes.why_nobody(roster, roster.route(address)):
        return PushPlan(deferred=(blocker.code,) * len(due))
    claims: list[Claim] = []
    deferred = []
    for session in unhooked.find(roster, address)[:1]:
        for letter in due[: office.rules.letters_per_ring]:
            reason = _obstacle(roster, session, letter, awake=bool(claims))
            if reason:
                deferred.append(reason)
            elif claimed := _claim(office, session, letter):
                claims.append(claimed)
    more = "no-room" in deferred or len(due) > office.rules.letters_per_ring
    return PushPlan(claims=tuple(claims), deferred=tuple(deferred), again_at=now + RETRY if more else again_at)


def finish(office: Office, claimed: Claim, failure: str | None = None) -> None:
    letter, reader = claimed.letter, SESSION + claimed.session.session_id
    with office.write() as write:
        failed_before = any(not each.may_have_arrived for each in pushes.of_letter(write.db, letter)[-2:-1])
        pushes.finish(write.db, claimed.push, failure or push.SENT)
        letters.count_attempt(write.db, letter)
        if failure is None:
            letters.stamp(write.db, letter, "carried_at", write.now)
            write.record("pushed", reader, letter)
        elif not failed_before:  # one line for a run of failures
            write.record("ring-failed", reader, letter, reason=failure)


def begin(write: Write, session: Session, letter: Envelope | None = None) -> Push:
    """Put a frame on record before it is written, so that its receipt finds it."""
    frame_id = str(uuid4())
    seq = letter.seq if letter else None
    begun = Push(id=frame_id, at=write.now, session_id=session.session_id, pid=session.process.pid, letter=seq)
    pushes.add(write.db, begun)
    return begun


def has_room(roster: Roster, session: Session) -> bool:
    recent = [each for each in unhooked.recent_pushes(roster, push.ANSWER_WINDOW) if each.pid == session.process.pid]
    return push.has_room(recent, DIRECT.state(roster.settings, session), roster.now)


def trouble_with(roster: Roster, frame_id: str) -> str | None:
    """What the client has reported of a frame, if it did not deliver it."""
    sent = pushes.by_id(roster.db, frame_id)
    return sent.report if sent and sent.report != "delivered" else None


def _push_at(office: Office, letter: Envelope, now: int) -> int | None:
    earlier = pushes.of_letter(office.db, letter)
    if letter.lapsed_at(now) is not None or (letter.priority == "low" and letter.carried_at):
        return None
    return push.push_at(earlier, now, office.rules)


def _obstacle(roster: Roster, session: Session, letter: Envelope, *, awake: bool) -> str | None:
    if letter.priority == "low" and not (awake or DIRECT.state(roster.settings, session).busy):
        return "quiet"  # it wakes nobody, so it goes only when there is a turn to join
    return unhooked.obstacle(roster, session, letter) or (None if has_room(roster, session) else "no-room")


def _claim(office: Office, session: Session, envelope: Envelope) -> Claim | None:
    with office.write() as write:  # look again under the lock: another courier may have been quicker
        (letter,) = letters.by_seqs(write.db, [envelope.seq])
        at = _push_at(office, letter, write.now)
        if letter.acked_at or at is None or at > write.now:
            return None
        number = 1 + sum(each.may_have_arrived for each in pushes.of_letter(write.db, letter))
        return Claim(push=begin(write, session, letter), letter=letter, session=session, number=number)
