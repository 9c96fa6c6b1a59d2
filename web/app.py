"""The door's Flask app: the guard, the routes, and one answer for each way of failing."""

from flask import Flask, Response, g

from valxos.host import failures
from valxos.model.errors import Problem
from valxos.views.wire import door as wire
from valxos.web import context, guard, link_approvals
from valxos.web.routes import desk, entrance, live, mail, reading, remedies, tasks

ROUTES = (entrance, mail, reading, desk, remedies, tasks, live, link_approvals)


def create(door: context.Door) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config.update(MAX_CONTENT_LENGTH=context.REQUEST_BYTES, PROVIDE_AUTOMATIC_OPTIONS=False)
    app.url_map.merge_slashes = False
    app.extensions["door"] = door
    app.before_request(guard.admit)
    app.after_request(guard.seal)
    app.teardown_request(context.release_office)
    app.register_error_handler(Problem, _refused)
    app.register_error_handler(Exception, _failed)
    for module in ROUTES:
        app.register_blueprint(module.routes)
    return app


def _refused(problem: Problem) -> Response:
    if stored := context.account_for(problem):
        return context.answer(wire.problem(stored), 500)
    response = context.answer(wire.problem(problem), context.status_of(problem.code))
    if isinstance(allowed := problem.details.get("allowed"), list):
        response.allow.update(allowed)
    return response


def _failed(error: Exception) -> Response:
    g.outcome = "door-failure"
    failures.record(context.door().settings.paths, "web", error)
    return _refused(Problem(g.outcome, "the door failed: valxos-doctor says how"))
