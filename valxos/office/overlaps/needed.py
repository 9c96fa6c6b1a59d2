"""Whether there is anything to look for. Every hook asks, so this imports nothing of the rest."""

from ...host import company
from ...model.peer import Chair
from ...store import overlaps
from ..roster import Roster


def is_alone(roster: Roster, chair: Chair) -> bool:
    """True only where it is sure: a colleague that has died may still count."""
    if not chair.repository:
        return True
    posted = company.is_posted(roster.settings.paths, chair.repository)
    return not (posted or overlaps.may_have_company(roster.db, chair, roster.now)) or not roster.settings.overlaps
