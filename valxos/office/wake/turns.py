"""What a hook does to the office: it notes where the session is in its turn, and fetches what is due."""

from ...host import idle
from ...model import lease, schedule, wake
from ...model.delivery import Backlog, Delivery, Event, Pending
from ...model.letter import Envelope
from ...model.peer import Caller, Chair
from ...model.reasons import Reason
from ...model.turn import Due, Shown, Signal
from ...store import foremost, letters, overlaps, peers, pending
from ...store import sessions as kept
from ..mail import inbox
from ..names import sessions
from ..office import Office, Write
from ..roster import Roster
from ..routes import blockers, operators_address
from . import answers, cautions, dialogs

ENDED_LIMIT = 5  # the next hook names the next ones
LETTERS_LIMIT = 50  # more than any hook's budget can hold


def begin(write: Write, seen: Chair, signal: Signal) -> Due:
    """Call `record` afterwards, with what was really put out."""
    stored = peers.reread(write.db, seen)
    if signal.moment == "end":
        write.retire(stored, "dead", proof="session-end")
        return Due(chair=stored, now=write.now)
    # Routing reads these from the store, so they go in first.
    session = stored.session.replace(title=seen.session.title, attended=seen.session.attended)
    stored = sessions.update(write, stored, session=session)
    answers.settle(write, stored, signal)
    dialogs.note(write, stored, None)  # the session has gone on
    before = write.roster.foremost(stored)
    due, mail = _look(write.roster, stored, signal, before)
    if before.partial and (event := signal.means(stored)):  # it is just as true of the letters out of view
        for address in write.roster.mailbox(Caller.at(stored)).own:
            foremost.advance(write.db, address, stored, event)
    due = cautions.attach(write, due, signal)
    turn = due.chair.turn
    if due.cancel:
        mail, turn = _cancelled(write, stored, mail), turn.replace(busy=False)
    elif due.hold:
        mail, turn = _held(write, due.chair, mail), turn.replace(busy=True, nudges=turn.nudges + 1)
    changed = [entry for entry, old in zip(mail, before.mail, strict=True) if entry != old]
    pending.save(write.db, stored, changed)
    if turn.busy != stored.turn.busy or signal.moment in ("start", "prompt"):
        turn = turn.replace(since=write.now)
    chair = due.chair.replace(turn=turn, last_seen=sessions.last_seen(stored, write.now))
    if changed or signal.moment in ("start", "stop", "failure") or _needs_tool_hook(stored) != _needs_tool_hook(chair):
        write.alert_chair(chair)
    elif turn != stored.turn:
        write.alert_watchers()
    due = answers.without_reminders(write.roster, due)
    return due.replace(chair=sessions.update(write, stored, **vars(chair)))


def peek(roster: Roster, chair: Chair, signal: Signal) -> Due:
    """What `begin` would give, with nothing written."""
    return _look(roster, chair, signal, roster.foremost(chair))[0]


def record(write: Write, due: Due, signal: Signal, shown: Shown) -> None:
    inbox.mark(write, Caller.at(due.chair), shown, f"{signal.moment} hook", Event.ATTACHED)
    kept.forget_ended(write.db, due.chair, shown.ended)
    cautions.record(write, due)


def keep_marker(office: Office, chair: Chair) -> int | None:
    """Set or remove the chair's idle marker. Gives the time at which it must next be removed."""
    roster = office.roster()
    due_at, now = _next_mention(roster, chair), roster.now
    if (due_at is None or due_at > now) != idle.is_marked(office.paths, chair):
        with office.write() as write:  # look again under the lock: a letter may have come in between
            chair, now = peers.reread(write.db, chair), write.now
            due_at = _next_mention(write.roster, chair)
            (idle.mark if due_at is None or due_at > now else idle.unmark)(office.paths, chair)
    return due_at if due_at and due_at > now else None


def _needs_tool_hook(chair: Chair) -> bool:
    """A host of several sessions can begin a turn with no prompt, and then only that hook tells of it."""
    return bool(chair.session.slot) and not chair.turn.busy


def _next_mention(roster: Roster, chair: Chair) -> int | None:
    mailbox, now = roster.mailbox(Caller.at(chair)), roster.now
    if _needs_tool_hook(chair) or dialogs.is_noted(roster, chair):  # that hook ends it
        return now
    if not chair.in_service or any(pending.has_untold(roster.db, address, chair) for address in mailbox.own):
        return now
    if kept.ended_untold(roster.db, chair, 1) or overlaps.untold(roster.db, chair):
        return now
    if any(pending.uncopied(roster.db, address, chair, 1) for address in mailbox.copied):
        return now
    return min((schedule.mention_at(*entry, now, roster.rules) for entry in roster.foremost(chair).mail), default=None)


