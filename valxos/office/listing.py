"""Who is here, as a colleague wants to know it."""

from __future__ import annotations

from collections import Counter

from ..host import worktree
from ..model.address import box_of
from ..model.peer import Peer
from ..model.reports import Colleague, Lineage
from ..model.wake import Reach
from ..store import peers, pending
from . import abroad, reach
from .office import Office
from .roster import Roster


def colleagues(office: Office, *, include_ended: bool = False) -> list[Colleague]:
    roster, now = office.roster(), office.now()
    present = roster.everyone()
    office.bury(roster)
    unread: Counter[str] = Counter()
    overdue: Counter[str] = Counter()
    for address in pending.addresses(office.db):
        route = roster.route(address)
        unheld = box_of(address) if route.kind == "link" else address
        waiting, late = pending.count_with_overdue(office.db, address, now, office.rules)
        # Mail that is held counts for each chair that could get it.
        for peer_id in [route.holder.id] if route.holder else [peer.id for peer in route.candidates] or [unheld]:
            unread[peer_id] += waiting
            overdue[peer_id] += late
    here = [
        Colleague(
            peer=peer,
            reach=_reach(office, roster, peer),
            branch=worktree.around(peer.folder).branch if peer.folder and peer.in_service else None,
            unread=unread[peer.id],
            overdue=overdue[peer.id],
            alias=forward if (forward := roster.forward(peer.lineage)) and forward.always else None,
        )
        for peer in (peers.everyone(office.db) if include_ended else present)
    ]
    if not roster.offices:
        return here
    far = abroad.colleagues(office, roster)
    return here + [each.but(unread=unread[box_of(each.peer.id)], overdue=overdue[box_of(each.peer.id)]) for each in far]


def present(office: Office) -> list[Peer]:
    return office.roster().everyone()


def lineages(office: Office) -> list[Lineage]:
    """Those that have a chair in service."""
    roster = office.roster()
    names = sorted({peer.lineage for peer in roster.everyone() if peer.is_chair})
    office.bury(roster)
    return [_lineage(office, roster, name) for name in names]


def lineage(office: Office, name: str) -> tuple[Lineage, list[Peer], list[str]]:
    """One lineage, every chair that it has had, and the old names that lead to it."""
    roster = office.roster()
    found = _lineage(office, roster, roster.spelling(name))
    office.bury(roster)
    chairs = [peer for peer in peers.named(office.db, name) if peer.is_chair]
    return found, chairs, [each.old for each in roster.forwards.values() if each.new.lower() == name.lower()]


def _lineage(office: Office, roster: Roster, name: str) -> Lineage:
    chairs = tuple(peer for peer in roster.bearers(name) if peer.is_chair and peer.lineage == name)
    return Lineage(name=name, route=roster.route(name), chairs=chairs, lost_designee=reach.lost_designee(office, name))


def _reach(office: Office, roster: Roster, peer: Peer) -> Reach:
    if not peer.in_service:
        return Reach(obstacle="away", state="ended")
    return reach.reach_at_present(office, roster, peer) if peer.is_chair else Reach(obstacle="card")
