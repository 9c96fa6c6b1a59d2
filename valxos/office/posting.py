"""Posting: one letter for each recipient, all in one durable transaction."""

from __future__ import annotations

import os

from ..model.address import POST_OFFICE, TABLE, box_of, short, split_office
from ..model.errors import Refusal
from ..model.letter import Draft, Letter, check_recipient_count, checked
from ..model.peer import Caller
from ..model.reports import Chime, Posted, Posting
from ..store import letters
from . import abroad, acknowledging, cards, finding, plain, reach, seating, tables
from .office import Office, Write

NOBODY = ("unknown", "unknown-chair", "away", "no-session")  # what a strict send refuses


def post(office: Office, caller: Caller, draft: Draft) -> Posting:
    """A letter that nobody can take yet is stored all the same, and the answer says why it waits."""
    draft = checked(draft)
    with office.write(durable=True) as write:
        if caller.chair is None:
            cards.refresh(write, caller.name)
        if draft.thread and finding.is_short_form(draft.thread):
            draft = draft.but(thread=finding.thread(office, draft.thread))
        if stored := letters.by_key(write.db, draft.key, caller.id) if draft.key else []:
            posting = _replay(write, caller, draft, stored)
        else:
            stored, posting = _store(write, caller, draft)
        for letter in stored:
            write.alert(write.roster.route(letter.address))
    return posting.but(letters=tuple(outlook(write, letter) for letter in stored))


def deposit(write: Write, letter: Letter, *, key: str | None = None, review: bool = False) -> Letter:
    """Store one letter that is ready, and alert its reader. Every new letter comes through here."""
    route = write.roster.route(letter.address)
    if route.kind == "plain":
        letter = letter.but(address=plain.pinned(write.office, write.roster, letter.address))
        route = write.roster.route(letter.address)
    if route.direct and route.holder:  # a session can be renamed, and its mail must not go astray
        letter = letter.but(address=route.holder.id)
    letter = letters.add(write.db, letter, key=key, review=review)
    write.record("posted", letter.sender, letter)
    if route.kind == "link" and (neighbour := write.roster.neighbour(split_office(letter.address)[0])):
        abroad.dispatch(write, letter, neighbour)
    if route.kind == "ambiguous":
        write.record("held", None, letter, reason="ambiguous")
    write.alert(route)
    return letter


def outlook(write: Write, letter: Letter) -> Posted:
    """Once the write has committed: what its sender should know of a letter's chances."""
    hindrance = None if letter.acked_at else reach.hindrance(write.office, write.roster, letter)
    route = write.roster.route(letter.address)
    chime = write.chime(route)
    if route.kind == "link":
        chime = Chime(heard=abroad.is_kept(write.roster), path=chime.path)
    return Posted(letter=letter, hindrance=hindrance, chime=chime)


def address_for(write: Write, typed: str) -> str:
    """What a sender means by an address: it is tried at home first, then in the linked offices."""
    if write.roster.route(typed).kind not in ("unknown", "link") or not write.roster.offices:
        return typed
    return abroad.pinned(write.office, write.roster, typed)


def new_id(prefix: str = "msg") -> str:
    """A version 4 UUID, without the cost of importing `uuid`."""
    digits = os.urandom(16).hex()
    variant = "89ab"[int(digits[16], 16) % 4]
    return f"{prefix}-{digits[:8]}-{digits[8:12]}-4{digits[13:16]}-{variant}{digits[17:20]}-{digits[20:]}"


def _store(write: Write, caller: Caller, draft: Draft) -> tuple[list[Letter], Posting]:
    question = _question(write, caller, draft.reply_to) if draft.reply_to else None
    recipients = _recipients(write, caller, draft, question)
    several = draft.broadcast or len(recipients) > 1 or len(draft.to) > 1 or any(map(_is_table, draft.to))
    if draft.strict:
        _refuse_unknown(write, recipients)
    batch = new_id("batch") if several else None
    wanted = [draft.key and (f"{draft.key}#{to}" if several else draft.key) for to in recipients]
    ids = [each if each and not letters.by_id(write.db, each) else new_id() for each in wanted]
    stored = []
    for to, letter_id in zip(recipients, ids, strict=True):
        letter = _letter(write, caller, draft, question, to, letter_id, batch)
        stored.append(deposit(write, letter, key=draft.key, review=True))
    acknowledged = None
    if question and draft.to and not any(box_of(each.address) == box_of(question.sender) for each in stored):
        question = None  # it was passed on to others, and its sender still has no answer
    if question and not write.roster.scope(caller.name).holds(question.sender):
        write.record("answered", caller.id, question, reply=ids[0])
    if question and not draft.keep_open and acknowledging.may_acknowledge(write, caller, question):
        acknowledged = acknowledging.sign(write, caller.id, question).id
    return stored, Posting(
        caller=caller,
        letters=(),
        several=several,
        asked_for=",".join(draft.to),
        dropped={},
        key_taken=draft.key if draft.key and ids != wanted else None,
        acknowledged=acknowledged,
    )


