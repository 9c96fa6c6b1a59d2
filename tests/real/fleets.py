"""What the tests of fleets share."""

import json

from tests.link.offices import stored
from tests.rigs import wait_until
from tests.support import acts
from valxos.host.settings import Settings
from valxos.link import transports
from valxos.link.fleet.cluster import NOT_READY, UNREACHABLE
from valxos.model.errors import Refusal
from valxos.office import Office


class Member:
    """An office of its own, under the rig's one home. `enter` is a prefix that runs a command on its machine."""

    def __init__(self, rig, name, folder=None, enter=()):
        self.rig, self.name, self._enter = rig, name, enter
        self.folder = rig.root / "offices" / (folder or name)
        self.env = {"VALXOS_MESSENGER_HOME": str(self.folder)}
        self.office = Office(Settings({**rig.env, **self.env}))
        self.printed = []

    def run(self, *words, check=True):
        done = self.rig.run(*self._enter, "valxos-messenger", *words, env=self.env, check=check)
        self.printed.append(done.stdout + done.stderr)
        return done

    def link(self, *words, check=True):
        return json.loads(self.run("link", *words, check=check).stdout)

    def join(self, fleet):
        """A node that has only just started, or been reloaded, may not route for an account yet."""
        path = fleet.credential(self.name)
        wait_until(lambda: self.link("connect", "--fleet", path, check=False).get("ok"), f"{self.name} to join")
        return self

    def keep(self):
        return self.rig.start(*self._enter, "facteur", "--quiet", env=self.env)

    def sync(self):
        """On a busy machine, a node may be slow to answer, or be choosing a leader."""

        def attempt():
            try:
                return [transports.sync(self.office)]
            except Refusal as refusal:
                if refusal.code not in (NOT_READY, UNREACHABLE):
                    raise
            return None

        return wait_until(attempt, f"a round of {self.name}")[0]

    def send(self, to, body, who="writer", **fields):
        return acts.send(self.office, who, to, body, **fields)

    def mail(self):
        """The sender and body of each letter that came from another office, in the order of arrival."""
        return [(letter.sender, letter.body) for letter in stored(self.office) if "/" in letter.sender]

    def acknowledge(self, who="reader"):
        if items := acts.collect(self.office, acts.caller(who), 1000).letters:
            acts.ack(self.office, who, *(item.letter for item in items))


def sync(*members):
    for member in members:
        member.sync()
