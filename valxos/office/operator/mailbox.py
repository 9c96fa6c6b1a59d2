"""The operator's own mail. A person reads it, so for an ordinary letter reading is the acknowledgement."""

from collections.abc import Collection, Sequence

from ...model.delivery import Event
from ...model.errors import Refusal
from ...model.letter import Envelope, Letter
from ...model.operator_view import OwnMail, is_ordinary
from ...model.peer import Caller
from ...model.quoting import token
from ...model.turn import Shown
from ...store import facets, letters, pending
from ..mail import ack, history, inbox, lookup
from ..office import Office, Write
from . import browse

CEILING = 500


def read(office: Office, operator: Caller, on_screen: Collection[int] | None = None) -> OwnMail:
    """The latest letters from and to the operator, or just those `on_screen`. Nothing left out is marked.

    Their bodies are left empty, to be fetched one at a time as they are put out.
    """
    mine, beyond = office.roster().scope(operator.name), 0
    if on_screen is None:
        page = history.envelopes(office, operator, CEILING)
        found = list(reversed(page.letters))
        beyond = facets.count(office.db, mine.all_boxes, page.before) if page.before else 0
    else:
        seqs = facets.existing(office.db, sorted(on_screen)[-CEILING:])
        found = list(filter(mine.covers, letters.without_bodies(office.db, seqs)))
    owed = [
        letter
        for letter in found
        if mine.holds(letter.address) and not letter.acked_at and (is_ordinary(letter) or not letter.delivered_at)
    ]
    refused = _mark(office, operator, owed) if owed else ()
    marked = {letter.seq: letter for letter in letters.without_bodies(office.db, [letter.seq for letter in owed])}
    entries = browse.entries(office, operator, (marked.get(letter.seq, letter) for letter in found))
    return OwnMail(entries=entries, ceiling=CEILING, beyond=beyond, refused=refused)


def acknowledge(write: Write, operator: Caller, typed: str) -> Letter:
    """The operator sees everybody's mail, and still signs for none but their own."""
    letter = lookup.letter(write.roster, operator, typed)
    if not write.roster.scope(operator.name).covers(letter):
        raise Refusal("not-my-mail", f"{token(letter.id)} is not from or to {operator.name}", id=letter.id)
    return ack.acknowledge(write, operator, [letter.id])[0]


def unread(office: Office, operator: Caller) -> tuple[int, Letter | None]:
    """How many letters await the operator's acknowledgement, and the newest of them."""
    own = office.roster().mailbox(operator).own
    last = max((pending.newest_unread(office.db, address) for address in own), default=0)
    count = sum(pending.count_unread(office.db, address) for address in own)
    return count, letters.by_seqs(office.db, [last])[0] if last else None


def _mark(office: Office, operator: Caller, owed: Sequence[Letter]) -> tuple[tuple[Envelope, str], ...]:
    refused = []
    with office.write(durable=True) as write:
        inbox.mark(write, operator, Shown(whole=tuple(owed)), "web", Event.TOLD)
        for letter in filter(is_ordinary, owed):
            if ack.may_acknowledge(write, operator, letter):
                ack.mark_acked(write, operator.id, letter)
            else:
                holder = write.roster.route(letter.address).holder
                reason = f"it goes to {holder.short_id}" if holder else f"{operator.name} is not its reader at present"
                refused.append((letter, reason))
    return tuple(refused)
