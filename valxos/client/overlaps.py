"""The verbs of edits that collide."""

from collections.abc import Sequence
from contextlib import suppress

from ..host.git import GitFailure
from ..model.errors import OfficeFailure
from ..model.overlap import Caution, EditCall, Reservation, Survey
from ..model.peer import Chair
from ..office.overlaps import edits, findings, needed, reservations, survey, team
from ..office.overlaps.findings import Findings
from .clerk import CHORE_SECONDS, Clerk

HOOK_PATIENCE = 0.3


def around_edit(clerk: Clerk, call: EditCall) -> list[Caution]:
    """What the editor must be told now. It is recorded first, so that no edit is ever refused twice."""
    chair, roster = clerk.caller.chair, clerk.office.roster()
    if chair is None or needed.is_alone(roster, chair):
        return []
    found = Findings(edits.team_of(roster, chair))
    if found.team.has_company(chair):
        with suppress(GitFailure):  # no answer is the right one then
            edits.around_edit(found, chair, call)
    return _record(clerk, found, chair, teller=chair)


def between_turns(clerk: Clerk, chair: Chair, moment: str) -> None:
    """At a start, a prompt or a stop. What it finds is told by the session's ordinary hooks."""
    found = Findings(edits.team_of(clerk.office.roster(), chair))
    with suppress(GitFailure):
        if moment != "start":
            edits.find_authors(found, chair)
        if moment == "stop":
            edits.find_conflicts(found, chair)
    _record(clerk, found, chair)


def look(clerk: Clerk, folder: str) -> Survey:
    tree = reservations.tree_around(folder)
    with clerk.look() as roster:
        if not roster.settings.overlaps:
            return Survey(off=True)
        found = Findings(team.Team(roster, tree, team.COMMAND_SECONDS))
        result = survey.take(found, tree)
    if found.cautions or found.ended:
        teller = clerk.caller.chair
        with suppress(OfficeFailure), clerk.office.write(patience=CHORE_SECONDS) as write:
            findings.record(write, found, teller)
    return result


def reserve(
    clerk: Clerk, folder: str, paths: Sequence[str], note: str | None = None, seconds: float | None = None
) -> tuple[list[Reservation], list[Reservation]]:
    with clerk.write() as (write, caller):
        return reservations.reserve(write, caller, folder, paths, note, seconds)


def unreserve(clerk: Clerk, folder: str, paths: Sequence[str]) -> list[Reservation]:
    with clerk.write() as (write, caller):
        return reservations.unreserve(write, caller, folder, paths)


def _record(clerk: Clerk, found: Findings, chair: Chair, teller: Chair | None = None) -> list[Caution]:
    with clerk.office.write(patience=HOOK_PATIENCE) as write:
        fresh = findings.record(write, found, teller)
        edits.post_company(write, chair)
    return fresh
