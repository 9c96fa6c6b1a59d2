"""The operator's own mail. A person reads it, so for an ordinary letter reading is the acknowledgement."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from ..model.address import box_of
from ..model.desk import Perusal, is_ordinary
from ..model.errors import Refusal
from ..model.letter import Envelope, Letter
from ..model.peer import Caller
from ..model.turn import Shown
from ..store import facets, letters, pending
from . import acknowledging, archive, finding, reading, traffic
from .office import Office

CEILING = 500


def peruse(office: Office, operator: Caller, on_screen: Collection[int] | None = None) -> Perusal:
    """The latest letters from and to the operator, or just those `on_screen`. Nothing left out is marked."""
    mine, beyond = office.roster().scope(operator.name), 0
    if on_screen is None:
        page = archive.page(office, operator, archive.Selection(), CEILING)
        found = list(reversed(page.letters))
        beyond = facets.count(office.db, mine.all_boxes, page.before) if page.before else 0
    else:
        seqs = facets.existing(office.db, sorted(on_screen)[-CEILING:])
        found = list(filter(mine.covers, letters.by_seqs(office.db, seqs)))
    owed = [
        letter
        for letter in found
        if mine.holds(letter.address) and not letter.acked_at and (is_ordinary(letter) or not letter.delivered_at)
    ]
    refused = _mark(office, operator, owed) if owed else ()
    marked = {letter.seq: letter for letter in letters.by_seqs(office.db, [letter.seq for letter in owed])}
    entries = traffic.entries(office, operator, (marked.get(letter.seq, letter) for letter in found))
    return Perusal(entries=entries, ceiling=CEILING, beyond=beyond, refused=refused)


def acknowledge(office: Office, operator: Caller, typed: str) -> Letter:
    """The operator sees everybody's mail, and still signs for none but their own."""
    roster = office.roster()
    letter = finding.letter(office, roster, operator, typed)
    if not roster.scope(operator.name).covers(letter):
        raise Refusal("not-my-mail", f"{letter.id} is not from or to {operator.name}", id=letter.id)
    return acknowledging.acknowledge(office, operator, [letter.id])[0]


def unread(office: Office, operator: Caller) -> tuple[int, Letter | None]:
    """How many letters await the operator's acknowledgement, and the newest of them."""
    own = office.roster().mailbox(operator).own
    last = max((facets.last_open(office.db, box_of(address), address) for address in own), default=0)
    count = sum(pending.count(office.db, address)[0] for address in own)
    return count, letters.by_seqs(office.db, [last])[0] if last else None


def _mark(office: Office, operator: Caller, owed: Sequence[Letter]) -> tuple[tuple[Envelope, str], ...]:
    refused = []
    with office.write(durable=True) as write:
        reading.mark(write, operator, Shown(whole=tuple(owed)), "web", "seen")
        for letter in filter(is_ordinary, owed):
            if acknowledging.may_acknowledge(write, operator, letter):
                acknowledging.sign(write, operator.id, letter)
            else:
                holder = write.roster.route(letter.address).holder
                reason = f"it goes to {holder.short_id}" if holder else f"{operator.name} is not its reader at present"
                refused.append((letter, reason))
    return tuple(refused)
