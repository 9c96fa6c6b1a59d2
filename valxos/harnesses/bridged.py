"""A harness in which a plugin of ours runs the hook program, and takes rings on a socket (hooks/bridge.js)."""

import json
import os

from ..host.settings import Settings
from ..model.peer import Chair
from ..model.reasons import Reason
from ..model.record import Json
from ..model.turn import Signal
from ..model.wake import Presence
from . import terminals
from .base import Harness, RingFailure, text_field

MOMENTS = {moment: moment for moment in ("start", "prompt", "tool", "stop", "failure", "interrupt", "end", "dialog")}
SOCKET_VARIABLE = "VALXOS_PLUGIN_SOCKET"


def socket_of(settings: Settings) -> str | None:
    """As the plugin tells each hook. It belongs in the session's note."""
    return text_field(settings.env, SOCKET_VARIABLE)


class Bridged(Harness):
    edit_hooks = (("before", ""), ("after", ""))  # the plugin chooses the tools

    def hook_output(self, signal: Signal, context: str) -> Json:
        return {"context": context}

    def refusal_output(self, signal: Signal, reason: str) -> Json:
        return {"context": reason}

    def presence(self, settings: Settings, chair: Chair) -> Presence:
        note = terminals.read(settings.paths, chair.session.process, chair.session.slot)
        if not (note and note.hooked):
            return Presence(obstacle=Reason.NO_HOOKS)
        listening = note.socket and os.path.exists(note.socket)
        busy = False if note.interrupted else None
        return Presence(way="socket" if listening else None, busy=busy, inbound=note.inbound)

    def ring(self, settings: Settings, chair: Chair, text: str) -> None:
        import socket

        note = terminals.read(settings.paths, chair.session.process, chair.session.slot)
        if not (note and note.socket):
            raise RingFailure("unreachable")
        try:
            with socket.socket(socket.AF_UNIX) as connection, connection.makefile("rb") as answers:
                connection.settimeout(settings.rules.ring_timeout / 1000)
                connection.connect(note.socket)
                connection.sendall(json.dumps({"session": chair.session.slot, "text": text}).encode() + b"\n")
                answer = answers.readline(64)
        except TimeoutError:
            raise RingFailure("timeout") from None
        except OSError:
            raise RingFailure("unreachable") from None
        if answer != b"ok\n":
            raise RingFailure("ring-refused")
