"""A real door on a free port, and plain HTTP calls to it."""

import http.client
import json
import os
import re
import socket
import threading
from contextlib import ExitStack
from dataclasses import dataclass

from tests.support import acts
from valxos.host import doorsettings
from valxos.host.settings import Settings
from valxos.model.letter import Draft
from valxos.model.peer import Caller
from valxos.office import Office
from valxos.store import letters
from valxos.web import door, passes

OPERATOR = "ada"


def card(name):
    return Caller(name=name, origin="a test")


def post(office, sender, to, body="hello", **fields):
    caller = card(sender) if isinstance(sender, str) else sender
    return acts.post_draft(office, caller, Draft(to=(to,), body=body, **fields)).letters[0].letter


def stage(office, letter):
    return letters.by_id(office.db, letter.id).stage


def link_in(process):
    """The sign-in link that a command prints."""
    return next(found[0] for line in process.stdout if (found := re.search(r"http://\S+/enter\S+", line)))


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def refusal(self):
        return self.status, self.json["refus"]

    @property
    def cookie(self):
        return {"Cookie": self.headers["Set-Cookie"].partition(";")[0]}


class Client:
    def __init__(self, port, token=None):
        self.port, self.token, self.url = port, token, f"http://127.0.0.1:{port}"

    def call(self, method, path, body=None, headers=None):
        """With no credential but those in `headers`."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        try:
            connection.request(method, path.removeprefix(self.url), body, headers or {})
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read())
        finally:
            connection.close()

    @property
    def bearer(self):
        return {"Authorization": f"Bearer {self.token}"}

    def get(self, path, headers=None):
        return self.call("GET", path, headers={**self.bearer, **(headers or {})})

    def post(self, path, **data):
        return self.call("POST", path, json.dumps(data), {**self.bearer, "Content-Type": "application/json"})


class Stream:
    def __init__(self, client, path, headers=None):
        self.socket = socket.create_connection(("127.0.0.1", client.port), timeout=60)
        lines = "".join(f"{name}: {value}\r\n" for name, value in (headers or client.bearer).items())
        self.socket.sendall(f"GET {path} HTTP/1.0\r\nHost: 127.0.0.1\r\n{lines}\r\n".encode())
        self.lines = self.socket.makefile(encoding="utf-8")
        self.status = int(self.lines.readline().split()[1])

    def events(self):
        for line in self.lines:
            if line.startswith("event: "):
                yield line[7:].strip(), json.loads(self.lines.readline()[6:])

    def next(self, wanted):
        return next(data for name, data in self.events() if name == wanted)

    def close(self):
        self.lines.close()
        self.socket.close()


class Door(Client):
    """In this process, which spares each test the import of Flask."""

    def __init__(self, **env):
        found = Settings({**os.environ, "VALXOS_WEB_OPERATEUR": OPERATOR, "VALXOS_WEB_PORT": "0", **env})
        self.paths, self._stack = found.paths, ExitStack()
        office = self._stack.enter_context(Office(found))
        place, (run, stop) = self._stack.enter_context(door.opened(office, doorsettings.read(found)))
        thread = threading.Thread(target=run, daemon=True)
        thread.start()
        self._stack.callback(thread.join)
        self._stack.callback(stop)
        super().__init__(place.port, doorsettings.token(found))

    def link(self):
        return passes.new_link(self.paths, "127.0.0.1", self.port)

    def cookie(self):
        return self.call("GET", self.link()).cookie

    def close(self):
        self._stack.close()
