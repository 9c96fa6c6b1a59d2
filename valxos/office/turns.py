"""What a hook does to the office: it notes where the session is in its turn, and fetches what is due."""

from __future__ import annotations

from ..host import idle
from ..model import schedule, wake
from ..model.errors import OfficeBusy
from ..model.peer import Caller, Peer
from ..model.schedule import Pending
from ..model.turn import Due, Shown, Signal
from ..store import peers, pending
from . import reach, reading, seating
from .office import Office, Write
from .roster import Roster

LETTERS_LIMIT = 50  # more than any hook's budget can hold


def begin(office: Office, chair: Peer, signal: Signal) -> Due:
    """Call `record` with what was really put out. A locked office still gives the mail, unrecorded."""
    if signal.moment == "prompt" and not chair.busy:
        signal = signal.but(mid_turn=False)  # whatever keeps the session busy, it is no turn that we saw begin
    try:
        with office.write() as write:
            return _begin(write, chair, signal)
    except OfficeBusy as busy:
        if signal.moment in ("stop", "failure", "end"):
            raise  # a held stop that is not counted could be held for ever
        roster = office.roster()
        mail = [(letter, _settled(delivery, chair, signal)) for letter, delivery in roster.mail_of(chair)]
        return _due(office, roster, _moved(chair, signal), signal, mail, office.now()).but(unrecorded=busy)


def record(office: Office, due: Due, signal: Signal, shown: Shown) -> None:
    if shown.whole or shown.begun or shown.recalled or shown.copies:
        with office.write() as write:
            reading.mark(write, Caller.at(due.chair), shown, f"{signal.moment} hook", "provisional")


def keep_marker(office: Office, chair: Peer) -> int | None:
    """Set or remove the chair's idle marker. Gives the time at which it must next be removed."""
    now = office.now()
    due_at = _next_mention(office, office.roster(), chair, now)
    if (due_at is None or due_at > now) != idle.is_marked(office.paths, chair):
        with office.write() as write:  # look again under the lock: a letter may have come in between
            chair, now = peers.by_key(write.db, chair.key), write.now
            due_at = _next_mention(office, write.roster, chair, now)
            (idle.mark if due_at is None or due_at > now else idle.unmark)(office.paths, chair)
    return due_at if due_at and due_at > now else None


def _next_mention(office: Office, roster: Roster, chair: Peer, now: int) -> int | None:
    mailbox = roster.mailbox(Caller.at(chair))
    if not chair.in_service or any(pending.has_untold(office.db, address, chair) for address in mailbox.own):
        return now
    if any(pending.uncopied(office.db, address, chair, 1) for address in mailbox.copied):
        return now
    return min((schedule.mention_at(*entry, now, office.rules) for entry in roster.mail_of(chair)), default=None)


def _begin(write: Write, seen: Peer, signal: Signal) -> Due:
    stored = peers.by_key(write.db, seen.key)
    if signal.moment == "end":
        write.retire(stored, "dead", proof="session-end")
        return Due(chair=stored, now=write.now)
    # Routing reads these from the store, so they go in first.
    stored = seating.update(write, stored, title=seen.title, attended=seen.attended)
    before = write.roster.mail_of(stored)
    mail = [(letter, _settled(delivery, stored, signal)) for letter, delivery in before]
    chair = _moved(stored, signal)
    due = _due(write.office, write.roster, chair, signal, mail, write.now)
    if due.cancel:
        mail, chair = _cancelled(write, chair, mail), chair.but(busy=False)
    elif due.hold:
        mail, chair = _held(write, chair, mail), chair.but(busy=True, nudges=chair.nudges + 1)
    changed = [entry for entry, old in zip(mail, before, strict=True) if entry != old]
    pending.save(write.db, chair, changed)
    if chair.busy != stored.busy or signal.moment in ("start", "prompt"):
        chair = chair.but(turn_at=write.now)
    chair = seating.update(write, stored, **vars(chair.but(last_seen=seating.last_seen(chair, write.now))))
    if changed or signal.moment in ("start", "stop", "failure"):
        write.alert_chair(chair)
    return due.but(chair=chair)


