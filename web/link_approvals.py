"""Links on the operator's page: who asks to join, and who has. These routes are the door's, not the link server's."""

from flask import Blueprint, Response

from valxos.link.access import admissions
from valxos.model.record import Json
from valxos.office import Office
from valxos.views.wire import links as wire
from valxos.web.context import answer, clerk, door, posted_texts

routes = Blueprint("links", __name__, url_prefix="/api/link")


@routes.post("/approve")
def approve() -> Response:
    return answer(wire.applicant(admissions.approve(clerk().office, door().operator.id, *posted_texts("request_id"))))


@routes.post("/deny")
def deny() -> Response:
    return answer(wire.applicant(admissions.deny(clerk().office, door().operator.id, *posted_texts("request_id"))))


@routes.post("/revoke")
def revoke() -> Response:
    return answer(wire.member(admissions.revoke(clerk().office, door().operator.id, *posted_texts("name"))))


def survey(office: Office) -> Json | None:
    """None unless this office is a hub."""
    asking, members, serving = admissions.pending(office), admissions.members(office), admissions.is_served(office)
    return wire.listing(asking, members, serving) if asking or members or serving else None
