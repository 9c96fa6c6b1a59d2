"""Reading mail. It takes two steps, so that nothing is marked as shown before it has been put out."""

from collections.abc import Collection, Sequence

from ...model import lease
from ...model.delivery import Event, State
from ...model.errors import Refusal
from ...model.letter import MOST_FOR_A_MODEL, Envelope, heap
from ...model.peer import Caller, Chair
from ...model.quoting import token
from ...model.reasons import Reason
from ...model.reports import Blocker, Inbox
from ...model.turn import Item, Shown
from ...store import events, letters, peers, pending
from .. import routes
from ..office import Write
from ..roster import Mailbox, Roster
from . import lookup

COPIES_LIMIT = 20


def collect(
    roster: Roster,
    caller: Caller,
    limit: int = 20,
    after: int = 0,
    *,
    uninjected: bool = False,
    for_a_model: bool = False,
    few_bodies: bool = False,
    but: Collection[int] = (),
) -> Inbox:
    """The caller's unacknowledged letters past seq `after`, oldest first, `but` for some that it knows.

    For a model, letters that were withdrawn unseen are only counted.
    For it, and with `few_bodies`, long bodies end the list early.
    """
    db, mailbox, which = roster.db, roster.mailbox(caller), {"uninjected": uninjected, "but_withdrawn": for_a_model}
    oldest = [seq for at in mailbox.own for seq in pending.oldest(db, at, limit + len(but), after, **which)]
    seqs = sorted(seq for seq in oldest if seq not in but)
    listed = (first_items if for_a_model or few_bodies else items)(roster, seqs[:limit])
    has_more = len(seqs) >= limit or len(listed) < len(seqs)
    counts = [pending.count(db, at, after, **which) for at in mailbox.own] if has_more else []
    more = max(0, sum(count for count, _ in counts) - len(listed) - (len(oldest) - len(seqs)))
    more_urgent = max(0, sum(urgent for _, urgent in counts) - sum(item.letter.urgent for item in listed))
    return Inbox(
        caller=caller,
        now=roster.now,
        letters=listed,
        after=after,
        copies=copies(roster, caller.chair, mailbox) if caller.chair else (),
        more=more,
        more_urgent=min(more, more_urgent),
        withdrawn=sum(pending.count_withdrawn_unseen(db, at) for at in mailbox.own) if for_a_model else 0,
        withheld=_withheld(roster, caller),
    )


def one(roster: Roster, caller: Caller, typed: str) -> Item:
    """A letter that the caller is party to, whatever its stage."""
    letter = lookup.letter(roster, caller, typed)
    if not lookup.is_party(roster, caller, letter):
        raise Refusal("not-a-party", f"{token(letter.id)} is not from or to {caller.name}")
    return roster.item(letter)


def is_news(roster: Roster, caller: Caller, shown: Shown) -> bool:
    """Whether `mark_fetched` would have anything to write. A card that polls has not."""
    if caller.chair:
        return not shown.is_empty or caller.chair.ring.number is not None
    return letters.any_undelivered(roster.db, shown.whole) or bool(_newly_begun(roster, caller, shown))


def mark_fetched(write: Write, caller: Caller, shown: Shown, via: str) -> None:
    """Note what a command or a tool has put before its reader."""
    chair = caller.chair
    mark(write, caller, shown, via, Event.FETCHED if chair and chair.turn.hooked else Event.TOLD)
    if chair and not chair.turn.hooked:  # with hooks, they know better when a ring has arrived
        answer_ring(write, chair)


def mark_printed(write: Write, caller: Caller, shown: Shown) -> None:
    """Note what a monitor has printed. Nobody may be reading it, so it spares the reader no showing."""
    for letter in shown.whole:
        if letters.stamp(write.db, letter, "injected_at", write.now):
            write.record("printed", caller.id, letter)
            write.alert(write.roster.route(letter.address))
    if caller.chair:
        _mark_copied(write, caller.chair, shown.copies)


def mark(write: Write, caller: Caller, shown: Shown, via: str, event: Event) -> None:
    def is_own(letter: Envelope) -> bool:  # its sender, or a sibling, may look at it too
        return write.roster.route(letter.address).leads_to(caller)

    chair, db = caller.chair, write.db
    for letter in filter(is_own, shown.whole):
        new_here = chair is not None and pending.delivery(db, letter, chair).state is State.UNSEEN
        if letters.stamp(db, letter, "delivered_at", write.now) or new_here:
            write.record("shown", caller.id, letter, via=via)
            write.alert(write.roster.route(letter.address))  # the page, and a link, pass the news on
    if chair is None:
        for letter in _newly_begun(write.roster, caller, shown):
            write.record("begun", caller.id, letter)
        return
    for letter in filter(is_own, shown.whole + shown.begun):
        pending.save(db, chair, [(letter, pending.delivery(db, letter, chair).after(event).replace(told_at=write.now))])
    for letter in shown.recalled:
        delivery = pending.delivery(db, letter, chair)
        reminders = delivery.reminders + (delivery.state is State.SEEN)  # the line after a fetch is no reminder
        pending.save(db, chair, [(letter, delivery.after(Event.TOLD).replace(told_at=write.now, reminders=reminders))])
    _mark_copied(write, chair, shown.copies)
    write.alert_chair(chair)


def answer_ring(write: Write, chair: Chair) -> None:
    """The chair has stirred, so its ring is no longer outstanding."""
    chair = peers.reread(write.db, chair)
    peers.update(write.db, chair, ring=chair.ring.after(lease.Event.ANSWERED, write.roster.rules))


def items(roster: Roster, seqs: Sequence[int]) -> tuple[Item, ...]:
    return tuple(roster.item(found) for found in letters.by_seqs(roster.db, seqs))


def first_items(roster: Roster, seqs: Sequence[int]) -> tuple[Item, ...]:
    """For a model, which is given little at once: long bodies end the list early."""
    found = heap(letters.one_by_one(roster.db, seqs), MOST_FOR_A_MODEL)
    return tuple(roster.item(letter) for letter in found)


def copies(roster: Roster, chair: Chair, mailbox: Mailbox) -> tuple[Item, ...]:
    """Its lineage's mail that goes to a sibling, or is held. Each chair sees such a letter once."""
    seqs = sorted(seq for at in mailbox.copied for seq in pending.uncopied(roster.db, at, chair, COPIES_LIMIT))
    return first_items(roster, seqs[:COPIES_LIMIT])


def _newly_begun(roster: Roster, card: Caller, shown: Shown) -> list[Envelope]:
    """A card has no deliveries, so the journal tells that it knows of a long letter."""
    own = [letter for letter in shown.begun if roster.route(letter.address).leads_to(card)]
    return [letter for letter in own if all(event.kind != "begun" for event in events.of_letter(roster.db, letter))]


def _mark_copied(write: Write, chair: Chair, copies: Sequence[Envelope]) -> None:
    pending.save(write.db, chair, [(c, pending.delivery(write.db, c, chair).replace(copied=True)) for c in copies])


def _withheld(roster: Roster, caller: Caller) -> Blocker | None:
    route = roster.route(caller.name)
    if caller.chair or route.leads_to(caller):
        return None
    if route.name.lower() != caller.name.lower():
        return Blocker(code=Reason.FORWARDED, name=route.name)
    if route.holder:
        return Blocker(code=Reason.TAKEN, name=route.holder.short_id)
    return routes.why_nobody(roster, route)
