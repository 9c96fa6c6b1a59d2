"""The link server: the hub's three calls over HTTP. It shares nothing with the operator's page, not even a port."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from flask import Flask, Response, request
from werkzeug.exceptions import HTTPException

from valxos.host import bell, daemon, failures, singleton
from valxos.link.access import membership
from valxos.link.exchange import lives, packets
from valxos.link.http.hub import MOST_WAITS, Hub
from valxos.link.http.messages import JOIN_BYTES, Refused
from valxos.model.errors import OfficeFailure, Problem, Refusal
from valxos.model.link import CARRIER, SERVER_LOCK
from valxos.office import Office
from valxos.web import serving

HOST = "127.0.0.1"
SPARE_THREADS = 8  # never held by a wait
STATUSES = {
    "unknown-secret": 401,
    "not-approved": 403,
    "revoked": 403,
    "forged-roster": 403,
    "no-route": 404,
    "replayed": 409,
    "too-large": 413,
    "too-many-requests": 429,
    "hub-failure": 503,
}


def create(hub: Hub) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config.update(PROVIDE_AUTOMATIC_OPTIONS=False)
    app.url_map.merge_slashes = False

    @app.post("/link/join")
    def join() -> Response:
        return _answer(hub.join(_secret(), _body(JOIN_BYTES)))

    @app.post("/link/cancel")
    def cancel() -> Response:
        return _answer(hub.cancel(_secret(), _body(JOIN_BYTES)))

    @app.post("/link/exchange")
    def exchange() -> Response:
        has_left = request.environ.get("waitress.client_disconnected", lambda: False)
        return _answer(hub.exchange(_secret(), lambda: _body(packets.PACKET_BYTES), has_left))

    @app.errorhandler(Exception)
    def failed(error: Exception) -> Response:
        if isinstance(error, HTTPException):
            return _refusal(Refusal("no-route", "this is a link server, and has no such route: check the URL"))
        if isinstance(error, Problem) and not isinstance(error, OfficeFailure):
            return _refusal(error)
        failures.record(hub.settings.paths, "link", error)  # its text names paths, which are not for the caller
        return _refusal(Refusal("hub-failure", "the hub failed: valxos-doctor, run there, says how"))

    return app


@contextmanager
def opened(office: Office, port: int) -> Iterator[tuple[int, daemon.Worker]]:
    """Gives the port that it listens on, and the worker that serves it."""
    if membership.read(office.paths).is_active:
        raise Refusal("is-linked", "this office has a link, so it cannot be a hub: first run `link disconnect`")
    flags = ExitStack()

    def show_presence() -> None:
        flags.enter_context(bell.Listener(office.paths, *CARRIER))

    with (
        flags,
        singleton.kept(office.paths, SERVER_LOCK, on_retaken=show_presence),
        closing(serving.listen(HOST, port, "choose another with --port")) as listener,
        closing(Hub(office.settings, office.now)) as hub,
    ):
        show_presence()
        lives.reclaim(office)
        # A little past our own limit, so that a packet just over it gets our refusal and not waitress's.
        limit = packets.PACKET_BYTES + 1024 * 1024
        server = serving.Server(create(hub), listener, threads=MOST_WAITS + SPARE_THREADS, body_limit=limit)
        port = listener.getsockname()[1]
        singleton.leave_note(office.paths, SERVER_LOCK, host=HOST, port=port)
        yield port, (server.run, server.stop)


def _secret() -> str:
    """No page in a browser can send this header here, as no preflight is ever granted."""
    if found := re.fullmatch(r"(?i:bearer) ([A-Za-z0-9_-]{43})", request.headers.get("Authorization", "")):
        return found[1]
    raise Refusal("unknown-secret", "a call needs an office's secret: join with `valxos-messenger link connect`")


def _body(limit: int) -> bytes:
    if (request.content_length or 0) > limit:
        raise packets.too_large(limit)
    return request.get_data()


def _answer(message: packets.Message, status: int = 200) -> Response:
    return Response(packets.encode(message), status, {"Cache-Control": "no-store"}, mimetype="application/json")


def _refusal(problem: Problem) -> Response:
    fields = {**problem.details, "protocol": packets.PROTOCOL, "error": problem.code, "message": str(problem)[:500]}
    refused = Refused.model_validate(fields)
    response = _answer(refused, STATUSES.get(problem.code, 400))
    if refused.retry_after:
        response.headers["Retry-After"] = str(refused.retry_after)
    return response
