"""Who can be given a task, and whether its holder still lives."""

from ...model import routing, schedule
from ...model.address import box_of, parse, split_office
from ...model.link import FarPeer, standing_of
from ...model.peer import Caller, Chair, chairs_among
from ...model.record import Record
from ...model.task import SILENCE, Attempt
from ...store import offices, peers, tables, tasks
from .. import routes
from ..roster import Roster
from ..routes import blockers


class Member(Record):
    """A session of this office, a card, or somebody in a linked office."""

    id: str
    chair: Chair | None = None
    far_state: str | None = None

    def holds(self, attempt: Attempt) -> bool:
        return attempt.chair == self.chair.key if self.chair else attempt.holder == self.id


def of_pool(roster: Roster, pool: str) -> list[Member]:
    """The sessions of its table and of its name. Scripts are not listed: they come and take."""
    table = tables.by_name(roster.db, pool)
    chairs, far = routing.eligible(chairs_among(roster.bearers(pool))), []
    for typed in table.members if table else ():
        address = routes.meant_by(roster, typed)
        route = roster.route(address)
        chairs += [route.chair] if route.chair else chairs_among(route.candidates)
        far += [each for each in _far(roster, address) if each.far_state != "card"]
    chairs.sort(key=lambda chair: (chair.ring.misses, chair.turn.since))  # who answers rings, and has rested longest
    return list({each.id: each for each in [*(Member(id=chair.id, chair=chair) for chair in chairs), *far]}.values())


def free(roster: Roster, pool: str) -> list[Member]:
    """Those of a pool that hold no task, are idle, and can be woken."""
    members = of_pool(roster, pool)
    held = tasks.under_way(roster.db) if members else []
    return [each for each in members if not any(map(each.holds, held)) and _can_start(roster, each)]


def named(roster: Roster, typed: str) -> Member | None:
    """Whoever gets the mail for this address at present."""
    address = routes.meant_by(roster, typed)
    route = roster.route(address)
    if route.holder:
        return Member(id=route.holder.id, chair=route.chair)
    far = _far(roster, address)
    sessions = [each for each in far if parse(each.id).handle]
    if len(sessions) == 1 and not parse(address).title:
        return sessions[0]
    return Member(id=address) if far else None  # its own office knows who that is


def chair_of(roster: Roster, attempt: Attempt) -> Chair | None:
    return roster.probed(peers.chair_by_key(roster.db, attempt.chair)) if attempt.chair else None


def is_holder(roster: Roster, attempt: Attempt, caller: Caller) -> bool:
    if attempt.chair:
        return caller.chair is not None and caller.chair.key == attempt.chair
    return attempt.holder == caller.id or roster.route(attempt.holder).leads_to(caller)


def state_of(roster: Roster, attempt: Attempt) -> str:
    """A holder is "dead" only on proof. Else it is "idle", "busy", "unknown", or in an office that is "away"."""
    if chair := chair_of(roster, attempt):
        state = blockers.reach(roster, chair).state if chair.in_service else "dead"
        return "idle" if state == "interrupted" else state
    where = split_office(attempt.holder)[0]
    if where and not _is_linked(roster, where):
        return "away"
    if where and parse(attempt.holder).handle:
        return next((each.far_state or "unknown" for each in _far(roster, attempt.holder)), "dead")
    return "unknown"


def has_lapsed(roster: Roster, attempt: Attempt, noted_at: int) -> bool:
    return attempt.lease is not None and schedule.has_passed(noted_at, attempt.lease, roster.now)


def is_silent(roster: Roster, attempt: Attempt, noted_at: int) -> bool:
    """Of a holder whose state is unknown. With no lease, nothing else would ever show that it has died."""
    return attempt.lease is None and schedule.has_passed(noted_at, SILENCE, roster.now)


def can_be_woken(roster: Roster, member: Member) -> bool:
    if member.chair is None:
        return _is_linked(roster, split_office(member.id)[0])
    return blockers.reach(roster, member.chair).way is not None


def _can_start(roster: Roster, member: Member) -> bool:
    state = blockers.reach(roster, member.chair).state if member.chair else member.far_state
    return state == "idle" and can_be_woken(roster, member)


def _is_linked(roster: Roster, office: str) -> bool:
    known = roster.offices
    return office in known and standing_of(known[office], known, roster.now) == "linked"


def _far(roster: Roster, address: str) -> list[Member]:
    """Those who answer to an address in a linked office, by its last roster."""
    where, rest = split_office(address)
    wanted = parse(rest).handle

    def answers(peer: FarPeer) -> bool:
        handle = parse(peer.id).handle
        return not wanted or bool(handle and (handle.startswith(wanted) or wanted.startswith(handle)))

    listed = offices.peers(roster.db, where, box_of(rest)) if where else []
    return [Member(id=f"{where}/{peer.id}", far_state=peer.state) for peer in listed if answers(peer)]
