"""The stand-in model: it records every request, and answers "ok" unless a script says otherwise."""

import json
import math
import threading
import traceback
from dataclasses import dataclass

from tests.support.waiting import TIMEOUT, wait_until

from .server import Server
from .steps import Call, Reply, Say


@dataclass(eq=False)
class Script:
    trigger: str
    steps: tuple
    session: object
    times: float


class StandIn:
    """Side jobs (requests without tools) are recorded, but never scripted, counted or waited for."""

    def __init__(self, client_named):
        self.requests = []
        self.errors = []  # tracebacks from computed steps, which run in the server's threads
        self._client_named = client_named
        self._scripts = []
        self._rest = {}  # the id of a tool call -> the steps that follow its result
        self._lock = threading.Lock()
        self._server = Server(self._exchange)
        self.outage = self._server.outage

    def url(self, client, session=None):
        """The base address for a client. It tells us who is asking, unless sessions have to share it."""
        return f"http://127.0.0.1:{self._server.server_port}/{client}/{session or '-'}"

    def on(self, trigger, *steps, session=None, times=1):
        """When `trigger` is newly shown, play `steps`, one answer a request. `times=None` is for ever.

        A script that is under way goes first: triggers are looked for only when it has no step left.
        """
        with self._lock:
            self._scripts.append(Script(trigger, steps, session, math.inf if times is None else times))

    def seen(self, text="", session=None, since=0):
        """The requests, from the time `since` on, in which `text` is newly shown."""
        asked = (r for r in self.requests if r.tools and r.at >= since and session in (None, r.session))
        return [request for request in asked if text in request.new_text]

    def count(self, text, session=None, since=0):
        """How often `text` was newly shown; twice in one request is twice."""
        return sum(request.new_text.count(text) for request in self.seen(text, session, since))

    def wait_for(self, text, session=None, since=0, nth=1, timeout=TIMEOUT):
        """The `nth` request in which `text` is newly shown."""
        __tracebackhide__ = True

        def found():
            self.check()
            return self.seen(text, session, since)[nth - 1 :]

        return wait_until(found, f"{session or 'the model'} to be shown {text!r}", timeout)[0]

    def check(self):
        __tracebackhide__ = True
        if self.errors:
            raise AssertionError(f"the stand-in model failed:\n{self.errors.pop(0)}")

    def summary(self, last=8):
        lines = []
        for request in self.seen()[-last:]:
            text = request.new_text
            text = text if len(text) < 2000 else f"{text[:500]}\n[...]\n{text[-1500:]}"
            when, answer = request.at - self.requests[0].at, request.reply and request.reply.step
            lines.append(f">>> {request.session or request.client.name} at {when:.1f} s\n{text}\n<<< {answer}")
        lines += [f"never triggered: {s.trigger!r}" for s in self._scripts if 0 < s.times < math.inf]
        return "\n".join(lines + self.errors)

    def _exchange(self, path, headers, body):
        _, client_name, session_name, _ = path.split("/", 3)
        client = self._client_named(client_name)
        if not path.endswith(client.dialect.ENDPOINTS):
            return None
        request = client.dialect.read(body, headers)
        request.client, request.headers = client, headers
        with self._lock:
            request.session = client.asker(request, session_name)
            # A script added by a test that has seen this request must wait for the next one.
            scripts = list(self._scripts) if request.tools else []
            self.requests.append(request)
        steps = self._under_way(request)
        answer = self._play(steps, request)
        if not answer:
            steps = self._triggered(scripts, request)
            answer = self._play(steps, request)
        request.reply = Reply(answer or Say("ok"))
        if request.reply.calls:
            self._rest[request.reply.id] = steps
        return client.dialect.write(request.reply, body, path)

    def _under_way(self, request):
        results = json.dumps(request.new) if request.tools else ""
        return next((self._rest.pop(call) for call in list(self._rest) if call in results), [])

    def _triggered(self, scripts, request):
        with self._lock:
            for script in scripts:
                mine = script.times and script.session in (None, request.session)
                if mine and script.trigger in request.new_text:
                    script.times -= 1
                    return list(script.steps)
        return []

    def _play(self, steps, request):
        """Use up steps until one gives an answer."""
        try:
            while steps:
                step = steps.pop(0)
                if isinstance(step, Say | Call):
                    return step
                if callable(step):
                    steps.insert(0, step(request))
                elif isinstance(step, list):
                    steps[:0] = step
        except Exception:  # a thread's edge: check() raises it in the test
            self.errors.append(traceback.format_exc())
        return None
