"""Taking a packet in, in one transaction. To take the same one twice changes nothing.

A neighbour can touch only the letters that have crossed its own link. Of any other, it gets the
same answer whether or not there is such a letter.
"""

from ...model.address import POST_OFFICE, box_of, split_office
from ...model.letter import Letter, new_id
from ...model.link import HUB, SOURCE, Crossing
from ...model.quoting import quoted
from ...model.reasons import OF_THE_LINK, Reason
from ...office import Write
from ...office.mail import ack, notices, send, status
from ...office.tasks import outcomes
from ...store import conversations, crossings, letters, offices
from ...store.database import Database
from . import lives, rosters
from .packets import Item, Packet, Parcel, Receipt, Verdict
from .side import Side

FORGED, FOREIGN, ID_TAKEN, NO_OFFICE = "forged-sender", "foreign-letter", "id-taken", "unknown-office"
TOO_LARGE = "too-large"
_NOTICE = "notice-"  # our own notices have ids that can be foretold, and must find them free
_OF_THE_READER = frozenset(reason for reason in Reason if OF_THE_LINK not in reason.implies)
_MOST_VERSIONS = 5  # a parcel is mended and offered again only so often


def unpack(write: Write, side: Side, packet: Packet) -> list[Verdict]:
    """Gives the verdicts, which may be sent once the write has committed."""
    in_step, must_answer = lives.meet(write, side.neighbour, packet)
    answer = [lives.ANSWER] if must_answer else []
    if not in_step:
        return answer
    offices.set_seen(write.db, side.neighbour, write.now)
    if packet.rosters:
        rosters.take(write, side, packet.rosters)  # first: routing has yet to look at the offices
    for verdict in packet.verdicts:
        _settle(write, side, verdict)
    refusals: list[tuple[Item, str | None]] = [(each, _store(write, side, each)) for each in packet.letters]
    refusals += [(each, _note(write, side, each)) for each in packet.receipts]
    return answer + [Verdict(id=item.id, version=item.version, refusal=refusal) for item, refusal in refusals]


def give_up(write: Write, crossing: Crossing, refusal: str) -> None:
    """The letter stays here, unacknowledged, and its sender is told."""
    crossings.update(write.db, crossing, confirmed=crossing.version, refusal=refusal)
    letter = _letter(write, crossing)
    write.record("refused", crossing.neighbour, letter, reason=refusal)
    if box_of(letter.sender) != POST_OFFICE:
        notices.notify(
            write, letter, "refused", f"the office {crossing.neighbour} refused it ({quoted(refusal, 200)})."
        )


def note_delay(write: Write, crossing: Crossing, cause: str) -> None:
    """A letter has failed to cross where others do. It is tried again, and its sender is told once."""
    crossings.update(write.db, crossing, obstacle=Reason.LINK_TOO_SLOW)
    letter = _letter(write, crossing)
    notices.notify(write, letter, "too-slow", f"it is large, and has failed to cross ({quoted(cause, 200)}).")


def is_dropped(db: Database, letter: Letter) -> bool:
    """Of a bulky letter that was withdrawn, only that fact crosses."""
    return letter.withdrawn_at is not None and crossings.is_bulky(db, letter.seq)


def _store(write: Write, side: Side, parcel: Parcel) -> str | None:
    """Gives the refusal, if there is one."""
    db, (destination, reader) = write.db, split_office(parcel.to)
    if not side.neighbour_speaks_for(split_office(parcel.sender)[0]):
        return FORGED
    onward = side.own == HUB and write.roster.neighbour(destination) not in (None, side.neighbour)
    if destination != side.own and not onward:
        return NO_OFFICE
    address = parcel.to if onward else reader
    if earlier := crossings.by_ref(db, side.neighbour, parcel.id):
        return _again(write, earlier, parcel, address)
    free = [each for each in (parcel.own_id, parcel.id) if each and _is_free(db, each)]
    if not free:
        return ID_TAKEN
    named = {ref: crossings.by_ref(db, side.neighbour, ref) for ref in (parcel.reply_to, parcel.resent_from) if ref}
    known: dict[str | None, Letter] = {ref: _letter(write, crossing) for ref, crossing in named.items() if crossing}
    if len(known) < len(named):
        return FOREIGN
    question = known.get(parcel.reply_to)
    opened = _opened(parcel, address, question, known.get(parcel.resent_from), write.now)
    letter = send.store_letter(write, opened.replace(id=free[0]))
    crossings.add(db, Crossing(letter=letter.seq, neighbour=side.neighbour, outward=False, ref=parcel.id))
    if onward and parcel.own_id:
        crossings.pass_on_as(db, letter, parcel.id)
    unseen = filter(None, (crossings.by_ref(db, side.neighbour, ref) for ref in dict.fromkeys(parcel.crossed)))
    conversations.note_crossing(db, letter, letters.without_bodies(db, [each.letter for each in unseen]))
    if question and box_of(question.sender) != box_of(letter.sender):
        write.record("answered", letter.sender, question, reply=letter.id)
    if parcel.task_role:
        outcomes.arrive(write, letter, parcel.task_role, parcel.task_listed)
    if parcel.withdrawn:
        status.mark_withdrawn(write, letter.sender, letter)
    return None


