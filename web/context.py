"""What the routes share: the open door, this request's clerk, and JSON in and out."""

import json
import tempfile
import threading
from collections.abc import Iterable
from pathlib import Path
from wsgiref.util import FileWrapper

from flask import Response, current_app, g, request
from werkzeug.exceptions import RequestEntityTooLarge

from valxos.client import Clerk
from valxos.host.doorsettings import OPERATOR, DoorSettings
from valxos.host.settings import Settings
from valxos.model.errors import AfterCommit, BadInput, Problem, Refusal
from valxos.model.letter import BODY_BYTES, body_too_large
from valxos.model.peer import Caller
from valxos.model.record import Json
from valxos.office.pool import Pool
from valxos.views.wire import door as wire
from valxos.web.passes import Passes

REQUEST_BYTES = 7 * BODY_BYTES  # JSON can spell one byte as six
SPOOLED_PAST = 1 << 20  # bytes
STREAMS = 12
STATIC = Path(__file__).parent / "static"
# Not `mimetypes`: it asks the system, which may be wrong, and a browser then refuses the module.
MEDIA = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
STATUSES = {
    403: ("not-its-reader", "not-my-mail", "not-a-party", "foreign-host", "foreign-site"),
    404: ("unknown-letter", "unknown-table", "unknown-task", "no-file", "unknown-route", "rewritten-target"),
    405: ("wrong-method",),
    413: ("too-large",),
    415: ("wrong-media-type",),
    500: ("door-failure", "office-failure", "office-too-new"),
    503: ("too-many-streams", "office-busy", "office-replaced"),
}


class Door:
    def __init__(self, settings: Settings, options: DoorSettings, token: str, *, demo: bool = False) -> None:
        self.settings, self.options, self.demo = settings, options, demo
        self.operator = Caller(name=settings.operator, origin=OPERATOR)
        self.passes = Passes(settings.paths, token)
        self.cookie = f"{wire.COOKIE}_{options.port}"  # cookies ignore ports, and two doors must not share one
        self.streams = threading.BoundedSemaphore(STREAMS)
        self.closing = threading.Event()
        self.offices = Pool(settings)

    def close(self) -> None:
        self.closing.set()
        self.offices.close()


def door() -> Door:
    found: Door = current_app.extensions["door"]
    return found


def clerk() -> Clerk:
    """This request's own, until it ends."""
    if "office" not in g:
        g.office = door().offices.borrow()
    if "clerk" not in g:
        g.clerk = Clerk(g.office, door().operator)
    found: Clerk = g.clerk
    return found


def account_for(problem: Problem) -> AfterCommit | None:
    return clerk().account_for(problem) if "clerk" in g else None


def release_office(_: BaseException | None) -> None:
    if "office" in g:
        door().offices.give_back(g.pop("office"))


def posted() -> Json:
    try:
        data = request.get_data()
    except RequestEntityTooLarge:
        raise body_too_large() from None
    if request.mimetype != "application/json":
        raise BadInput("the request must have Content-Type: application/json", "wrong-media-type")
    try:
        found = json.loads(data)
    except (ValueError, RecursionError):
        found = None
    if not isinstance(found, dict):
        raise BadInput("the request's body must be one JSON object, in UTF-8", "bad-json")
    return found


def posted_texts(*keys: str) -> list[str]:
    found = posted()
    return [wire.text(found, key) or "" for key in keys]


def number(text: str, what: str) -> int:
    if not (text.isascii() and text.isdecimal() and len(text) < 18):
        raise BadInput(f"{what} must be a whole number, not {text[:40]!r}")
    return int(text)


def answer(data: Json, status: int = 200) -> Response:
    return Response(json.dumps(data, ensure_ascii=False).encode(errors="replace"), status, mimetype="application/json")


def long_answer(data: Json, key: str, rows: Iterable[Json]) -> Response:
    """`data`, with the rows under `key`. They go through a file, so only one is in memory at a time."""
    spool = tempfile.SpooledTemporaryFile(SPOOLED_PAST)  # noqa: SIM115 (the response closes it)
    spool.write(json.dumps({**data, key: []}).removesuffix("]}").encode())
    for place, row in enumerate(rows):
        spool.write((b", " if place else b"") + json.dumps(row, ensure_ascii=False).encode(errors="replace"))
    spool.write(b"]}")
    headers = {"Content-Length": str(spool.tell())}
    spool.seek(0)
    return Response(FileWrapper(spool, SPOOLED_PAST), headers=headers, mimetype="application/json")


def static_file(name: str, status: int = 200) -> Response:
    path = STATIC / name
    try:
        return Response(path.read_bytes(), status, mimetype=MEDIA[path.suffix])
    except (OSError, KeyError, ValueError):
        raise Refusal("no-file", "the door has no such file") from None


def status_of(code: str) -> int:
    return next((status for status, codes in STATUSES.items() if code in codes), 400)
