"""What the page looks at. None of it marks anything."""

from __future__ import annotations

from pathlib import Path

from flask import Blueprint, Response, request

import valxos
from valxos.facteur import daemon
from valxos.model.address import TABLE
from valxos.model.desk import Facets
from valxos.model.record import Json
from valxos.office import (
    Office,
    archive,
    attention,
    fate,
    forwarding,
    listing,
    perusing,
    plain,
    reading,
    tables,
    traffic,
)
from valxos.views.text import iso
from valxos.views.wire import door as wire
from valxos.web import link_approvals
from valxos.web.context import Door, answer, door, number, office

LETTERS_A_SHEET = 40
CONCERNS_SHOWN = 100
ABOUT = {"version": valxos.__version__, "licence": "AGPL-3.0-only", "source": str(Path(valxos.__file__).parent)}

routes = Blueprint("desk", __name__, url_prefix="/api")


@routes.get("/desk")
def desk() -> Response:
    return answer(survey(door(), office()))


@routes.get("/letters")
def letters() -> Response:
    asked = {key: value.strip() or None for key, value in request.args.items()}
    selection = archive.Selection(
        query=asked.get("q"), peer=asked.get("peer"), thread=asked.get("thread"), everything=asked.get("scope") == "all"
    )
    wanted = Facets(priority=asked.get("priority"), type=asked.get("type"), state=asked.get("state"))
    before = number(asked.get("before") or "0", "before")
    found = traffic.sheet(office(), door().operator, selection, wanted, LETTERS_A_SHEET, before)
    return answer(wire.sheet(found, office().now()))


@routes.get("/letter")
def letter() -> Response:
    found = reading.one(office(), door().operator, request.args.get("id", "")).letter
    (entry,) = traffic.entries(office(), door().operator, [found])
    return answer(wire.whole_letter(entry, fate.of(office(), office().roster(), found), office().now()))


def survey(door: Door, office: Office) -> Json:
    """All that the page shows but the letters. `revision` is read first, so that no change is missed."""
    revision = traffic.revision(office)
    unread, newest = perusing.unread(office, door.operator)
    concerns = attention.concerns(office)
    return {
        **ABOUT,
        "revision": revision,
        "operator": door.operator.name,
        "office": office.paths.root,
        "demo": door.demo,
        "unread": unread,
        "newest": wire.headline(newest) if newest else None,
        "facteur": _facteur(office),
        "people": list(map(wire.colleague, listing.colleagues(office))),
        "sessions": list(map(wire.plain_session, plain.sessions(office))),
        "tables": [{"address": TABLE + each.name, "members": each.members} for each in tables.every(office)],
        "forwards": [{"old": each.forward.old, "new": each.forward.new} for each in forwarding.every(office)],
        "postmaster": list(map(wire.postmaster_entry, traffic.postmaster_entries(office))),
        "links": link_approvals.survey(office),
        "concerns": list(map(wire.concern, concerns[:CONCERNS_SHOWN])),
        "concern_count": len(concerns),
    }


def _facteur(office: Office) -> Json:
    health = daemon.health(office.paths)
    state = "silent" if health.is_silent(office.now()) else "running" if health.running else "stopped"
    return {"state": state, "since": iso(health.since)}
