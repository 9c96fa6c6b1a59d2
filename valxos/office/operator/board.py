"""The whole office at a glance, and what happens in it. Looking marks nothing."""

from collections.abc import Sequence

from ...model.address import OPERATOR, box_of
from ...model.operator_view import Board, Focus, Happening
from ...store import events, letters, peers, pending
from ..roster import Roster
from . import needs
from .peers import colleagues

EVENTS_AT_A_TIME = 500


def board(roster: Roster, focus: Focus) -> Board:
    sessions = [
        each for each in colleagues(roster) if each.peer.is_chair or (each.office and each.reach.state != "card")
    ]
    names = _names(roster, focus)
    addresses = [address for address in pending.addresses(roster.db) if _concerns(names, [address])]
    waiting = ((address, pending.count_unread(roster.db, address)) for address in addresses)
    return Board(
        now=roster.now,
        chairs=tuple(each for each in sessions if _concerns(names, [each.peer.lineage])),
        needs=tuple(need for need in needs.needs(roster) if _concerns(names, [need.name])),
        open_mail=tuple((address, number) for address, number in waiting if number),
    )


def happenings(roster: Roster, focus: Focus, after: int) -> tuple[list[Happening], int]:
    """The next stretch of the journal past this event, and the id of the last event that was looked at."""
    found = events.after(roster.db, after, EVENTS_AT_A_TIME)
    if not found:
        return [], after
    seqs = sorted({event.letter for event in found if event.letter})
    by_seq, names = {letter.seq: letter for letter in letters.by_seqs(roster.db, seqs)}, _names(roster, focus)
    wanted = []
    for event in found:
        letter = by_seq.get(event.letter or 0)
        if _concerns(names, [event.actor or "", *((letter.sender, letter.address) if letter else ())]):
            wanted.append(Happening(event=event, letter=letter))
    return wanted, found[-1].id or after


def _names(roster: Roster, focus: Focus) -> set[str] | None:
    """The names in focus, in lower case. None stands for all."""
    asked = {box_of(name) for name in focus.names} or None
    if asked and OPERATOR in asked and roster.settings.operator:  # letters to that address are kept under their name
        asked.add(box_of(roster.settings.operator))
    if focus.repository is None:
        return asked
    there = {peer.lineage.lower() for peer in peers.everyone(roster.db) if peer.repository == focus.repository}
    return there & asked if asked else there


def _concerns(names: set[str] | None, addresses: Sequence[str]) -> bool:
    return names is None or any(box_of(address) in names for address in addresses)
