"""The least MCP client that will do. A line is made before the watch starts, and parsed after it stops."""

import itertools
import json
import select
from dataclasses import dataclass

from tests.support.waiting import TIMEOUT

from . import timing
from .rows import prove

HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "claude-code", "version": "0"}}


@dataclass
class Answer:
    asked_at: float
    came_at: float
    result: dict

    @property
    def ms(self):
        return self.came_at - self.asked_at

    @property
    def text(self):
        return "\n".join(part["text"] for part in self.result["content"])

    @property
    def data(self):
        return json.loads(self.result["content"][0]["text"])


class Client:
    """One request at a time, to a process with binary pipes."""

    def __init__(self, process):
        self.process, self._ids, self._rest = process, itertools.count(1), b""
        self._poll = select.poll()
        self._poll.register(process.stdout, select.POLLIN)
        self.ask("initialize", HELLO)
        self.instructions = self.answer().result["instructions"]
        self._write({"method": "notifications/initialized"})
        self.ask("tools/list", {})
        self.tools = self.answer().result["tools"]

    def call(self, tool, /, **arguments):
        self.begin(tool, **arguments)
        return self.answer()

    def timed(self, tool, /, **arguments):
        timing.settle()
        return self.call(tool, **arguments)

    def begin(self, tool, /, **arguments):
        self.ask("tools/call", {"name": tool, "arguments": arguments})

    def ask(self, method, params):
        self._write({"id": next(self._ids), "method": method, "params": params})

    def answer(self):
        while True:
            line = self._line()
            came_at, message = timing.now(), json.loads(line)
            if "method" not in message:
                prove("result" in message and not message["result"].get("isError"), "the call succeeds", message)
                return Answer(self._asked_at, came_at, message["result"])

    def _write(self, message):
        line = json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n"
        self._asked_at = timing.now()
        self.process.stdin.write(line)
        self.process.stdin.flush()

    def _line(self):
        while b"\n" not in self._rest:
            prove(self._poll.poll(TIMEOUT * 1000), f"the Guichet answers within {TIMEOUT} s")
            self._rest += prove(self.process.stdout.read1(1 << 16), "the Guichet is running")
        line, _, self._rest = self._rest.partition(b"\n")
        return line
