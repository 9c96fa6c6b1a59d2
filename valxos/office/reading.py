"""Reading mail. It takes two steps, so that nothing is marked as shown before it has been put out."""

from __future__ import annotations

from collections.abc import Sequence

from ..model.errors import Refusal
from ..model.letter import Envelope
from ..model.peer import Caller, Peer
from ..model.reports import Hindrance, Inbox
from ..model.turn import Item, Shown
from ..store import letters, peers, pending
from . import finding, reach
from .office import Office, Write
from .roster import Mailbox, Roster

COPIES_LIMIT = 20


def collect(office: Office, caller: Caller, limit: int = 20, after: int = 0, *, uninjected: bool = False) -> Inbox:
    """The caller's unacknowledged letters past seq `after`, oldest first."""
    roster, db = office.roster(), office.db
    mailbox = roster.mailbox(caller)
    seqs = sorted(seq for at in mailbox.own for seq in pending.oldest(db, at, limit, after, uninjected=uninjected))
    listed = items(office, roster, seqs[:limit])
    counts = [pending.count(db, at, after, uninjected=uninjected) for at in mailbox.own] if len(seqs) >= limit else []
    inbox = Inbox(
        caller=caller,
        now=office.now(),
        letters=listed,
        after=after,
        copies=copies(office, roster, caller.chair, mailbox) if caller.chair else (),
        more=max(0, sum(count for count, _ in counts) - len(listed)),
        more_urgent=max(0, sum(urgent for _, urgent in counts) - sum(item.letter.urgent for item in listed)),
        withheld=_withheld(office, roster, caller),
    )
    office.bury(roster)
    return inbox


def one(office: Office, caller: Caller, typed: str) -> Item:
    """A letter that the caller is party to, whatever its stage."""
    roster = office.roster()
    letter = finding.letter(office, roster, caller, typed)
    if not finding.is_party(office, roster, caller, letter):
        raise Refusal("not-a-party", f"{letter.id} is not from or to {caller.name}")
    return Item(letter=letter, route=roster.route(letter.address))


def record_shown(office: Office, caller: Caller, shown: Shown, via: str) -> None:
    """Note what a command, a tool or the page has put before its reader."""
    chair = caller.chair
    if chair is None and not letters.any_undelivered(office.db, shown.whole):
        return  # a card that polls writes nothing
    if chair and not (shown.whole or shown.begun or shown.copies or chair.ring):
        return
    with office.write() as write:
        mark(write, caller, shown, via, "fetched" if chair and chair.hooked else "seen")
        if chair and not chair.hooked:  # with hooks, they know better when a ring has arrived
            answer_ring(write, chair)


def record_printed(office: Office, caller: Caller, shown: Shown) -> None:
    """Note what a monitor has printed. Nobody may be reading it, so it spares the reader no showing."""
    if shown.whole or shown.copies:
        with office.write() as write:
            for letter in shown.whole:
                if letters.stamp(write.db, letter, "injected_at", write.now):
                    write.record("printed", caller.id, letter)
                    write.alert(write.roster.route(letter.address))
            if caller.chair:
                _change(write, caller.chair, shown.copies, copied=True)


def mark(write: Write, caller: Caller, shown: Shown, via: str, standing: str) -> None:
    chair, db = caller.chair, write.db
    for letter in shown.whole:
        if not write.roster.route(letter.address).leads_to(caller):
            continue  # its sender, or a sibling, looked at it
        new_here = chair is not None and pending.delivery(db, letter, chair).standing == "unseen"
        if letters.stamp(db, letter, "delivered_at", write.now) or new_here:
            write.record("shown", caller.id, letter, via=via)
            write.alert(write.roster.route(letter.address))  # the page, and a link, pass the news on
    if chair is None:
        return
    told = [letter for letter in shown.whole + shown.begun if write.roster.route(letter.address).leads_to(caller)]
    _change(write, chair, told, standing=standing, told_at=write.now)
    _change(write, chair, shown.copies, copied=True)
    for letter in shown.recalled:
        delivery = pending.delivery(db, letter, chair)
        reminders = delivery.reminders + (delivery.standing == "seen")  # the line after a fetch is no reminder
        pending.save(db, chair, [(letter, delivery.but(standing="seen", told_at=write.now, reminders=reminders))])
    write.alert_chair(chair)


def answer_ring(write: Write, chair: Peer) -> None:
    """The chair has stirred, so its ring is no longer outstanding."""
    peers.update(write.db, chair, ring=None, ring_pause=0, ring_misses=0, ring_failed=False)


def items(office: Office, roster: Roster, seqs: Sequence[int]) -> tuple[Item, ...]:
    return tuple(Item(letter=found, route=roster.route(found.address)) for found in letters.by_seqs(office.db, seqs))


def copies(office: Office, roster: Roster, chair: Peer, mailbox: Mailbox) -> tuple[Item, ...]:
    """Its lineage's mail that goes to a sibling, or is held. Each chair sees such a letter once."""
    seqs = sorted(seq for at in mailbox.copied for seq in pending.uncopied(office.db, at, chair, COPIES_LIMIT))
    return items(office, roster, seqs[:COPIES_LIMIT])


def _change(write: Write, chair: Peer, which: Sequence[Envelope], **changes: object) -> None:
    changed = [(letter, pending.delivery(write.db, letter, chair).but(**changes)) for letter in which]
    pending.save(write.db, chair, changed)


def _withheld(office: Office, roster: Roster, caller: Caller) -> Hindrance | None:
    route = roster.route(caller.name)
    if caller.chair or route.leads_to(caller):
        return None
    if route.name.lower() != caller.name.lower():
        return Hindrance(code="forwarded", name=route.name)
    if route.holder:
        return Hindrance(code="taken", name=route.holder.short_id)
    return reach.routing_hindrance(office, route)
