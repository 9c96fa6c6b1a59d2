"""OpenCode 1 and 2. Our plugin (hooks/opencode) runs the hook program, and takes rings on a socket."""

from ..host import processes
from ..host.settings import Settings
from ..model.record import Json
from ..model.turn import Signal
from . import bridged, multisession, terminals
from .base import SESSION_ARGUMENT, dialog_in, part, patched_paths, plain_signal, subcommand
from .terminals import Note

_ROLES = {
    "run": multisession.ONE_SHOT,
    "serve": multisession.DAEMON,
    **dict.fromkeys(("web", "acp"), multisession.EMBEDDED),
    **dict.fromkeys(("api", "mcp", "service", "auth"), None),
}
_BYPASS_FLAGS = frozenset(("--auto", "--yolo", "--dangerously-skip-permissions"))


class OpenCode(bridged.Bridged, multisession.MultiSession):
    name, title, client = "opencode", "OpenCode", "*opencode*"
    programs = ("opencode", "opencode2", "opencode-cli")
    meta_keys = (SESSION_ARGUMENT, "ai.opencode/sessionID")  # for a sub-agent, the plugin names its parent
    variables = ("OPENCODE_SESSION_ID",)

    def role_of(self, words: list[str]) -> str | None:
        return _ROLES.get(subcommand(words, _ROLES), multisession.TERMINAL)

    def read_signal(self, payload: Json) -> Signal | None:
        signal = plain_signal(payload, bridged.MOMENTS)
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
        return super().noted(settings, signal, note).replace(socket=bridged.socket_of(settings))

    def edited_paths(self, payload: Json) -> list[object]:
        given = part(payload, "tool_input")
        return [given.get("filePath"), given.get("path"), *patched_paths(given.get("patchText"))]
