"""The three kinds of destination, behind one interface. No use case asks which kind it has."""

from ...model.address import OPERATOR
from ...model.letter import Envelope
from ...model.reasons import TYPO
from ...model.reports import Blocker
from ...model.routing import Route
from ...store import peers
from ..roster import Roster
from . import linked, local, unhooked
from .base import Destination

DESTINATIONS = {"local": local.Local(), "unhooked": unhooked.Unhooked(), "linked": linked.Linked()}


def of(route: Route) -> Destination:
    return DESTINATIONS[route.destination]


def meant_by(roster: Roster, typed: str) -> str:
    """What a sender means by an address: it is tried at home first, then in the linked offices."""
    if typed.lower() == OPERATOR and operators_address(roster) == OPERATOR:
        return roster.settings.operator
    at_home = roster.route(typed).kind not in ("unknown", "linked")
    return typed if at_home or not roster.offices else linked.meant_by(roster, typed)


def operators_address(roster: Roster) -> str | None:
    """`operator`; or their own name, in an office where somebody else has borne that one and keeps its mail."""
    if not (name := roster.settings.operator):
        return None
    is_taken = peers.last_present(roster.db, OPERATOR) is not None or roster.forward(OPERATOR) is not None
    return name if is_taken else OPERATOR


def why_nobody(roster: Roster, route: Route) -> Blocker | None:
    """Why mail on this route reaches no session, with the names that may have been meant."""
    return _with_suggestions(roster, route, of(route).why_nobody(roster, route))


def why_waiting(roster: Roster, letter: Envelope) -> Blocker | None:
    """Why an unacknowledged letter will not wake its reader, likewise. None if nothing stands in its way."""
    route = roster.route(letter.address)
    return _with_suggestions(roster, route, of(route).why_waiting(roster, letter))


def _with_suggestions(roster: Roster, route: Route, blocker: Blocker | None) -> Blocker | None:
    if not (blocker and blocker.implies(TYPO)):
        return blocker
    asked = DESTINATIONS.values() if of(route).is_home else [of(route)]
    return blocker.replace(suggestions=tuple(name for each in asked for name in each.suggest(roster, route)))
