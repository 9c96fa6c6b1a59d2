"""Mail that its reader has not been shown, and should know of before it writes again or goes on waiting."""

from collections.abc import Iterable, Sequence

from ...model.letter import Envelope, Letter
from ...model.peer import Caller
from ...model.reports import Outcome
from ...model.turn import Item
from ...store import conversations, letters, pending
from ..roster import Roster

WINDOW = 20  # of a correspondent's latest letters
MOST_KEPT_OPEN = 100  # at one address, so that a look costs the same whatever the backlog


def from_reader_of(roster: Roster, caller: Caller, address: str) -> list[Letter]:
    """What the caller has not seen of the letters from whoever reads this address, oldest first."""
    theirs, db = roster.route(address), roster.db
    seqs = conversations.unseen_between(db, theirs.name, caller.name.lower(), caller.chair, WINDOW)

    def counts(letter: Letter) -> bool:
        if letter.sender == caller.id or (theirs.direct and theirs.holder and letter.sender != theirs.holder.id):
            return False
        return letter.lapsed_at(roster.now) is None and roster.route(letter.address).leads_to(caller)

    return list(filter(counts, letters.by_seqs(db, sorted(seqs))))


def beside(roster: Roster, caller: Caller, asked: Sequence[Envelope], outcome: Outcome) -> Outcome:
    """A wait's outcome, with whatever else those who were asked have written."""
    given = {item.letter.seq for item in outcome.letters}
    found = {each.seq: each for letter in asked for each in from_reader_of(roster, caller, letter.address)}
    return outcome.replace(unseen=items(roster, (found[seq] for seq in sorted(found.keys() - given))))


def interrupted(roster: Roster, caller: Caller, outcome: Outcome) -> Outcome:
    """No hook runs while a session waits, so only the wait's end can bring it an urgent letter."""
    if outcome.reason != "timeout" or caller.chair is None:
        return outcome
    seqs = [
        seq
        for address in roster.mailbox(caller).own
        for seq in conversations.unseen_urgent(roster.db, address, caller.chair, roster.now, WINDOW)
    ]
    answers = {item.letter.seq for item in outcome.replies}  # an urgent answer does not cut the others short
    urgent = items(roster, letters.by_seqs(roster.db, sorted(set(seqs) - answers)))
    return outcome.replace(reason="urgent", urgent=urgent) if urgent else outcome


def kept_open(roster: Roster, caller: Caller) -> dict[int, str]:
    """The ids, by seq, of the letters that the caller has been shown and has yet to acknowledge."""
    db, addresses = roster.db, roster.mailbox(caller).own
    seqs = [seq for address in addresses for seq in pending.oldest(db, address, MOST_KEPT_OPEN, 0)]
    return conversations.seen_among(db, seqs, caller.chair)


def items(roster: Roster, found: Iterable[Letter]) -> tuple[Item, ...]:
    return tuple(roster.item(letter) for letter in found)
