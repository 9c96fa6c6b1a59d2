"""Whether a chair can be woken, and why a letter waits."""

from __future__ import annotations

from .. import harnesses
from ..host import bell
from ..model import schedule, wake
from ..model.address import TABLE, box_of
from ..model.letter import Envelope
from ..model.peer import Peer
from ..model.reports import Hindrance
from ..model.routing import Route
from ..model.wake import Reach
from ..store import peers, pending, rings, tables
from . import abroad, plain
from .office import Office
from .roster import Roster


def policy(office: Office, chair: Peer) -> str:
    return chair.wake or office.settings.wake


def reach(office: Office, roster: Roster, chair: Peer) -> Reach:
    presence = harnesses.of(chair.harness).presence(office.settings, chair)
    found = Reach(state=wake.state_of(chair, presence, office.now()), in_view=presence.in_view)
    if forbidden := wake.forbids_ring(chair, policy(office, chair), presence.inbound):
        return found.but(obstacle=forbidden)
    topic = bell.chair_topic(chair)
    if (chair.ring_failed or not presence.way) and roster.bells.is_listening(bell.MONITOR, topic):
        return found.but(way="monitor")
    if not presence.in_view and not roster.bells.is_listening(bell.COURIER, topic):
        return found.but(obstacle="house-unscanned")
    return found.but(way=presence.way) if presence.way else found.but(obstacle=presence.obstacle)


def reach_at_present(office: Office, roster: Roster, chair: Peer) -> Reach:
    """As `reach`, but a way counts only while it works and some courier is running to take it."""
    found = reach(office, roster, chair)
    if found.way in (None, "monitor"):
        return found
    if chair.receipt:
        return found.but(way=None, obstacle=f"client-{chair.receipt}")
    if not any(roster.bells.is_listening(bell.COURIER, t) for t in (bell.chair_topic(chair), bell.EVERYTHING)):
        return found.but(way=None, obstacle="no-courier")
    return found.but(way=None, obstacle="ring-failed") if chair.ring_failed else found


class Brake:
    """Stops the rings of agents that keep each other awake. The mail is stored and shown all the same."""

    def __init__(self, office: Office, chair: Peer, now: int) -> None:
        self._office, self._chair = office, chair
        self._recent = rings.senders_between(
            office.db, chair, now - office.rules.brake_window, now + schedule.CLOCK_TOLERANCE
        )

    def on_rings(self, letter: Envelope) -> str | None:
        if self._recent.count(box_of(letter.sender)) >= self._office.rules.brake_rings and self._applies(letter):
            return "braked"
        return self.on_stops(letter)

    def on_stops(self, letter: Envelope) -> str | None:
        tired = self._chair.nudges >= self._office.rules.brake_nudges
        return "braked-until-typed" if tired and self._applies(letter) else None

    def _applies(self, letter: Envelope) -> bool:
        return box_of(letter.sender) != self._office.settings.operator.lower()


def routing_hindrance(office: Office, route: Route, *, suggest: bool = True) -> Hindrance | None:
    """Why mail on this route reaches no chair."""
    if route.kind == "chair":
        return None
    if route.kind == "plain":
        return plain.routing_hindrance(office, route.name)
    if route.kind == "link":
        return abroad.routing_hindrance(office, office.roster(), route.name, suggest=suggest)
    if route.kind == "card":
        return Hindrance(code="card", name=route.name)
    if route.kind == "ambiguous":
        one_lineage = not route.direct and len({peer.lineage for peer in route.candidates}) == 1
        return Hindrance(
            code="ambiguous" if one_lineage else "ambiguous-address",
            name=route.name,
            candidates=route.candidates,
            lost_designee=lost_designee(office, route.name) if one_lineage else None,
        )
    bells, topic = office.roster().bells, bell.name_topic(route.name)
    if not route.direct and any(bells.is_listening(role, topic) for role in (bell.WAITER, bell.PRINTER)):
        return Hindrance(code="card", name=route.name)  # it has no card yet, but it is reading its mail right now
    if not route.direct and peers.last_present(office.db, route.name) is not None:
        return Hindrance(code="away", name=route.name)
    suggestions = _suggestions(office, route) if suggest else ()
    return Hindrance(code="unknown-chair" if route.direct else "unknown", name=route.name, suggestions=suggestions)


def hindrance(office: Office, roster: Roster, letter: Envelope) -> Hindrance | None:
    """Why an unacknowledged letter will not wake its reader; None if nothing stands in its way."""
    route, now = roster.route(letter.address), office.now()
    if route.kind == "plain":
        return plain.hindrance(office, roster, letter)
    if route.kind == "link":
        return abroad.hindrance(office, roster, letter)
    if route.holder is None or not route.holder.is_chair:
        return routing_hindrance(office, route)
    if not letter.insists(now):
        return None
    code = Brake(office, route.holder, now).on_rings(letter)
    if pending.delivery(office.db, letter, route.holder).out_of_rings:
        code = "out-of-rings"
    code = code or reach_at_present(office, roster, route.holder).obstacle
    return Hindrance(code=code, name=route.holder.short_id) if code else None


def lost_designee(office: Office, lineage: str) -> Peer | None:
    chair = peers.designee(office.db, lineage)
    chair = chair and office.roster().probed(chair)
    return chair if chair and not chair.in_service else None


def _suggestions(office: Office, route: Route) -> tuple[str, ...]:
    roster = office.roster()
    if route.direct and (chairs := [peer.short_id for peer in roster.bearers(route.name) if peer.is_chair]):
        return tuple(chairs[:5])
    names = {name.lower(): name for name in (*peers.names(office.db), *roster.forwards)}
    elsewhere = plain.suggestions(office, route.name)
    if tables.by_name(office.db, route.name.lower()):
        elsewhere += (TABLE + route.name.lower(),)
    if len(several := route.name.replace(";", " ").split()) > 1:
        elsewhere += (",".join(several),)
    if roster.offices:
        elsewhere += abroad.suggestions(office, roster, route.name)
    if not names:
        return elsewhere
    from difflib import get_close_matches

    return tuple(names[name] for name in get_close_matches(route.name.lower(), names, n=5, cutoff=0.66)) + elsewhere
