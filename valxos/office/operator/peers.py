"""Who is here, as a colleague wants to know it."""

from collections import defaultdict

from ...model.peer import Chair, chairs_among
from ...model.reports import Colleague, Lineage
from ...store import overlaps, peers, pending
from .. import routes
from ..roster import Roster
from ..routes import blockers


def colleagues(roster: Roster, *, include_ended: bool = False) -> list[Colleague]:
    db = roster.db
    backlog = {at: pending.count_with_overdue(db, at, roster.now, roster.rules) for at in pending.addresses(db)}
    kinds = routes.every()
    found = [colleague for kind in kinds for colleague in kind.peers(roster, backlog, include_ended=include_ended)]
    conflicts = defaultdict(list)
    for conflict in overlaps.conflicts(db):
        if not {conflict.chair, conflict.other} & roster.dead.keys():
            conflicts[conflict.chair].append(conflict)
    return [
        each.replace(conflicts=tuple(conflicts[each.peer.key])) if each.peer.key in conflicts else each
        for each in found
    ]


def lineages(roster: Roster) -> list[Lineage]:
    """Those that have a chair in service."""
    return [_lineage(roster, name) for name in sorted({chair.lineage for chair in roster.chairs()})]


def lineage(roster: Roster, name: str) -> tuple[Lineage, list[Chair], list[str]]:
    """One lineage, every chair that it has had, and the old names that lead to it."""
    chairs = [roster.probed(chair) for chair in chairs_among(peers.named(roster.db, name))]
    old_names = [each.old for each in roster.forwards.values() if each.new.lower() == name.lower()]
    return _lineage(roster, roster.spelling(name)), chairs, old_names


def _lineage(roster: Roster, name: str) -> Lineage:
    chairs = tuple(chair for chair in chairs_among(roster.bearers(name)) if chair.lineage == name)
    return Lineage(
        name=name, route=roster.route(name), chairs=chairs, lost_designee=blockers.lost_designee(roster, name)
    )
