"""What the office asks of a harness. Each default is the answer of one that cannot do the thing."""

from __future__ import annotations

from ..host import processes
from ..host.settings import Settings
from ..model.peer import Peer, Session
from ..model.record import Json, Record
from ..model.turn import Signal
from ..model.wake import Presence


class Evidence(Record):
    """What a door knows of its caller, beyond the environment and the process tree."""

    door: str  # "command", "guichet" or "hook"
    watching: bool = False  # a background look, which must not bring a retired chair back
    harness: str | None = None  # a hook's
    signal: Signal | None = None  # a hook's
    meta: Json | None = None  # an MCP call's


class RingFailure(Exception):
    """Its one argument is a code: "unreachable", "timeout" or "ring-refused"."""


class Harness:
    name = ""
    title = ""
    context_budget = 9_000  # characters of one hook's output

    def hook_session(self, settings: Settings, signal: Signal) -> Session | None:
        """The session that is running this hook."""
        return None

    def session_at(self, pid: int, settings: Settings, evidence: Evidence) -> Session | None:
        """The caller's session, if this ancestor of the calling process is the one that runs it."""
        return None

    def session_variable(self, settings: Settings, evidence: Evidence) -> str | None:
        """The caller's session id, for when a sandbox hides its ancestors."""
        return None

    def in_shell(self, settings: Settings, session: Session) -> bool:
        """Whether the caller was started from the session's shell, not by the harness itself."""
        return False

    def sessions(self, settings: Settings) -> list[Session]:
        """Those that are not known to have ended, with or without any part of ours in them."""
        return []

    def liveness(self, settings: Settings, chair: Peer) -> str:
        return processes.liveness(chair.process)

    def presence(self, settings: Settings, chair: Peer) -> Presence:
        return Presence(obstacle="no-wake")

    def ring(self, settings: Settings, chair: Peer, text: str) -> None:
        """Hand over a ring, within `settings.rules.ring_timeout`, or raise RingFailure."""
        raise RingFailure("unreachable")

    def read_signal(self, payload: Json) -> Signal | None:
        """A hook's input. None if the hook is to do nothing, as in a sub-agent."""
        return None

    def hook_output(self, signal: Signal, context: str) -> Json:
        """What gives this text to the model. At a stop, it also holds the stop."""
        return {"hookSpecificOutput": {"hookEventName": signal.event, "additionalContext": context}}

    def cancel_output(self, reason: str) -> Json:
        """What cancels a prompt, and tells the user why."""
        return {"decision": "block", "reason": reason}


def text_field(payload: Json, *keys: str, limit: int = 4096) -> str | None:
    """The first of these keys that holds a sane string. Hook input and registries are outside input."""
    for key in keys:
        value = payload.get(key)
        if isinstance(value, str) and 0 < len(value) <= limit and "\0" not in value:
            return value.encode(errors="replace").decode()
    return None
