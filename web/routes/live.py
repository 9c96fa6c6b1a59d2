"""Server-sent events. A stream keeps a thread, so there are fewer streams than threads, and never more."""

import json
import time
from collections import deque
from collections.abc import Callable, Iterator

from flask import Blueprint, Response, request

from valxos.client import Clerk, page, person, team
from valxos.host import bell, failures
from valxos.model.errors import Refusal
from valxos.model.record import Json
from valxos.model.team import Teammate
from valxos.office import Office
from valxos.views.wire import door as wire
from valxos.web import guard
from valxos.web.context import STREAMS, Door, door
from valxos.web.routes.desk import presence, services, survey

GLANCE_SECONDS = 1.0  # not every write rings the bell, and a client that has gone must be noticed
KEEP_ALIVE_SECONDS = 15.0
# What writes no event and is no session's state (a letter that ages) is looked for less often, the more a look costs.
LOOK_SECONDS, SLOWEST_LOOK_SECONDS, IDLE_SHARE = 5.0, 120.0, 0.001

Look = Callable[[Clerk], Iterator[tuple[str, Json]]]

routes = Blueprint("live", __name__, url_prefix="/api")


@routes.get("/live")
def desk_events() -> Response:
    keep_alive = "data: still here\n\n"  # the page listens for it, and cannot see a comment
    states = _States()
    return _stream(_Desk(door(), states).look, keep_alive, states)


@routes.get("/evenements")
def mail_events() -> Response:
    return _stream(_OwnMail().look, ": still here\n\n")


class _Desk:
    def __init__(self, door: Door, states: "_States") -> None:
        self._door, self._states = door, states
        self._last: Json = {}

    def look(self, clerk: Clerk) -> Iterator[tuple[str, Json]]:
        if (found := survey(self._door, clerk, self._states.fresh)) != self._last:
            self._last = found
            yield "desk", found


class _States:
    """A turn, a dialog and a death write no event. A survey of 200 chairs is dear, so at rest it awaits a sign."""

    def __init__(self) -> None:
        self._last: Json = {}
        self._teammates: list[Teammate] = []
        self._pulses = deque[object](maxlen=3)  # a state such as Esc's shows only a while after its sign
        self._pause = self._due = 0.0
        self.fresh: Json | None = None  # if this glance has looked, so that the desk need not again

    def have_changed(self, clerk: Clerk, *, rung: bool) -> bool:
        self.fresh = None
        if not rung and time.monotonic() < self._due:
            return False
        self._pulses.append((team.pulse(clerk, self._teammates), services(clerk.office)))
        if rung or not self._pause or any(each != self._pulses[0] for each in self._pulses):
            self._teammates = team.teammates(clerk)
            self._pause = person.survey_pause((each.colleague for each in self._teammates), rung=rung)
            self.fresh = presence(clerk, self._teammates)
        self._due = time.monotonic() + self._pause
        before, self._last = self._last, self.fresh or self._last
        return self._last != before


class _OwnMail:
    def __init__(self) -> None:
        self._names: Json = {}
        self._seq: int | None = None
        self._open: dict[int, tuple[str, bool]] = {}  # how each unacknowledged letter stood

    def look(self, clerk: Clerk) -> Iterator[tuple[str, Json]]:
        starting, now = self._seq is None, clerk.office.now()
        entries = page.own_since(clerk, self._seq, self._open)
        self._seq = max([self._seq or 0, *(entry.letter.seq for entry in entries)])
        if (found := wire.name_summaries(page.name_summaries(clerk), now)) != self._names:
            self._names = found
            yield wire.PEERS_EVENT, found
        for entry in entries:
            before, now_stands = self._open.pop(entry.letter.seq, None), (entry.letter.stage, entry.overdue)
            if entry.letter.acked_at is None:
                self._open[entry.letter.seq] = now_stands
            if now_stands != before and not starting:
                yield wire.STATE_EVENT if before else wire.LETTER_EVENT, wire.view(entry, now)


def _stream(look: Look, keep_alive: str, states: _States | None = None) -> Response:
    found, cookies = door(), request.cookies.getlist(door().cookie)
    by_token, gone = guard.has_bearer(), request.environ["waitress.client_disconnected"]

    def wanted() -> bool:
        return not (gone() or found.closing.is_set()) and (by_token or any(map(found.passes.is_cookie, cookies)))

    if not found.streams.acquire(blocking=False):
        raise Refusal("too-many-streams", f"{STREAMS} live streams are open already: close one", ceiling=STREAMS)
    frames = _frames(found, look, keep_alive, wanted, states)
    response = Response(frames, mimetype="text/event-stream", headers={"X-Accel-Buffering": "no"})
    response.call_on_close(found.streams.release)
    return response


def _frames(
    door: Door, look: Look, keep_alive: str, wanted: Callable[[], bool], states: _States | None
) -> Iterator[str]:
    paths, revision, look_at, spoke_at = door.settings.paths, -1, 0.0, time.monotonic()
    try:
        with (
            Office(door.settings, create="never") as office,
            bell.Listener(paths, bell.WATCHER, bell.EVERYTHING) as listener,
        ):
            rung = False
            while wanted():
                office.db.check_ground()  # a look remembers seqs, so a new file needs a new stream
                clerk = Clerk(office, door.operator)
                began = time.thread_time()
                stirred = states is not None and states.have_changed(clerk, rung=rung)
                if (latest := page.revision(clerk)) != revision or stirred or time.monotonic() >= look_at:
                    revision, started = latest, time.thread_time()
                    frames = [f"event: {name}\ndata: {json.dumps(data)}\n\n" for name, data in look(clerk)]
                    cost = time.thread_time() - started
                    look_at = time.monotonic() + min(SLOWEST_LOOK_SECONDS, max(LOOK_SECONDS, cost / IDLE_SHARE))
                    if frames:
                        yield "".join(frames)
                    door.closing.wait(0.1)  # or every letter of a burst would be a frame
                if time.monotonic() - spoke_at >= KEEP_ALIVE_SECONDS:
                    spoke_at = time.monotonic()
                    yield keep_alive
                door.closing.wait(3 * (time.thread_time() - began))  # under a flood, one look serves many bells
                rung = listener.wait(GLANCE_SECONDS)
    except Exception as error:  # the status has gone out, so the stream just ends, and its client comes back
        failures.record(paths, "web", error)
