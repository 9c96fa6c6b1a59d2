"""The acknowledgement: the only thing that ends a letter, and only its reader can give it."""

from collections.abc import Sequence

from ...model.address import short
from ...model.delivery import State
from ...model.errors import BadInput, Refusal
from ...model.letter import ALL_WITHDRAWN, Letter
from ...model.peer import Caller
from ...model.quoting import token
from ...store import letters, pending, sessions
from ..office import Write
from . import lookup

MOST_IDS = 1000


def acknowledge(write: Write, caller: Caller, ids: Sequence[str]) -> list[Letter]:
    """All of them or none. To repeat one is harmless, and keeps the first time."""
    if not 0 < len(ids) <= MOST_IDS:
        raise BadInput(f"give the id of the letter to acknowledge, or up to {MOST_IDS} of them", "no-id")
    if list(ids) == [ALL_WITHDRAWN] and (withdrawn := _withdrawn(write, caller)):
        bare = (letter.without_body() for letter in letters.one_by_one(write.db, withdrawn))
        return [mark_acked(write, caller.id, letter) for letter in bare]
    if list(ids) == [ALL_WITHDRAWN] and not letters.by_id(write.db, ALL_WITHDRAWN):
        raise Refusal("unknown-letter", "no withdrawn letter is left to clear", id=ALL_WITHDRAWN)
    found = {letter.seq: letter for letter in (lookup.letter(write.roster, caller, i) for i in ids)}
    for letter in found.values():
        if reason := _objection(write, caller, letter):
            rest = "; none of the letters was acknowledged" if len(found) > 1 else ""
            raise Refusal(
                "not-its-reader",
                f"{short(caller.id)} cannot acknowledge {token(letter.id)}: {reason}{rest}",
                caller=caller,
                id=letter.id,
                recipient=letter.recipient,
            )
    return [sign_for(write, caller, letter) for letter in found.values()]


def may_acknowledge(write: Write, caller: Caller, letter: Letter) -> bool:
    return _objection(write, caller, letter) is None


def sign_for(write: Write, caller: Caller, letter: Letter) -> Letter:
    """A session's own fetch is followed at once by a hook. If none has come, a sub-agent may have done it all."""
    chair = caller.chair
    if chair and not letter.acked_at and pending.delivery(write.db, letter, chair).state is State.FETCHED:
        sessions.note_ended_untold(write.db, chair, letter)
        write.alert_chair(chair)
    return mark_acked(write, caller.id, letter)


def mark_acked(write: Write, signer: str, letter: Letter) -> Letter:
    if not letters.stamp(write.db, letter, "acked_at", write.now):
        return letter
    write.record("acknowledged", signer, letter)
    write.alert(write.roster.route(letter.address))
    return letter.replace(acked_at=write.now)


def _withdrawn(write: Write, caller: Caller) -> list[int]:
    """The seqs of the caller's withdrawn letters, but for any that it has read and still believes to stand."""
    namesake = letters.by_id(write.db, ALL_WITHDRAWN)
    if namesake and namesake.stage == "delivered" and may_acknowledge(write, caller, namesake):
        return []  # a sender chose that word as an id, and its reader means that letter
    return sorted(
        letter.seq
        for address in write.roster.mailbox(caller).own
        for letter, delivery in pending.withdrawn(write.db, address, caller.chair)
        if delivery.told_at is None or delivery.told_at >= (letter.withdrawn_at or 0)
    )


def _objection(write: Write, caller: Caller, letter: Letter) -> str | None:
    route = write.roster.route(letter.address)
    if route.leads_to(caller):
        return None
    shown = lookup.was_shown(write.roster, caller, letter)
    if not (shown or write.roster.scope(caller.name).holds(letter.address)):
        return f"it is addressed to {token(short(letter.recipient))}"
    if letter.acked_at is not None:
        return None
    if route.holder:
        return f"it goes to {token(route.holder.short_id)}"
    if shown and (route.copies_to(caller) or not route.candidates):
        return None  # it had the letter before a second chair came, or before its name changed: it may finish the job
    if route.candidates:
        return f"it is held until a chair is designated (valxos-chaise designate {token(route.name)} CHAIR)"
    return f"it waits for {token(short(letter.recipient))}, which this session does not stand for"
