"""One timed act each, in milliseconds. Each sample proves its effect, and leaves no mail behind."""

import json

from tests.support import wait_until
from valxos.host import files

from .rows import prove


class Agent:
    """The session `api`, played by the benchmark itself, which writes to a live `web`."""

    def __init__(self, bench, site, *, resident=True):
        self._bench, self.site = bench, site
        self.session = site.own_session("api")
        self.guichet = site.guichet(self.session) if resident else None

    def send(self):
        marker, body = self._bench.letter()
        return self._stored(self.guichet.timed("send", to="web", body=body).ms, marker)

    def inbox(self):
        marker = self._receive()
        answer = self.guichet.timed("inbox")
        return self._shown(answer.ms, marker, answer.text)

    def send_command(self):
        marker, body = self._bench.letter()
        done = self.site.timed("valxos-send", "--to", "web", "--body", body, env=self.session.shell_env())
        return self._stored(done.ms, marker)

    def inbox_command(self):
        marker = self._receive()
        done = self.site.timed("valxos-inbox", env=self.session.shell_env())
        return self._shown(done.ms, marker, done.out)

    def hook_with_mail(self):
        marker = self._receive()
        done = self.site.hook(self.session)
        return self._shown(done.ms, marker, json.loads(done.out).get("hookSpecificOutput", {}).get("additionalContext"))

    def idle_hook(self):
        marker = self.site.paths.file("run", "idle", str(self.session.pid))
        wait_until(lambda: files.read_small(marker), "the Guichet's idle marker")
        done = self.site.hook(self.session)
        prove(done.out == "", "the idle hook starts no Python, which always prints JSON", done.out)
        return done.ms

    def _receive(self):
        marker, body = self._bench.letter()
        self.site.deliver("api", body)
        return marker

    def _stored(self, ms, marker):
        found = self.site.clear("web")
        prove([letter.body.split()[0] for letter in found] == [marker], "the letter is stored, once", found)
        prove(found[0].sender == self.session.chair.id, "the sender is the session's chair", found)
        return ms

    def _shown(self, ms, marker, text):
        prove(marker in (text or ""), "the letter is shown", text)
        prove([bool(each.delivered_at) for each in self.site.clear("api")] == [True], "its showing is recorded")
        return ms