def _look(roster: Roster, chair: Chair, signal: Signal, backlog: Backlog) -> tuple[Due, list[Pending]]:
    """What is due, and how the chair's mail stands after this call."""
    if signal.moment == "prompt" and not chair.turn.busy:
        signal = signal.replace(mid_turn=False)  # whatever keeps the session busy, it is no turn that we saw begin
    mail = backlog.mail
    if event := signal.means(chair):
        mail = [(letter, state.after(event)) for letter, state in mail]
    return _due(roster, _moved(roster, chair, signal), signal, backlog.replace(mail=mail)), mail


def _moved(roster: Roster, chair: Chair, signal: Signal) -> Chair:
    """The chair as this hook call shows it to be."""
    turn = chair.turn.replace(
        hooked=True,
        bypass=chair.turn.bypass if signal.bypass is None else signal.bypass,
        nudges=0 if signal.typed else chair.turn.nudges,
        busy=chair.turn.busy if signal.mid_turn else signal.opens_turn or signal.moment in ("prompt", "tool"),
    )
    # A prompt is its own ring, or has that ring queued right behind it.
    ring = chair.ring.after(lease.Event.ANSWERED, roster.rules) if signal.moment == "prompt" else chair.ring
    session = chair.session.replace(session_id=signal.session_id)
    return chair.replace(session=session, turn=turn, ring=ring, model=signal.model or chair.model)


def _due(roster: Roster, chair: Chair, signal: Signal, backlog: Backlog) -> Due:
    now, mailbox = roster.now, roster.mailbox(Caller.at(chair))
    mail = schedule.live_first(backlog.mail, now)
    withdrawn = sum(pending.count_withdrawn_unseen(roster.db, address) for address in mailbox.own)
    due = Due(chair=chair, now=now, partial=backlog.partial, withdrawn=withdrawn)
    if signal.moment == "start":
        waiting = tuple(letter for letter, _ in mail if letter.withdrawn_at is None)
        due = due.replace(waiting=waiting, more_waiting=backlog.beyond, colleagues=tuple(roster.everyone()))
        due = due.replace(operator=operators_address(roster))
        if not (signal.mid_turn and chair.turn.busy):
            return due  # no turn begins here, so a body would only be dropped
    if signal.moment == "failure" or (signal.moment == "prompt" and signal.mid_turn):
        return due  # no model may ever read what these attach
    if signal.ring and chair.turn.bypass and blockers.reach(roster, chair).obstacle is Reason.BYPASS:
        return due.replace(cancel=True)
    holding = _holding(roster, chair, mail) if signal.moment == "stop" else set()
    if signal.moment == "stop" and not holding:
        return due
    owed = [letter.seq for letter, delivery in mail if _owes_body(letter, delivery)]
    loaded = inbox.first_items(roster, owed[:LETTERS_LIMIT])
    ended = letters.one_by_one(roster.db, kept.ended_untold(roster.db, chair, ENDED_LIMIT))
    return due.replace(
        hold=bool(holding),
        letters=loaded,
        more=len(owed) - len(loaded) + backlog.beyond,
        reminders=tuple(
            letter
            for letter, delivery in mail
            if not _owes_body(letter, delivery)
            and (letter.seq in holding or schedule.mention_at(letter, delivery, now, roster.rules) <= now)
        ),
        ended=tuple(letter.without_body() for letter in ended),
        copies=inbox.copies(roster, chair, mailbox),
    )


def _owes_body(letter: Envelope, delivery: Delivery) -> bool:
    """A withdrawn letter is only named."""
    return delivery.owes_body and letter.withdrawn_at is None


def _holding(roster: Roster, chair: Chair, mail: list[Pending]) -> set[int]:
    """The seqs of the letters for which a stop is held."""
    holding = [letter for letter, delivery in mail if schedule.holds_stop(letter, delivery, roster.now)]
    if not holding or not wake.may_hold_stop(chair, blockers.policy(roster, chair)):
        return set()
    brake = blockers.brake(roster, chair)
    return {letter.seq for letter in holding if not brake.on_stops(letter)}


def _held(write: Write, chair: Chair, mail: list[Pending]) -> list[Pending]:
    holding = _holding(write.roster, chair, mail)
    for letter, _ in mail:
        if letter.seq in holding:
            write.record("stop-held", chair.id, letter)
    return [(each, schedule.after_held_stop(state) if each.seq in holding else state) for each, state in mail]


def _cancelled(write: Write, chair: Chair, mail: list[Pending]) -> list[Pending]:
    """That ring does not count, so the mail rings at once if the user allows it."""
    for letter, delivery in mail:
        if delivery.rings:
            write.record("held", chair.id, letter, reason="bypass")
    return [(letter, delivery.replace(rings=0)) for letter, delivery in mail]
