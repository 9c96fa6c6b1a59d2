"""What a script is made of.

A step is an answer (`say`, `call`) or a function of the request. The function returns a step, a list
of steps, or anything else to pass on to the next one. The client waits while it runs, so it may also
act in the middle of a turn: send a letter, say, or wait for an event.
"""

import time
import uuid
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Say:
    text: str


@dataclass(frozen=True)
class Call:
    tool: str
    arguments: dict
    namespace: str | None = None


@dataclass(frozen=True)
class Reply:
    """One answer on the wire. A tool's result comes back under its id."""

    step: Say | Call
    id: str = field(default_factory=lambda: f"call_{uuid.uuid4().hex[:24]}")

    @property
    def calls(self):
        return isinstance(self.step, Call)


def say(text):
    """Answer with text, which ends the turn and the script."""
    return Say(text)


def call(tool, /, **arguments):
    """Call a tool by the name that this client gives it."""
    return Call(tool, arguments)


def shell(command):
    """Run a command with the shell tool of whichever client is asking."""
    return lambda request: request.client.shell(command)


def mcp(server, tool, /, **arguments):
    """Call an MCP tool in the way of whichever client is asking."""
    return lambda request: request.client.mcp(server, tool, arguments)


def pause(seconds):
    """Delay the next step's answer."""
    return lambda request: time.sleep(seconds)
