"""The three kinds of destination, behind one interface. No use case asks which kind it has."""

from functools import cache

from ...model.address import OPERATOR
from ...model.letter import Envelope
from ...model.reasons import TYPO
from ...model.reports import Blocker
from ...model.routing import Route
from ...store import peers
from ..roster import Roster
from .base import Destination


def of(route: Route) -> Destination:
    return _destination(route.destination)


def every() -> list[Destination]:
    return [_destination(kind) for kind in ("local", "unhooked", "linked")]


@cache
def _destination(kind: str) -> Destination:
    """Each is loaded by the first letter that takes it."""
    if kind == "linked":
        from .linked import Linked

        return Linked()
    if kind == "unhooked":
        from .unhooked import Unhooked

        return Unhooked()
    from .local import Local

    return Local()


def meant_by(roster: Roster, typed: str) -> str:
    """What a sender means by an address: it is tried at home first, then in the linked offices."""
    if typed.lower() == OPERATOR and operators_address(roster) == OPERATOR:
        return roster.settings.operator
    at_home = roster.route(typed).kind not in ("unknown", "linked")
    if at_home or not roster.offices:
        return typed
    from . import linked

    return linked.meant_by(roster, typed)


def operators_address(roster: Roster) -> str | None:
    """`operator`; or their own name, in an office where somebody else has borne that one and keeps its mail."""
    if not (name := roster.settings.operator):
        return None
    is_taken = peers.last_present(roster.db, OPERATOR) is not None or OPERATOR in roster.forwards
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
    asked = every() if of(route).is_home else [of(route)]
    return blocker.replace(suggestions=tuple(name for each in asked for name in each.suggest(roster, route)))
