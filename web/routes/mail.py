"""The operator's own mail: the routes that scripts written for version 1 call."""

from __future__ import annotations

from flask import Blueprint, Response, request

from valxos.model.errors import Refusal
from valxos.office import perusing, posting, traffic
from valxos.views.wire import door as wire
from valxos.web import guard
from valxos.web.context import answer, door, number, office, posted, status_of

ON_SCREEN_HEADER = "X-Valxos-On-Screen"

routes = Blueprint("mail", __name__, url_prefix="/api")


@routes.get("/pairs")
def names() -> Response:
    return answer(wire.pigeonholes(traffic.pigeonholes(office(), door().operator), office().now()))


@routes.get("/fil")
@guard.changes_mail
def peruse() -> Response:
    listed = request.headers.get(ON_SCREEN_HEADER)
    on_screen = None if listed is None else {number(seq, ON_SCREEN_HEADER) for seq in listed.split()}
    found = perusing.peruse(office(), door().operator, on_screen)
    return answer(wire.perusal(door().operator.name, found, office().now()))


@routes.post("/poster")
def post() -> Response:
    found = posting.post(office(), door().operator, wire.draft(posted()))
    return answer({**wire.posting(found), **wire.page_posting(found)})


@routes.post("/accuser")
def acknowledge() -> Response:
    asked = posted()
    try:
        letter = perusing.acknowledge(office(), door().operator, wire.text(asked, "msg_id") or "")
    except Refusal as refusal:
        return answer(wire.unacknowledged(refusal), status_of(refusal.code))
    return answer(wire.acknowledged(letter))
