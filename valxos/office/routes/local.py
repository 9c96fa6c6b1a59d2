"""Chairs and cards of this office, and names that nobody here has yet."""

import os
from collections import Counter

from ...host import bell, worktree
from ...model.address import POOL, TABLE
from ...model.letter import Envelope
from ...model.peer import Chair, Peer, chairs_among
from ...model.quoting import token
from ...model.reasons import Reason
from ...model.reports import BellResult, Blocker, Colleague
from ...model.routing import Route
from ...model.wake import Reach
from ...store import earlier, peers, pending, tables
from ..office import Write
from ..roster import Roster
from . import blockers
from .base import BadNews, Counts, Destination


class Local(Destination):
    is_home = True

    def pin(self, roster: Roster, address: str) -> str:
        """A session can be renamed, and its mail must not go astray."""
        route = roster.route(address)
        return route.holder.id if route.direct and route.holder else address

    def on_stored(self, write: Write, letter: Envelope) -> None:
        if write.roster.route(letter.address).kind == "ambiguous":
            write.record("held", None, letter, reason=Reason.AMBIGUOUS)

    def heard(self, write: Write, route: Route) -> BellResult:
        if route.chair:
            return write.heard_by(bell.chair_topic(route.chair), bell.EVERYTHING)
        return write.heard_by(bell.name_topic(route.name))

    def why_nobody(self, roster: Roster, route: Route) -> Blocker | None:
        if route.chair:
            return None
        if route.kind == "ambiguous":
            if route.direct or len({peer.lineage for peer in route.candidates}) > 1:
                return Blocker(code=Reason.AMBIGUOUS_ADDRESS, name=route.name, candidates=route.candidates)
            lost = blockers.lost_designee(roster, route.name)
            return Blocker(code=Reason.AMBIGUOUS, name=route.name, candidates=route.candidates, lost_designee=lost)
        if route.direct:
            return Blocker(code=Reason.UNKNOWN_CHAIR, name=route.name)
        if roster.settings.is_operator(route.name):
            return Blocker(code=Reason.CARD, name=route.name)
        if route.holder or roster.bells.has_reader(route.name):  # a name may read before it has a card
            return Blocker(code=Reason.CARD, name=route.name)
        if peers.last_present(roster.db, route.name) is None:
            return Blocker(code=Reason.UNKNOWN, name=route.name)
        if runs := chairs_among(roster.bearers(route.name)):
            return Blocker(code=Reason.AWAY, name=route.name, unnamed_run=runs[0])
        return Blocker(code=Reason.AWAY, name=route.name, moved_to=_moved_to(roster, route.name))

    def why_waiting(self, roster: Roster, letter: Envelope) -> Blocker | None:
        route = roster.route(letter.address)
        if (chair := route.chair) is None:
            return self.why_nobody(roster, route)
        blocker = self._why_unwoken(roster, letter, chair)
        if dialog := blockers.dialog_of(roster, chair):
            return (blocker or Blocker(code=Reason.BLOCKED, name=chair.short_id)).replace(blocked=dialog)
        return blocker

    def _why_unwoken(self, roster: Roster, letter: Envelope, chair: Chair) -> Blocker | None:
        if not letter.insists(roster.now):
            return None
        if pending.delivery(roster.db, letter, chair).out_of_rings:
            return Blocker(code=Reason.OUT_OF_RINGS, name=chair.short_id)
        code = blockers.brake(roster, chair).on_rings(letter) or blockers.reach_at_present(roster, chair).obstacle
        return Blocker(code=code, name=chair.short_id) if code else None

    def progress(self, roster: Roster, letter: Envelope) -> Reason:
        chair = roster.route(letter.address).chair
        state = blockers.reach(roster, chair).state if chair and letter.priority != "low" else None
        return Reason(state) if state in ("busy", "interrupted") else super().progress(roster, letter)

    def bad_news(self, roster: Roster, letter: Envelope) -> BadNews | None:
        route = roster.route(letter.address)
        if route.kind != "unknown" or roster.settings.is_operator(route.name):
            return None
        left_at = None if route.direct else peers.last_present(roster.db, route.name)
        if left_at is None:
            return BadNews(cause="unknown", words="nobody has that name.") if letter.stage == "waiting" else None
        words = f"{token(route.name)} has been away for {(roster.now - left_at) // 60_000} min."
        return BadNews(cause="away", words=words, since=left_at)

    def suggest(self, roster: Roster, route: Route) -> list[str]:
        from difflib import get_close_matches

        if route.direct and (chairs := chairs_among(roster.bearers(route.name))):
            return [chair.short_id for chair in chairs[:5]]
        typed, names = route.name.lower().removeprefix(POOL), {name.lower(): name for name in peers.names(roster.db)}
        for old in roster.forwards:  # it may be a typo itself, so the name to suggest is the one that it leads to
            if new := names.get(roster.route(old).name.lower()):
                names[old] = new
        if not route.direct:
            names.pop(route.name.lower(), None)  # it may have got its card since the route was found
        suggestions = list(dict.fromkeys(names[name] for name in get_close_matches(typed, names, n=5, cutoff=0.66)))
        if tables.by_name(roster.db, typed):
            suggestions.append(TABLE + typed)
        if len(several := route.name.replace(";", " ").split()) > 1:
            suggestions.append(",".join(several))
        return suggestions

    def peers(self, roster: Roster, backlog: Counts, *, include_ended: bool) -> list[Colleague]:
        unread, overdue = Counter[str](), Counter[str]()
        for address, (waiting, late) in backlog.items():
            route = roster.route(address)
            readers = [route.holder] if route.holder else route.candidates  # held mail counts for each of these
            for peer_id in [peer.id for peer in readers] or [address]:
                unread[peer_id] += waiting
                overdue[peer_id] += late
        listed = list(map(roster.probed, peers.everyone(roster.db))) if include_ended else roster.everyone()
        return [_colleague(roster, peer, unread[peer.id], overdue[peer.id]) for peer in listed]


def _moved_to(roster: Roster, name: str) -> str | None:
    """If the folder that gave this name has gone: the name of the last one used that is called the same."""
    old = earlier.place_named(roster.db, name)
    if old is None or os.path.exists(old):
        return None
    alike = earlier.places_called(roster.db, os.path.basename(old))
    names = [other for path, other in alike.items() if os.path.exists(path)]
    return max(names, key=lambda other: peers.last_present(roster.db, other) or 0, default=None)


def _colleague(roster: Roster, peer: Peer, unread: int, overdue: int) -> Colleague:
    if not peer.in_service:
        reach = Reach(obstacle=Reason.AWAY, state="ended")
    elif isinstance(peer, Chair):
        reach = blockers.reach_at_present(roster, peer).replace(blocked=blockers.dialog_of(roster, peer))
    else:
        reach = Reach(obstacle=Reason.CARD)
    forward = roster.forward(peer.lineage)
    branch = worktree.around(peer.folder).branch if peer.folder and peer.in_service else None
    alias = forward if forward and forward.always else None
    return Colleague(peer=peer, reach=reach, branch=branch, unread=unread, overdue=overdue, alias=alias)