def _is_free(db: Database, letter_id: str) -> bool:
    return not (letters.by_id(db, letter_id) or letters.in_batch(db, letter_id) or letter_id.startswith(_NOTICE))


def _again(write: Write, crossing: Crossing, parcel: Parcel, address: str) -> str | None:
    """Our verdict was lost; or else that office was made anew, and has given an old id to a new letter."""
    letter = _letter(write, crossing)
    if crossing.outward or (letter.sender, letter.recipient, letter.body) != (parcel.sender, address, parcel.body):
        return ID_TAKEN
    crossings.owe_receipt(write.db, letter.seq)
    _await_again(write, letter, parcel.awaited_for)
    if parcel.withdrawn:
        status.mark_withdrawn(write, letter.sender, letter)
    return None


def _await_again(write: Write, letter: Letter, span: int | None) -> None:
    if span and span > 0 and write.now + span > (letter.awaited_until or 0):
        letters.set_awaited(write.db, letter, write.now + span)
        write.alert(write.roster.route(letter.address))


def _opened(parcel: Parcel, address: str, question: Letter | None, replaced: Letter | None, now: int) -> Letter:
    return Letter(
        **parcel.model_dump(include={"id", "sender", "thread", "subject", "body", "priority", "type", "sender_model"}),
        recipient=address,
        address=address,
        source=SOURCE,
        reply_to=question.id if question else None,
        interim=parcel.interim,
        resent_from=replaced.id if replaced else None,
        created_at=now - max(0, parcel.age),
        expires_at=None if parcel.expires_in is None else now + parcel.expires_in,
        awaited_until=None if parcel.awaited_for is None else now + parcel.awaited_for,
    )


def _note(write: Write, side: Side, receipt: Receipt) -> str | None:
    crossing = crossings.by_ref(write.db, side.neighbour, receipt.id)
    if crossing is None or (not crossing.outward and (receipt.carried or receipt.shown or receipt.acknowledged)):
        return FOREIGN  # only its reader's office can say that a letter was read
    letter = _letter(write, crossing)
    if receipt.withdrawn:
        status.mark_withdrawn(write, side.neighbour if crossing.outward else letter.sender, letter)
    if crossing.outward:
        _follow(write, crossing, letter, receipt)
    else:
        _await_again(write, letter, receipt.awaited_for)
        if letter.acked_at:  # which its sender's office seems not to know
            crossings.owe_receipt(write.db, letter.seq)
    return None


def _follow(write: Write, crossing: Crossing, letter: Letter, receipt: Receipt) -> None:
    if receipt.carried and letters.stamp(write.db, letter, "carried_at", write.now):
        write.record("crossed", split_office(letter.address)[0], letter)
    if receipt.shown and letters.stamp(write.db, letter, "delivered_at", write.now):
        write.record("shown", letter.address, letter, via="link")
    if receipt.acknowledged:
        ack.mark_acked(write, letter.address, letter)
    obstacle = receipt.obstacle if receipt.obstacle in _OF_THE_READER else None
    if obstacle != crossing.obstacle:
        crossings.update(write.db, crossing, obstacle=obstacle)
        crossings.owe_receipt(write.db, letter.seq)
    if split_office(letter.sender)[0]:
        write.alert(write.roster.route(letter.sender))  # it passed through, and its office is owed the news


def _tell_origin(write: Write, letter: Letter) -> None:
    if split_office(letter.sender)[0]:
        crossings.owe_receipt(write.db, letter.seq)
        write.alert(write.roster.route(letter.sender))


def _settle(write: Write, side: Side, verdict: Verdict) -> None:
    crossing = crossings.by_ref(write.db, side.neighbour, verdict.id)
    if crossing is None or not crossing.confirmed < verdict.version <= crossing.version:
        return
    if not crossing.outward or crossing.confirmed:
        crossings.update(write.db, crossing, confirmed=verdict.version)
        if crossing.outward:
            _tell_origin(write, _letter(write, crossing))  # of a withdrawal, that it has arrived
    elif verdict.refusal is None:
        crossings.update(write.db, crossing, confirmed=verdict.version, refusal=None)
        if crossing.obstacle == Reason.LINK_TOO_SLOW:
            crossings.update(write.db, crossing, obstacle=None)
    elif verdict.version == crossing.version:  # or else it is being offered again already
        _mend(write, crossing, verdict.refusal)


def _mend(write: Write, crossing: Crossing, refusal: str) -> None:
    """Senders choose ids, so two can meet; and an office restored from a backup may have lost a question."""
    if is_dropped(write.db, _letter(write, crossing)):
        crossings.update(write.db, crossing, confirmed=crossing.version, refusal=TOO_LARGE)
    elif refusal not in (ID_TAKEN, FOREIGN) or (crossing.refusal and crossing.version >= _MOST_VERSIONS):
        give_up(write, crossing, refusal)
    else:
        ref = new_id() if refusal == ID_TAKEN else crossing.ref
        crossings.update(write.db, crossing, ref=ref, refusal=refusal, version=crossing.version + 1)


def _letter(write: Write, crossing: Crossing) -> Letter:
    return letters.by_seqs(write.db, [crossing.letter])[0]
