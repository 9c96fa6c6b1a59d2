"""A user of one product, who notes how each command, tool and route answers."""

import http.client
import json
import os
import re
import shlex
from contextlib import ExitStack, closing
from pathlib import Path

from tests import support

from .shapes import shape

HOOK = ("-I", "-c", "from valxos.hooks.hook import main; main()")


class User(ExitStack):
    """Leaving it ends all that it started. In a step, `$name` stands for `values[name]`, which differs by run."""

    def __init__(self, product):
        super().__init__()
        self.product, self.home = product, Path(os.environ["HOME"])
        self.notes, self.values = {}, {}
        standins = self.home / "tmp/standins"
        standins.mkdir(exist_ok=True)
        for name in ("launchctl", "systemctl", "loginctl"):  # so that the machine's own are out of reach
            (standins / name).write_text("#!/bin/sh\n")
            (standins / name).chmod(0o755)
        os.environ.update(PATH=f"{standins}:{product.bin}:/usr/bin:/bin", USER="grace", VALXOS_WEB_PORT="0")

    def note(self, step, status, answer):
        while step in self.notes:
            step += " (again)"
        self.notes[step] = {"status": status, "answer": shape(answer)}
        return answer

    def run(self, line, who="ada", **options):
        """A subcommand of valxos-messenger, which must succeed. Nothing is noted."""
        return self.product.run("valxos-messenger", *shlex.split(self._filled(line)), who=who, **options)

    def command(self, line, who="ada", **options):
        done = self.run(line, who, code=None, **options)
        return self.note(line, done.code, _parsed(done.out))

    def start(self, *command, **options):
        process = self.enter_context(support.start(*command, **options))
        self.callback(process.terminate)
        return process

    def serve(self, line, who=None):
        return self.start(*self.product.command("valxos-messenger", *line.split()), who=who)

    def session(self, name, session_id):
        """A stand-in for Claude Code, seated by this product's hook."""
        session = support.Session(name, session_id=session_id)
        self.callback(session.kill)
        hook = session.child(self.product.python, *HOOK, "claude")
        support.run(*hook, env=session.hook_env(), stdin=json.dumps(session.payload("SessionStart")))
        return session

    def guichet(self, command=None, who="ada"):
        command = command or self.product.command("valxos-messenger", "mcp")
        return self.enter_context(closing(support.Guichet(command, who=who)))

    def tool(self, guichet, name, /, **arguments):
        result = guichet.raw(name, **arguments)
        answer = {"text": json.loads(result.content[0].text), "structured": result.structured_content}
        self.note(f"tool {name} {json.dumps(arguments)}", "refused" if result.is_error else "done", answer)
        return answer["text"]

    def request(self, port, line, body=None, headers=None, why=""):
        """Of a stream, it takes the first event."""
        data = self._filled(body if isinstance(body, str) else json.dumps(body)) if body is not None else None
        with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=30)) as connection:
            connection.request(
                *self._filled(line).split(), data, {"Content-Type": "application/json", **(headers or {})}
            )
            with connection.getresponse() as response:
                kind = response.headers.get_content_type()
                if kind == "text/event-stream":
                    event, payload = (response.readline().decode().partition(": ")[2].strip() for _ in range(2))
                    answer = {"event": event, "data": json.loads(payload)}
                else:
                    answer = json.load(response) if kind == "application/json" else ""
        step = " ".join(filter(None, [line, json.dumps(body) if body else "", why]))
        return self.note(step, f"{response.status} {kind}", answer)

    def write(self, name, text):
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    def _filled(self, text):
        return re.sub(r"\$(\w+)", lambda found: str(self.values[found[1]]), text)


def _parsed(out):
    try:
        return json.loads(out) if out else None
    except ValueError:
        try:
            return [json.loads(line) for line in out.removesuffix("\n").split("\n")]
        except ValueError:
            return out
