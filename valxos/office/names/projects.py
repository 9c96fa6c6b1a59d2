"""What a session most likely means by a bare name, given where it works."""

import os
from collections.abc import Iterable

from ...host import worktree
from ...model import routing
from ...model.address import is_name, to_name
from ...model.errors import Refusal
from ...model.peer import Chair, chairs_among
from ...model.quoting import token
from ...store import peers
from ..roster import Roster


def only_sibling(roster: Roster, chair: Chair, typed: str) -> Chair | None:
    """If a session writes to its own name, and just one other chair has it: that chair."""
    if typed.lower() != chair.lineage.lower():
        return None
    others = [each for each in chairs_among(roster.bearers(typed)) if each.key != chair.key]
    eligible = routing.eligible([each for each in others if each.lineage == chair.lineage])
    return eligible[0] if len(eligible) == 1 else None


def refuse_mix_ups(roster: Roster, chair: Chair, addresses: Iterable[str]) -> None:
    for typed in addresses:
        if words := mix_up(roster, chair, typed):
            raise Refusal("other-repository", words)


def mix_up(roster: Roster, chair: Chair, typed: str) -> str | None:
    """If the name is another repository's by default, and the session's own has such a worktree: both addresses."""
    if not (chair.repository and is_name(typed)):
        return None
    route = roster.route(typed)
    if route.name.lower() != typed.lower() or route.kind == "card":
        return None
    other = route.chair or next(iter(route.candidates or peers.named(roster.db, typed)), None)
    if not isinstance(other, Chair) or other.named or other.repository == chair.repository:
        return None
    roots = worktree.all_of(chair.repository)
    twin = next((root for root in roots if to_name(os.path.basename(root), "-").lower() == typed.lower()), None)
    if twin is None:
        return None
    ours = peers.place_name(roster.db, twin)
    advice = f"write to {token(ours)} for yours" if ours else "no session has worked in yours yet"
    return (
        f"{token(typed)} is in another repository, and yours has a worktree of that name too: "
        f"{advice}; write to {token(other.short_id)} for the other"
    )
