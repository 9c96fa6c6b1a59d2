"""Posting: one letter for each recipient, all in one transaction."""

from collections.abc import Sequence

from ...model.address import POST_OFFICE, TABLE, box_of, short
from ...model.errors import Refusal
from ...model.letter import Draft, Letter, check_recipient_count, new_id
from ...model.peer import Caller
from ...model.quoting import token, tokens
from ...model.reasons import NOBODY
from ...model.reports import Posted, Posting
from ...store import conversations, letters, search
from .. import routes
from ..names import cards, groups, projects, sessions
from ..office import Write
from . import ack, lookup, replays, unseen


def post(write: Write, caller: Caller, draft: Draft, replaced: Sequence[Letter] = ()) -> Posting:
    """A letter that nobody can take yet is stored all the same. After the commit, `outlook` says why it waits."""
    if draft.thread and lookup.is_short_form(draft.thread):
        draft = draft.replace(thread=lookup.thread(write.roster, draft.thread))
    if draft.key and (stored := letters.by_key(write.db, draft.key, caller.id)):
        return _replay(write, caller, draft, stored)
    return _store(write, caller, draft, replaced)


def prepare(draft: Draft) -> None:
    """The slow part of posting, which needs no lock."""
    search.prepare(draft.body)


def store_letter(write: Write, letter: Letter, *, key: str | None = None, review: bool = False) -> Letter:
    """Store one letter that is ready, and alert its reader. Every new letter comes through here."""
    roster = write.roster
    address = routes.of(roster.route(letter.address)).pin(roster, letter.address)
    letter = letters.add(write.db, letter.replace(address=address), key=key, review=review, indexed=False)
    write.to_index.append(letter)
    write.record("posted", letter.sender, letter)
    route = roster.route(address)
    routes.of(route).on_stored(write, letter)
    write.alert(route)
    return letter


def outlook(write: Write, letter: Letter) -> Posted:
    """Once the write has committed: what its sender should know of a letter's chances."""
    route = write.roster.route(letter.address)
    blocker = None if letter.acked_at else routes.why_waiting(write.roster, letter)
    return Posted(letter=letter, blocker=blocker, bell=routes.of(route).heard(write, route))


def _store(write: Write, caller: Caller, draft: Draft, replaced: Sequence[Letter]) -> Posting:
    question = _question(write, caller, draft.reply_to) if draft.reply_to else None
    correspondents = [old.address for old in replaced] + ([question.sender] if question else [])
    draft, warnings = _as_meant(write, caller, draft, set(map(box_of, correspondents)))
    recipients = _recipients(write, caller, draft, question)
    several = draft.broadcast or len(recipients) > 1 or len(draft.to) > 1 or any(map(_is_table, draft.to))
    if draft.strict:
        _refuse_unknown(write, recipients)
    batch = new_id("batch") if several else None
    wanted = [draft.key and (f"{draft.key}#{to}" if several else draft.key) for to in recipients]
    ids = [each if each and not letters.by_id(write.db, each) else new_id() for each in wanted]
    stored, crossed = [], {}
    for to, letter_id in zip(recipients, ids, strict=True):
        old = _predecessor(routes.meant_by(write.roster, to), replaced)
        letter = _letter(write, caller, _in_place_of(old, draft) if old else draft, question, to, letter_id, batch)
        missed = [each for each in unseen.from_reader_of(write.roster, caller, letter.address) if each != question]
        letter = letter.replace(crossed=tuple(each.id for each in missed), resent_from=old.id if old else None)
        stored.append(store_letter(write, letter, key=draft.key, review=True))
        conversations.note_crossing(write.db, stored[-1], missed)
        crossed.update({each.seq: each for each in missed})
    acknowledged = None
    if question and draft.to and not any(box_of(each.address) == box_of(question.sender) for each in stored):
        question = None  # it was passed on to others, and its sender still has no answer
    if question and not write.roster.scope(caller.name).holds(question.sender):
        write.record("answered", caller.id, question, reply=ids[0])
    if question and not draft.keep_open and ack.may_acknowledge(write, caller, question):
        acknowledged = ack.sign_for(write, caller, question).id
    return Posting(
        caller=caller,
        letters=tuple(Posted(letter=letter) for letter in stored),
        several=several,
        asked_for=",".join(draft.to),
        dropped={},
        key_taken=draft.key if draft.key and ids != wanted else None,
        acknowledged=acknowledged,
        crossed=unseen.items(write.roster, crossed.values()),
        warnings=warnings,
    )


def _as_meant(write: Write, caller: Caller, draft: Draft, known: set[str]) -> tuple[Draft, tuple[str, ...]]:
    """A guided draft with its addresses put right. Any other goes where it says, with warnings.

    The `known` names are those of the letter that it answers or replaces, so their repository is not in doubt.
    """
    if caller.chair is None:
        return draft, ()
    meant, warnings = [], []
    for typed in draft.to:
        if box_of(typed) not in known and (mix_up := projects.mix_up(write.roster, caller.chair, typed)):
            if draft.guided:
                raise Refusal("other-repository", mix_up)
            warnings.append(mix_up)
        sibling = projects.only_sibling(write.roster, caller.chair, typed)
        if sibling and not draft.guided and write.roster.route(typed).chair != sibling:
            warnings.append(
                f"{token(typed)} is your own name: write to {token(sibling.short_id)} for its other session"
            )
        meant.append(sibling.short_id if sibling and draft.guided else typed)
    return draft.replace(to=tuple(meant)), tuple(warnings)