def _moved(chair: Peer, signal: Signal) -> Peer:
    """The chair as this hook call shows it to be."""
    chair = chair.but(
        hooked=True,
        session_id=signal.session_id,
        model=signal.model or chair.model,
        bypass=chair.bypass if signal.bypass is None else signal.bypass,
        nudges=0 if signal.typed else chair.nudges,
        busy=chair.busy if signal.mid_turn else signal.opens_turn or signal.moment in ("prompt", "tool"),
    )
    if signal.moment == "prompt":  # its own ring, or one that is queued right behind this prompt
        return chair.but(ring=None, ring_pause=0, ring_misses=0, ring_failed=False)
    return chair


def _settled(delivery: schedule.Delivery, chair: Peer, signal: Signal) -> schedule.Delivery:
    if signal.moment == "start" or signal.session_id != chair.session_id:
        return delivery if delivery.standing == "unseen" else delivery.but(standing="unseen")
    if signal.mid_turn:
        return delivery
    if delivery.standing == "provisional":  # another prompt, with no tool or stop between, means Esc
        return delivery.but(standing="seen" if signal.moment in ("tool", "stop") else "unseen")
    if delivery.standing == "fetched" and signal.typed:  # no hook followed that call, so it may have been given up
        return delivery.but(standing="unseen")
    return delivery


def _due(office: Office, roster: Roster, chair: Peer, signal: Signal, mail: list[Pending], now: int) -> Due:
    due, mail = Due(chair=chair, now=now), sorted(mail, key=schedule.urgent_first)
    if signal.moment == "start":
        due = due.but(waiting=tuple(letter for letter, _ in mail), colleagues=tuple(roster.everyone()))
        if not (signal.mid_turn and chair.busy):
            return due  # no turn begins here, so a body would only be dropped
    if signal.moment == "failure" or (signal.moment == "prompt" and signal.mid_turn):
        return due  # no model may ever read what these attach
    if signal.ring and chair.bypass and reach.reach(office, roster, chair).obstacle == "bypass":
        return due.but(cancel=True)
    holding = _holding(office, chair, mail, now) if signal.moment == "stop" else set()
    if signal.moment == "stop" and not holding:
        return due
    owed = [letter.seq for letter, delivery in mail if schedule.owes_body(delivery)]
    return due.but(
        hold=bool(holding),
        letters=reading.items(office, roster, owed[:LETTERS_LIMIT]),
        more=max(0, len(owed) - LETTERS_LIMIT),
        reminders=tuple(
            letter
            for letter, delivery in mail
            if not schedule.owes_body(delivery)
            and (letter.seq in holding or schedule.mention_at(letter, delivery, now, office.rules) <= now)
        ),
        copies=reading.copies(office, roster, chair, roster.mailbox(Caller.at(chair))),
    )


def _holding(office: Office, chair: Peer, mail: list[Pending], now: int) -> set[int]:
    """The seqs of the letters for which a stop is held."""
    holding = [letter for letter, delivery in mail if schedule.holds_stop(letter, delivery, now)]
    if not holding or not wake.may_hold_stop(chair, reach.policy(office, chair)):
        return set()
    brake = reach.Brake(office, chair, now)
    return {letter.seq for letter in holding if not brake.on_stops(letter)}


def _held(write: Write, chair: Peer, mail: list[Pending]) -> list[Pending]:
    holding = _holding(write.office, chair, mail, write.now)
    for letter, _ in mail:
        if letter.seq in holding:
            write.record("stop-held", chair.id, letter)
    return [(each, schedule.after_held_stop(state) if each.seq in holding else state) for each, state in mail]


def _cancelled(write: Write, chair: Peer, mail: list[Pending]) -> list[Pending]:
    """That ring does not count, so the mail rings at once if the user allows it."""
    for letter, delivery in mail:
        if delivery.rings:
            write.record("held", chair.id, letter, reason="bypass")
    return [(letter, delivery.but(rings=0)) for letter, delivery in mail]
