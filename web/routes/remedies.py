"""Freeing what is stuck."""

from flask import Blueprint, Response, request

from valxos.client import letters, names, team
from valxos.model.operator_view import Heap
from valxos.views.wire import door as wire
from valxos.views.wire import mail, people
from valxos.web.context import answer, clerk, number, posted, posted_texts

routes = Blueprint("remedies", __name__, url_prefix="/api")


@routes.post("/designate")
def designate() -> Response:
    lineage, chair = posted_texts("lineage", "chair")
    return answer(people.designated(names.designate(clerk(), lineage, chair)))


@routes.post("/release")
def release() -> Response:
    (lineage,) = posted_texts("lineage")
    return answer(people.released(lineage, names.release(clerk(), lineage)))


@routes.post("/forward")
def forward() -> Response:
    old, new, note = posted_texts("old", "new", "note")
    always = posted().get("always") is True  # only to put back an alias that was ended a moment ago
    filed = names.forward(clerk(), old, new.strip(), always=always, force=always, note=note or None)
    return answer(people.forwarded(filed))


@routes.post("/unforward")
def unforward() -> Response:
    return answer(people.forward_ended(names.end_forward(clerk(), *posted_texts("old"))))


@routes.post("/resend")
def resend() -> Response:
    letter, to = posted_texts("msg_id", "to")
    return answer(wire.posting(letters.resend(clerk(), letter, to)))


@routes.post("/withdraw")
def withdraw() -> Response:
    (letter,) = posted_texts("msg_id")
    taken = letters.withdraw(clerk(), letter)
    return answer(mail.withdrawn(taken, letters.untold(clerk(), taken)))


@routes.get("/stuck")
def stuck_letters() -> Response:
    heap = Heap(name=request.args.get("name", ""), code=request.args.get("code"))
    return answer({"letters": list(map(wire.headline, team.stuck_letters(clerk(), heap)))})


@routes.post("/stuck/resend")
def resend_all() -> Response:
    return answer(mail.freed(team.resend_all(clerk(), _posted_heap(), *posted_texts("to"))))


@routes.post("/stuck/withdraw")
def withdraw_all() -> Response:
    return answer(mail.freed(team.withdraw_all(clerk(), _posted_heap())))


@routes.post("/stuck/acknowledge")
def acknowledge_all() -> Response:
    return answer(mail.freed(team.acknowledge_all(clerk(), _posted_heap())))


def _posted_heap() -> Heap:
    name, code, through = posted_texts("name", "code", "through")
    return Heap(name=name, code=code, through=number(through, "through"))
