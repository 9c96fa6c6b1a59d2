"""What the person has yet to be notified of."""

from collections.abc import Sequence

from ...model.address import OPERATOR
from ...model.operator_view import Need, Untold
from ...store import letters, notified, pending
from ..office import Write
from ..roster import Roster

LETTERS_NAMED = 3


def find(roster: Roster, needs: Sequence[Need]) -> Untold:
    """Their new letters, and those of these needs that have lasted: most end by themselves within moments."""
    seqs = sorted(seq for at in _addresses(roster) for seq in notified.untold_letters(roster.db, at, roster.now))
    lasting = [need for need in needs if need.stuck and roster.now - need.since >= roster.rules.notify_after]
    return Untold(
        letters=tuple(letters.by_seqs(roster.db, seqs[-LETTERS_NAMED:])),
        letter_count=len(seqs),
        needs=tuple(need for need in lasting if not notified.has(roster.db, need.key)),
    )


def mark_told(write: Write, untold: Untold) -> None:
    for letter in untold.letters:
        notified.add(write.db, f"letter-{letter.seq}", write.now, letter.seq)
    for need in untold.needs:
        notified.add(write.db, need.key, write.now)


def _addresses(roster: Roster) -> list[str]:
    """Somebody who reads as plain `operator`, outside any session, is a person too."""
    boxes = {OPERATOR} if roster.route(OPERATOR).chair is None else set()
    if name := roster.settings.operator:
        boxes |= roster.scope(name).all_boxes
    return pending.addresses(roster.db, boxes)
