"""Freeing what is stuck."""

from flask import Blueprint, Response

from valxos.client import letters, names
from valxos.views.wire import door as wire
from valxos.views.wire import mail, people
from valxos.web.context import answer, clerk, posted_texts

routes = Blueprint("remedies", __name__, url_prefix="/api")


@routes.post("/designate")
def designate() -> Response:
    lineage, chair = posted_texts("lineage", "chair")
    return answer(people.designated(names.designate(clerk(), lineage, chair)))


@routes.post("/forward")
def forward() -> Response:
    old, new = posted_texts("old", "new")
    return answer(people.forwarded(names.forward(clerk(), old, new.strip())))


@routes.post("/resend")
def resend() -> Response:
    letter, to = posted_texts("msg_id", "to")
    return answer(wire.posting(letters.resend(clerk(), letter, to)))


@routes.post("/withdraw")
def withdraw() -> Response:
    (letter,) = posted_texts("msg_id")
    taken = letters.withdraw(clerk(), letter)
    return answer(mail.withdrawn(taken, letters.untold(clerk(), taken)))
