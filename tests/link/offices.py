"""A hub and its far offices in this process, on one clock, with real HTTP between them."""

import http.client
import itertools
import json
import os
import threading
from contextlib import ExitStack, closing

from tests.support import acts, wait_until
from valxos.host.settings import Settings
from valxos.link.access import admissions, membership
from valxos.link.http import joining, keeper, syncing
from valxos.office import Office
from valxos.office.routes import linked
from valxos.store import letters
from valxos.web import link


class Network(ExitStack):
    def __init__(self, home, clock):
        super().__init__()
        self._home, self._clock, self._numbers = home, clock, itertools.count(2**52)
        self.hub = self.far("hub")
        self.port, (run, stop) = self.enter_context(link.opened(self.hub, 0))
        self.url = f"http://127.0.0.1:{self.port}"
        self._in_thread(run, stop)

    def far(self, folder, **env):
        settings = Settings({**os.environ, "VALXOS_MESSENGER_HOME": str(self._home / folder), **env})
        return self.enter_context(Office(settings, self._clock))

    def ask(self, office, name="lab", url=None):
        joining.connect(office, url or self.url, name, None)
        syncing.sync(office)
        return membership.status(office).request_id

    def joined(self, name, folder=None, url=None, **env):
        office = self.far(folder or name, **env)
        admissions.approve(self.hub, "op", self.ask(office, name, url))
        syncing.sync(office)
        return office

    def keep(self, office):
        running = keeper.Keeper(office.reopened())
        self._in_thread(running.run, running.stop)
        wait_until(lambda: linked.is_kept(office.roster()), "the keeper")

    def call(self, verb, secret, message, method="POST"):
        """One request, made by hand. Gives its status and its JSON."""
        data = message if isinstance(message, bytes) else json.dumps({"protocol": 1, **message}).encode()
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request(method, f"/link/{verb}", data, {"Authorization": f"Bearer {secret}"} if secret else {})
            response = connection.getresponse()
            return response.status, json.loads(response.read())

    def exchange(self, office, **packet):
        return self.call("exchange", secret_of(office), {"number": next(self._numbers), **packet})

    def _in_thread(self, run, stop):
        thread = threading.Thread(target=run, daemon=True)
        thread.start()
        self.callback(thread.join, 30)
        self.callback(stop)


def sync(*offices):
    for office in offices:
        syncing.sync(office)


def state(office):
    return membership.status(office).state


def secret_of(office):
    found = membership.read(office.paths)
    return (found.access or found.request).secret


def stored(office):
    return letters.select(office.db, "1 ORDER BY seq")


def copy_of(office, letter):
    return letters.by_id(office.db, letter.id)


def far_peers(office):
    return {each.peer.id: each for each in acts.colleagues(office) if each.office}


def parcel(**fields):
    return {"id": "msg-1", "sender": "lab/bo", "to": "hub/ada", "thread": "t", "body": "hello", **fields}