def _predecessor(address: str, replaced: Sequence[Letter]) -> Letter | None:
    to_its_reader = [old for old in replaced if box_of(old.address) == box_of(address)]
    return next(iter(to_its_reader or replaced), None)


def _in_place_of(old: Letter, draft: Draft) -> Draft:
    """The correction of an alarm is as urgent, that of a quiet note wakes nobody, and that of a task is a task."""
    lifetime = None if old.expires_at is None else (old.expires_at - old.created_at) / 1000
    return draft.replace(
        priority=draft.priority or old.priority,
        type=draft.type or (old.type if old.type in ("task", "status") else None),
        expires_seconds=lifetime if draft.expires_seconds is None else draft.expires_seconds,
    )


def _priority(write: Write, caller: Caller, draft: Draft, to: str) -> str:
    """An ordinary broadcast is news to the sessions of other repositories, and no reason to wake them."""
    priority, here = draft.priority or "normal", caller.chair and caller.chair.repository
    if not (draft.guided and draft.broadcast and here and priority == "normal"):
        return priority
    sessions_there = [peer for peer in write.roster.bearers(to) if peer.is_chair]
    return "low" if sessions_there and all(peer.repository != here for peer in sessions_there) else priority


def _letter(
    write: Write, caller: Caller, draft: Draft, question: Letter | None, to: str, letter_id: str, batch: str | None
) -> Letter:
    return Letter(
        id=letter_id,
        sender=caller.id,
        recipient=to,
        address=routes.meant_by(write.roster, to),
        thread=draft.thread or (question.thread if question else batch or letter_id),
        subject=draft.subject or (question.subject if question else None),
        body=draft.body,
        priority=_priority(write, caller, draft, to),
        repository=caller.chair.repository if caller.chair else None,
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
    question = lookup.letter(write.roster, caller, typed)
    if not lookup.is_party(write.roster, caller, question):
        raise Refusal("not-a-party", f"{token(question.id)} is not from or to {caller.name}, who cannot reply to it")
    if question.source == POST_OFFICE:
        raise Refusal(
            "no-reply", f"{token(question.id)} is a notice from the office, which reads no mail: acknowledge it"
        )
    return question


def _recipients(write: Write, caller: Caller, draft: Draft, question: Letter | None) -> list[str]:
    """Two addresses that lead to the same reader get one letter."""
    if draft.broadcast:
        addresses = _everyone(write, caller, draft.same_repository)
    else:
        addresses = _parties(write, caller, question, draft) if question else []
        for to in draft.to:
            addresses += groups.others_at(write, caller, to[len(TABLE) :]) if _is_table(to) else [to]
    distinct: dict[object, str] = {}
    for typed in addresses:
        route = write.roster.route(address := routes.meant_by(write.roster, typed))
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
        here = here or sessions.place_of(write.office.settings, cards.working_folder())["repository"]
        if here is None:
            raise Refusal("no-repository", f"{caller.name} is in no git repository, so it has none to write to")
        peers = [peer for peer in peers if peer.repository == here]
    by_name = {name: write.roster.route(name) for name in sorted({peer.lineage for peer in peers})}
    return [name for name, route in by_name.items() if route.kind != "unknown" and route.name != caller.name]


def _refuse_unknown(write: Write, recipients: list[str]) -> None:
    for to in recipients:
        blocker = routes.why_nobody(write.roster, write.roster.route(routes.meant_by(write.roster, to)))
        if blocker and blocker.implies(NOBODY):
            suggestions = blocker.suggestions
            near = tokens(suggestions, between=" or ")
            advice = f"did you mean {near}?" if suggestions else "valxos-peers lists who is"
            raise Refusal(
                "unknown-recipient",
                f"nobody is in service as {token(short(to))}, so nothing was sent: {advice}",
                suggestions=list(suggestions),
            )


def _replay(write: Write, caller: Caller, draft: Draft, stored: list[Letter]) -> Posting:
    """Nothing is stored again, but a sender that waits again is awaited anew."""
    for letter in stored:
        write.alert(write.roster.route(letter.address))
        if draft.wait_seconds:
            letters.set_awaited(write.db, letter, write.now + int(draft.wait_seconds * 1000))
    first, several = stored[0], stored[0].batch is not None
    dropped = replays.differences(write.roster, caller, draft, stored)
    asked_for = ",".join(draft.to) or first.recipient
    posted = tuple(Posted(letter=letter) for letter in stored)
    return Posting(caller=caller, letters=posted, several=several, asked_for=asked_for, replayed=True, dropped=dropped)
