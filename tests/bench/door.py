"""The web door, asked what its page asks."""

import http.client
import json
import os
import re
import subprocess
import threading

from tests.support.waiting import TIMEOUT

from . import history, timing
from .rows import prove
from .site import BIN

PAGE = ("/api/desk", "/api/letters?scope=all&drawn=1")


class Door:
    def __init__(self, site):
        self._site, token = site, os.urandom(32).hex()
        env = {"VALXOS_WEB_OPERATEUR": history.OPERATOR, "VALXOS_WEB_PORT": "0", "VALXOS_WEB_JETON": token}
        self.process = site.start(BIN / "valxos-web", env=env, stderr=subprocess.DEVNULL)
        line = self.process.stdout.readline()
        self._port = int(prove(re.search(rb"(\d+)\D*$", line), "the door names its port", line)[1])
        self._headers, self._connection = {"Authorization": f"Bearer {token}"}, self._connect()
        self.updates = 0

    def get(self, path):
        """The milliseconds until its last byte, and its JSON."""
        timing.settle()
        started = timing.now()
        self._connection.request("GET", path, headers=self._headers)
        response = self._connection.getresponse()
        body = response.read()
        ms = timing.now() - started
        prove(response.status == 200, f"{path} answers", body)
        return ms, json.loads(body)

    def live(self):
        connection = self._connect()
        connection.request("GET", "/api/live", headers=self._headers)
        return connection.getresponse()

    def watch(self):
        """Keep a live stream open, as an open page does, and count its updates."""
        response = self.live()
        prove(response.readline().startswith(b"event:"), "the live stream opens with an update")
        self.stream = threading.Thread(target=self._drain, args=(response,), daemon=True)
        self.stream.start()

    def _drain(self, response):
        try:
            for line in response:
                self.updates += line.startswith(b"event:")
        except (OSError, http.client.HTTPException):
            pass  # the door has ended; a row that needs the stream checks this thread

    def _connect(self):
        return http.client.HTTPConnection("127.0.0.1", self._port, timeout=TIMEOUT)
