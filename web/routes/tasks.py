"""The board of tasks."""

from flask import Blueprint, Response, request

from valxos.client import tasks, team
from valxos.model.address import split_addresses
from valxos.model.task import Order
from valxos.views.wire import team as wire
from valxos.web.context import answer, clerk, number, posted_texts

MOST_IN_A_STATE = 1_000

routes = Blueprint("tasks", __name__, url_prefix="/api")


@routes.get("/tasks")
def board() -> Response:
    limit = min(number(request.args.get("limit", "20"), "limit"), MOST_IN_A_STATE)
    states = team.task_board(clerk(), limit)
    return answer({state: {"count": count, "tasks": list(map(wire.task_card, some))} for state, count, some in states})


@routes.get("/task")
def show() -> Response:
    from valxos.web import bodies  # a door that serves only scripts never loads the parser

    return answer(wire.whole_task(tasks.show(clerk(), request.args.get("id", "")), bodies.tree))


@routes.post("/task/add")
def add() -> Response:
    to, body, subject, priority, after, key = posted_texts("to", "body", "subject", "priority", "after", "key")
    order = Order(
        to=to, body=body, subject=subject, priority=priority or None, after=split_addresses(after), key=key or None
    )
    return answer(wire.task_card(tasks.add(clerk(), [order])[0]))


@routes.post("/task/cancel")
def cancel() -> Response:
    return answer(wire.task_card(tasks.cancel(clerk(), *posted_texts("id"))))


@routes.post("/task/retry")
def retry() -> Response:
    return answer(wire.task_card(tasks.retry(clerk(), *posted_texts("id"))))


@routes.post("/task/reassign")
def reassign() -> Response:
    return answer(wire.task_card(tasks.reassign(clerk(), *posted_texts("id", "to"))))