def _letter(
    write: Write, caller: Caller, draft: Draft, question: Letter | None, to: str, letter_id: str, batch: str | None
) -> Letter:
    return Letter(
        seq=0,
        id=letter_id,
        sender=caller.id,
        recipient=to,
        address=address_for(write, to),
        thread=draft.thread or (question.thread if question else batch or letter_id),
        subject=draft.subject or (question.subject if question else None),
        body=draft.body,
        priority=draft.priority or "normal",
        type=draft.type or ("broadcast" if draft.broadcast else "response" if question else "message"),
        sender_model=draft.sender_model,
        batch=batch,
        reply_to=question.id if question else None,
        interim=draft.keep_open,
        created_at=write.now,
        expires_at=None if draft.expires_seconds is None else write.now + int(draft.expires_seconds * 1000),
        awaited_until=write.now + int(draft.wait_seconds * 1000) if draft.wait_seconds else None,
    )


def _question(write: Write, caller: Caller, typed: str) -> Letter:
    question = finding.letter(write.office, write.roster, caller, typed)
    if not finding.is_party(write.office, write.roster, caller, question):
        raise Refusal("not-a-party", f"{question.id} is not from or to {caller.name}, who cannot reply to it")
    if question.source == POST_OFFICE:
        raise Refusal("no-reply", f"{question.id} is a notice from the office, which reads no mail: acknowledge it")
    return question


def _recipients(write: Write, caller: Caller, draft: Draft, question: Letter | None) -> list[str]:
    """Two addresses that lead to the same reader get one letter."""
    if draft.broadcast:
        addresses = _everyone(write, caller, draft.same_repository)
    else:
        addresses = _parties(write, caller, question, draft) if question else []
        for to in draft.to:
            addresses += tables.others_at(write, caller, to[len(TABLE) :]) if _is_table(to) else [to]
    distinct: dict[object, str] = {}
    for typed in addresses:
        route = write.roster.route(address := address_for(write, typed))
        distinct.setdefault(route.holder.key if route.holder else address if route.direct else route.name, typed)
    if not draft.broadcast:
        check_recipient_count(len(distinct))
    return list(distinct.values())


def _is_table(address: str) -> bool:
    return address.lower().startswith(TABLE)


def _parties(write: Write, caller: Caller, question: Letter, draft: Draft) -> list[str]:
    """A reply goes to the letter's sender; a reply to one's own letter follows it up."""
    mine = write.roster.scope(caller.name)
    own = question.sender == caller.id or (mine.holds(question.sender) and not mine.holds(question.address))
    first = question.address if own else question.sender
    if not draft.reply_all:
        return [] if draft.to else [first]
    others = [letter.address for letter in letters.in_batch(write.db, question.batch or "")]
    return [first, *(to for to in others if not write.roster.route(to).leads_to(caller))]


def _everyone(write: Write, caller: Caller, same_repository: bool) -> list[str]:
    peers = write.roster.everyone()
    if same_repository:
        here = caller.chair.repository if caller.chair else None
        here = here or seating.place_of(write.office.settings, cards.working_folder())["repository"]
        if here is None:
            raise Refusal("no-repository", f"{caller.name} is in no git repository, so it has none to write to")
        peers = [peer for peer in peers if peer.repository == here]
    routes = {name: write.roster.route(name) for name in sorted({peer.lineage for peer in peers})}
    return [name for name, route in routes.items() if route.kind != "unknown" and route.name != caller.name]


def _refuse_unknown(write: Write, recipients: list[str]) -> None:
    for to in recipients:
        hindrance = reach.routing_hindrance(write.office, write.roster.route(address_for(write, to)))
        if hindrance and hindrance.code in NOBODY:
            suggestions = hindrance.suggestions
            advice = f"did you mean {' or '.join(suggestions)}?" if suggestions else "valxos-peers lists who is"
            raise Refusal(
                "unknown-recipient",
                f"nobody is in service as {short(to)}, so nothing was sent: {advice}",
                suggestions=list(suggestions),
            )


def _replay(write: Write, caller: Caller, draft: Draft, stored: list[Letter]) -> Posting:
    """Nothing is stored again, but a sender that waits again is awaited anew."""
    for letter in stored if draft.wait_seconds else ():
        letters.set_awaited(write.db, letter, write.now + int((draft.wait_seconds or 0) * 1000))
    first, several = stored[0], stored[0].batch is not None
    dropped = {
        field: value
        for field in ("body", "subject", "thread", "priority", "type", "sender_model")
        if (value := getattr(draft, field)) is not None and value != getattr(first, field)
    }
    served = {write.roster.route(to).name.lower() for letter in stored for to in (letter.recipient, letter.address)}
    left_out = [to for to in draft.to if write.roster.route(to).name.lower() not in served]
    if left_out := [to for to in left_out if not (several and _is_table(to))]:
        dropped["recipient"] = ",".join(left_out)
    asked_for = ",".join(draft.to) or first.recipient
    return Posting(caller=caller, letters=(), several=several, asked_for=asked_for, replayed=True, dropped=dropped)
