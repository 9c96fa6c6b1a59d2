"""The operator's own mail: the routes that scripts written for version 1 call."""

from flask import Blueprint, Response, request

from valxos.client import letters, page
from valxos.model.errors import Refusal
from valxos.views.wire import door as wire
from valxos.web import guard
from valxos.web.context import answer, clerk, door, long_answer, number, posted, status_of

ON_SCREEN_HEADER = "X-Valxos-On-Screen"

routes = Blueprint("mail", __name__, url_prefix="/api")


@routes.get("/pairs")
def names() -> Response:
    return answer(wire.name_summaries(page.name_summaries(clerk()), clerk().office.now()))


@routes.get("/fil")
@guard.changes_mail
def own_mail() -> Response:
    listed = request.headers.get(ON_SCREEN_HEADER)
    on_screen = None if listed is None else {number(seq, ON_SCREEN_HEADER) for seq in listed.split()}
    found = page.read_own(clerk(), on_screen)
    now = clerk().office.now()
    rows = (wire.view(page.with_body(clerk(), entry), now) for entry in found.entries)
    return long_answer(wire.own_mail(door().operator.name, found), wire.OWN_LETTERS, rows)


@routes.post("/poster")
def post() -> Response:
    return answer(wire.posting(letters.post(clerk(), wire.draft(posted()))))


@routes.post("/accuser")
def acknowledge() -> Response:
    asked = posted()
    try:
        letter = page.acknowledge_own(clerk(), wire.text(asked, "msg_id") or "")
    except Refusal as refusal:
        return answer(wire.unacknowledged(refusal), status_of(refusal.code))
    return answer(wire.acknowledged(letter))
