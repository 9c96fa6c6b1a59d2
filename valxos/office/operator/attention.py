"""What needs a person: mail that is stuck or overdue, with why, and what would free it."""

from collections.abc import Iterator

from ...model import schedule
from ...model.address import box_of, is_name
from ...model.letter import Letter
from ...model.link import SOURCE
from ...model.operator_view import Heap, StuckMail
from ...model.reasons import STUCK, Reason
from ...model.reports import Blocker
from ...store import backlog, letters, pending
from ..mail import status
from ..roster import Roster

LETTERS_NAMED = 5


def stuck_mail(roster: Roster) -> list[StuckMail]:
    """Stuck mail before mail that is merely overdue, and the oldest first.

    Only the two ends of a long backlog are looked at; the rest comes into view as they are dealt with.
    """
    found: dict[tuple[str, str], StuckMail] = {}
    for address in pending.addresses(roster.db):
        for stuck in _stuck_at(roster, address):
            key = stuck.blocker.name.lower(), stuck.blocker.code
            found[key] = _merged(found[key], stuck) if key in found else stuck
    return sorted(found.values(), key=lambda stuck: (not stuck.stuck, stuck.letters[0].seq))


def letters_in(roster: Roster, heap: Heap) -> Iterator[Letter]:
    """Without their bodies. A name stands for its chairs too, and an office for the names in it."""

    def belongs(blocker: Blocker, address: str) -> bool:
        if heap.code:
            return (heap.name.lower(), heap.code) == (blocker.name.lower(), blocker.code)
        return heap.name.lower() in (blocker.name.lower(), box_of(blocker.name), box_of(address))

    for address in pending.addresses(roster.db):
        if not any(belongs(each.blocker, address) for each in _stuck_at(roster, address)):
            continue
        for seq in backlog.unsettled(roster.db, address, heap.through, roster.now):
            (letter,) = letters.without_bodies(roster.db, [seq])
            blocker = status.why_open(roster, letter)
            is_in_trouble = blocker.implies(STUCK) or schedule.is_overdue(letter, roster.now, roster.rules)
            if is_in_trouble and belongs(blocker, address):
                yield letter


def _stuck_at(roster: Roster, address: str) -> Iterator[StuckMail]:
    groups = backlog.groups(roster.db, address, roster.route(address).chair, roster.now, roster.rules)
    at_least = sum(len(group.seqs) for group in groups) >= 2 * backlog.WINDOW
    return filter(None, (_stuck(roster, group, at_least) for group in groups))


def _stuck(roster: Roster, group: backlog.LetterGroup, at_least: bool) -> StuckMail | None:
    (first,) = letters.by_seqs(roster.db, group.seqs[:1])
    blocker = status.why_open(roster, first)
    if not (blocker.implies(STUCK) or group.overdue):
        return None
    return StuckMail(
        blocker=blocker,
        stuck=blocker.implies(STUCK),
        letters=(first, *letters.by_seqs(roster.db, group.seqs[1:LETTERS_NAMED])),
        newest=group.seqs[-1],
        count=len(group.seqs),
        overdue=len(group.seqs) if group.overdue else 0,
        at_least=at_least,
        remedies=tuple(each for each in _remedies(roster, blocker) if each != "resend" or first.source != SOURCE),
    )


def _remedies(roster: Roster, blocker: Blocker) -> tuple[str, ...]:
    if blocker.code is Reason.AMBIGUOUS:
        return ("designate", "resend", "withdraw")
    if blocker.code in (Reason.UNKNOWN, Reason.AWAY) and is_name(blocker.name):
        return ("forward", "resend", "withdraw")
    if roster.settings.is_operator(blocker.name):
        return ("acknowledge",)
    return ("resend", "withdraw")


def _merged(one: StuckMail, other: StuckMail) -> StuckMail:
    return one.replace(
        letters=tuple(sorted(one.letters + other.letters, key=lambda letter: letter.seq)[:LETTERS_NAMED]),
        remedies=tuple(each for each in one.remedies if each in other.remedies),
        newest=max(one.newest, other.newest),
        count=one.count + other.count,
        overdue=one.overdue + other.overdue,
        at_least=one.at_least or other.at_least,
    )
