"""What the page looks at. None of it marks anything."""

from collections.abc import Sequence
from pathlib import Path

from flask import Blueprint, Response

import valxos
from valxos.client import Clerk, names, page, team
from valxos.facteur import daemon
from valxos.model.address import TABLE
from valxos.model.record import Json
from valxos.model.team import Teammate
from valxos.office import Office
from valxos.views.text import iso
from valxos.views.wire import door as wire
from valxos.views.wire import tasks as task_wire
from valxos.views.wire import team as team_wire
from valxos.web import link_approvals
from valxos.web.context import Door, answer, clerk, door

CONCERNS_SHOWN = 100
ABOUT = {"version": valxos.__version__, "licence": "AGPL-3.0-only", "source": str(Path(valxos.__file__).parent)}

routes = Blueprint("desk", __name__, url_prefix="/api")


@routes.get("/desk")
def desk() -> Response:
    return answer(survey(door(), clerk()))


def survey(door: Door, clerk: Clerk, present: Json | None = None) -> Json:
    """All that the page shows but the letters. `revision` is read first, so that no change is missed."""
    revision, office = page.revision(clerk), clerk.office
    unread, newest = page.unread(clerk)
    concerns = page.stuck_mail(clerk)
    clerk.advance_tasks()
    return {
        **ABOUT,
        "revision": revision,
        "operator": door.operator.name,
        "office": office.paths.root,
        "demo": door.demo,
        "unread": unread,
        "newest": wire.headline(newest) if newest else None,
        **(present or presence(clerk, team.teammates(clerk))),
        "tables": [{"address": TABLE + each.name, "members": each.members} for each in names.tables(clerk)],
        "forwards": [{**vars(each.forward), "applies": each.applies} for each in names.redirections(clerk)],
        "postmaster": list(map(wire.postmaster_entry, page.postmaster_entries(clerk))),
        "concerns": list(map(wire.stuck_mail, concerns[:CONCERNS_SHOWN])),
        "concern_count": len(concerns),
        "stuck_tasks": [{**task_wire.in_need(each), **team_wire.task_card(each)} for each in team.stuck_tasks(clerk)],
    }


def presence(clerk: Clerk, teammates: Sequence[Teammate]) -> Json:
    """The part that can change with no event, as when a process dies."""
    return {
        **services(clerk.office),
        "people": list(map(team_wire.teammate, teammates)),
        "sessions": list(map(wire.plain_session, names.plain_sessions(clerk))),
    }


def services(office: Office) -> Json:
    return {"facteur": _facteur(office), "links": link_approvals.survey(office)}


def _facteur(office: Office) -> Json:
    health = daemon.health(office.paths)
    state = "silent" if health.is_silent(office.now()) else "running" if health.running else "stopped"
    return {"state": state, "since": iso(health.since)}
