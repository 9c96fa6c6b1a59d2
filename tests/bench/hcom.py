"""hcom, run as its agents run it: by its CLI. It edits harness config and uses TCP, hence the namespaces."""

import json
import subprocess

from tests.rigs import isolation
from tests.support.waiting import wait_until

from . import timing
from .site import BIN, TOOL_CALL, environment

IN_CLAUDE = {"CLAUDECODE": "1", "HCOM_LAUNCHED": "1", "HCOM_TOOL": "claude", "HCOM_PROCESS_ID": "p1"}


class Hcom:
    def __init__(self, home, names):
        isolation.require()
        self.env = environment(home)
        (home / ".hcom/.tmp/flags").mkdir(parents=True)
        (home / ".hcom/.tmp/flags/update_check").touch()
        event = {"session_id": "s1", "transcript_path": f"{home}/s1.jsonl", "cwd": str(home), "source": "startup"}
        self._event = json.dumps({**event, **TOOL_CALL})
        for name in names:
            self.run("start", "--as", name)
            self.run("listen", "1", "--name", name)

    def run(self, *arguments, env=None, **options):
        return timing.run([BIN / "hcom", *arguments], {**self.env, **(env or {})}, **options)

    def send(self, to, body, sender="api", **options):
        return self.run("send", f"@{to}", "--name", sender, "--quiet", "--", body, **options)

    def read(self, name):
        return self.run("listen", "20", "--name", name, "--json").out

    def count(self):
        return len(self.run("events", "--type", "message", "--last", "1000000").out.splitlines())

    def start_session(self, name):
        self.run("start", "--as", name, env=IN_CLAUDE)
        self.run("sessionstart", env=IN_CLAUDE, stdin=self._event)

    def hook(self):
        return self.run("post", env=IN_CLAUDE, stdin=self._event)

    def listener(self, name):
        """A reader that is waiting for mail, as hcom itself reports."""
        command = [BIN / "hcom", "listen", "20", "--name", name, "--json"]
        process = subprocess.Popen(
            command, env=self.env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        wait_until(lambda: self._status(name) == "listening", f"hcom's {name} to listen")
        return process

    def _status(self, name):
        return next(each["status"] for each in json.loads(self.run("list", "--json").out) if each["name"] == name)
