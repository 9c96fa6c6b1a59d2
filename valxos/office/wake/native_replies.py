"""What a session says back through its own SendMessage tool. It names no letter, and is never dropped."""

from ...harnesses import DIRECT
from ...host import processes
from ...model import push
from ...model.address import OPERATOR, POST_OFFICE, SESSION, short
from ...model.letter import BODY_BYTES, Letter, new_id
from ...model.peer import Caller, Chair, Session
from ...model.push import Answer, ClientReport
from ...model.record import Record
from ...store import letters, peers, pending, pushes
from ..mail import ack, inbox, send
from ..office import Write
from ..roster import Roster
from ..routes import unhooked

_RECENT_LETTERS = 200


class Writer(Record):
    """Who is at the other end of a connection, by the kernel's word and not its own."""

    pid: int
    session_id: str | None = None
    session: Session | None = None
    chair: Chair | None = None
    is_confirmed: bool = True  # or else we have only its own word

    @property
    def id(self) -> str:
        return self.chair.id if self.chair else SESSION + (self.session_id or "unknown")


def writer(roster: Roster, pid: int) -> Writer:
    session = next((each for each in DIRECT.sessions(roster.settings) if each.process.pid == pid), None)
    if session:
        chair = peers.by_process(roster.db, session.process, session.slot)
        return Writer(pid=pid, session_id=session.session_id, session=session, chair=chair)
    if process := processes.identify(pid):  # a chair in a house that we do not scan, or a stranger
        return Writer(pid=pid, chair=peers.by_process(roster.db, process, ""))
    earlier = [each for each in unhooked.recent_pushes(roster, push.ANSWER_WINDOW) if each.pid == pid]
    return Writer(pid=pid, session_id=earlier[-1].session_id if earlier else None)  # it answered, and exited


def by_its_own_word(roster: Roster, frame: Answer | ClientReport) -> Writer:
    """For when the kernel gives none: macOS forgets a writer that closed before we could accept it."""
    if isinstance(frame, ClientReport):
        pids = [each.pid for frame_id in frame.frame_ids if (each := pushes.by_id(roster.db, frame_id))]
    else:
        live = DIRECT.sessions(roster.settings) if frame.socket else []
        pids = [each.process.pid for each in live if DIRECT.socket_of(each) == frame.socket]
    return writer(roster, pids[0]).replace(is_confirmed=False) if pids else Writer(pid=0)


def store(write: Write, who: Writer, answer: Answer, *, passed_on: bool = False) -> list[Letter]:
    """One response for each sender who wrote lately; with none, one for the operator unless `passed_on`."""
    asked = _asked(write, who)
    latest = {letter.sender: letter for letter in asked}
    if not latest and not passed_on:
        note = "[This session answered with SendMessage, and no recent letter shows to whom.]\n\n"
        return [_respond(write, who, note + answer.body, None)]
    askers = [*map(short, latest), *(["a script"] if passed_on else [])]
    note = f"[This may answer any of: {', '.join(askers)}.]\n\n" if len(askers) > 1 else ""
    note += "" if who.is_confirmed else "[The system could not confirm who wrote this.]\n\n"
    stored = [_respond(write, who, note + answer.body, question) for question in latest.values()]
    still_open = [letter for letter in asked if not letter.acked_at and letter.lapsed_at(write.now) is None]
    if len(still_open) == 1 and not passed_on and who.is_confirmed and _may_sign(write, who, still_open[0]):
        ack.mark_acked(write, who.id, still_open[0])
    if who.chair and not who.chair.turn.hooked:
        inbox.answer_ring(write, who.chair)
    return stored


def record_report(write: Write, who: Writer, report: ClientReport) -> None:
    """It is about the pushes that it names; or else, from a chair, about the ring that is outstanding."""
    detail = {"status": report.status, **({"reason": report.reason} if report.reason else {})}
    named = list(filter(None, (pushes.by_id(write.db, frame_id) for frame_id in report.frame_ids)))
    for each in named:
        if each.pid == who.pid:
            pushes.set_report(write.db, each, report.status)
            for letter in letters.by_seqs(write.db, [each.letter] if each.letter else []):
                write.record("receipt", who.id, letter, **detail)
    if not named and who.chair and (chair := peers.reread(write.db, who.chair)).ring.number:
        trouble = None if report.status == "delivered" else report.status
        peers.update(write.db, chair, ring=chair.ring.replace(report=trouble))
        for envelope, _ in write.roster.foremost(chair).mail:
            if envelope.insists(write.now) and envelope.created_at <= chair.ring.at:
                write.record("receipt", chair.id, envelope, **detail)


def _asked(write: Write, who: Writer) -> list[Letter]:
    """The letters that were put to this session in the last half hour, oldest first."""
    recent = unhooked.recent_pushes(write.roster, push.ANSWER_WINDOW)
    # By process: two processes can have one session id, and /clear gives a process another.
    seqs = {
        each.letter
        for each in recent
        if each.letter and each.may_have_arrived and each.report in (None, "delivered")
        if each.pid == who.pid and (who.session_id or who.chair)
    }
    if who.chair:
        for box in write.roster.scope(who.chair.lineage).all_boxes:
            seqs.update(pending.told_since(write.db, box, who.chair, write.now - push.ANSWER_WINDOW, _RECENT_LETTERS))
    return [letter for letter in letters.by_seqs(write.db, sorted(seqs)) if letter.source != POST_OFFICE]


def _may_sign(write: Write, who: Writer, letter: Letter) -> bool:
    """A chair that was only rung has not read the letter, whatever it says."""
    if letter.address.startswith(SESSION) or who.chair is None:
        return True
    shown = pending.delivery(write.db, letter, who.chair).told_at is not None
    return shown and ack.may_acknowledge(write, Caller.at(who.chair), letter)


def _within_limit(body: str) -> str:
    """Its writer cannot be refused, so its reader is told."""
    data = body.encode()
    if len(data) <= BODY_BYTES:
        return body
    note = f"[This answer had {len(data):,} bytes, and a letter holds 1 MiB. Its end was cut: ask for the rest.]\n\n"
    return (note.encode() + data)[:BODY_BYTES].decode(errors="ignore")


def _respond(write: Write, who: Writer, body: str, question: Letter | None) -> Letter:
    letter_id, to = new_id(), question.sender if question else write.office.settings.operator or OPERATOR
    response = Letter(
        id=letter_id,
        sender=who.id,
        recipient=to,
        address=to,
        thread=question.thread if question else letter_id,
        subject=question.subject if question else None,
        reply_to=question.id if question else None,
        body=_within_limit(body),
        type="response",
        created_at=write.now,
    )
    if question:
        write.record("answered", who.id, question, reply=letter_id)
    return send.store_letter(write, response)
