"""OpenCode 1 and 2. Our plugin (hooks/opencode) runs the hook program, and takes rings on a socket."""

import json
import os

from ..host import processes
from ..host.settings import Settings
from ..model.peer import Chair
from ..model.reasons import Reason
from ..model.record import Json
from ..model.turn import Signal
from ..model.wake import Presence
from . import multisession, terminals
from .base import SESSION_ARGUMENT, RingFailure, dialog_in, part, patched_paths, plain_signal, subcommand, text_field
from .terminals import Note

MOMENTS = {moment: moment for moment in ("start", "prompt", "tool", "stop", "interrupt", "end", "dialog")}
SOCKET_VARIABLE = "VALXOS_PLUGIN_SOCKET"
_ROLES = {
    "run": multisession.ONE_SHOT,
    "serve": multisession.DAEMON,
    **dict.fromkeys(("web", "acp"), multisession.EMBEDDED),
    **dict.fromkeys(("api", "mcp", "service", "auth"), None),
}
_BYPASS_FLAGS = frozenset(("--auto", "--yolo", "--dangerously-skip-permissions"))


class OpenCode(multisession.MultiSession):
    name, title, client = "opencode", "OpenCode", "*opencode*"
    programs = ("opencode", "opencode2", "opencode-cli")
    meta_keys = (SESSION_ARGUMENT, "ai.opencode/sessionID")  # for a sub-agent, the plugin names its parent
    edit_hooks = (("before", ""), ("after", ""))  # the plugin chooses the tools
    variables = ("OPENCODE_SESSION_ID",)

    def role_of(self, words: list[str]) -> str | None:
        return _ROLES.get(subcommand(words, _ROLES), multisession.TERMINAL)

    def read_signal(self, payload: Json) -> Signal | None:
        signal = plain_signal(payload, MOMENTS)
        if signal and payload.get("waits_for"):
            return signal.replace(dialog=dialog_in(payload, is_question=payload["waits_for"] == "question"))
        return signal and signal.replace(opens_turn=signal.moment == "start")

    def observe(self, settings: Settings, signal: Signal) -> Signal | None:
        seen = super().observe(settings, signal)
        if seen is None or seen.moment != "prompt":
            return seen
        note = terminals.read(settings.paths, self.host(), seen.session_id)
        flags = {word for each in (note.open if note else ()) for word in processes.command_line(each.pid)}
        return seen.replace(bypass=bool(flags & _BYPASS_FLAGS))

    def noted(self, settings: Settings, signal: Signal, note: Note) -> Note:
        return super().noted(settings, signal, note).replace(socket=text_field(settings.env, SOCKET_VARIABLE))

    def hook_output(self, signal: Signal, context: str) -> Json:
        return {"context": context}

    def edited_paths(self, payload: Json) -> list[object]:
        given = part(payload, "tool_input")
        return [given.get("filePath"), given.get("path"), *patched_paths(given.get("patchText"))]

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
