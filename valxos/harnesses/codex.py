"""Codex: threads in a shared daemon, command hooks, and `codex queue` to start a turn."""

import json
import os

from ..host import files, inspection, paths
from ..host.settings import Settings
from ..model import lease
from ..model.dialog import Dialog
from ..model.peer import Chair
from ..model.reasons import Reason
from ..model.record import Json
from ..model.turn import Budget, Signal
from ..model.wake import UNKNOWN_POLICY, Presence
from . import multisession, sandboxes, terminals
from .base import RingFailure, dialog_in, is_logged_since, part, patched_paths, plain_signal, subcommand

MOMENTS = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "PostToolUse": "tool",
    "Stop": "stop",
    "Interrupt": "interrupt",
    "SessionEnd": "end",
    "PermissionRequest": "dialog",
    "PreToolUse": "dialog",  # of this tool alone:
}
QUESTION_TOOL = "request_user_input"
# Each of its processes keeps a lock open in a folder of this name, and puts that on its children's PATH.
_OWN_FOLDER = "/codex-arg0"
_RESULT = rb'(?m)^\{"timestamp":"([^"]+)".{0,100}"type":"\w+_call_output"'  # a tool's, or a first part of one
_ROLES = {
    "app-server": multisession.DAEMON,
    "mcp-server": multisession.EMBEDDED,
    **dict.fromkeys(("exec", "e", "review"), multisession.ONE_SHOT),
    **dict.fromkeys(("queue", "mcp", "login", "sandbox"), None),
}


class Codex(multisession.MultiSession):
    name, title, client = "codex", "Codex", "*codex*"
    programs = ("codex", "codex-x86_64*", "codex-aarch64*")
    edit_hooks = (("PreToolUse", "apply_patch"), ("PostToolUse", "apply_patch"))
    hook_budget = Budget(most=8_000, unit="bytes")
    result_budget = Budget(most=11_000, unit="bytes")  # with a model unknown to it, it cuts near 12,000
    # A sub-agent has a thread id of its own, and its parent's session id.
    meta_keys = ("sessionId", "threadId")
    variables = ("CODEX_SESSION_ID", "CODEX_THREAD_ID")

    def is_above(self, settings: Settings) -> bool:
        return _OWN_FOLDER in settings.env.get("PATH", "") or self.session_variable(settings) is not None

    def bears_its_mark(self, pid: int) -> bool:
        return any(_OWN_FOLDER in path and path.endswith("/.lock") for path in inspection.open_files(pid))

    def role_of(self, words: list[str]) -> str | None:
        role = _ROLES.get(subcommand(words, _ROLES), multisession.TERMINAL)
        return multisession.EMBEDDED if role == multisession.DAEMON and "--managed-daemon" not in words else role

    def uses_daemon(self, words: list[str]) -> bool:
        return "--no-daemon" not in words and not subcommand(words, _ROLES)

    def house(self, settings: Settings) -> str:
        return os.path.abspath(paths.expand(settings.env.get("CODEX_HOME", "").strip() or "~/.codex", settings.env))

    def hook_shell(self, settings: Settings) -> str:
        return settings.env.get("SHELL") or "bash"

    def read_signal(self, payload: Json) -> Signal | None:
        signal = plain_signal(payload, MOMENTS)
        if signal and signal.moment == "dialog":
            return signal.replace(dialog=dialog_in(payload, is_question=signal.event == "PreToolUse"))
        if signal is None or signal.moment != "start":
            return signal
        compacted = payload.get("source") == "compact"
        return signal.replace(mid_turn=compacted, opens_turn=not compacted)  # it comes with the first prompt

    def edited_paths(self, payload: Json) -> list[object]:
        return patched_paths(part(payload, "tool_input").get("command"))

    def hook_output(self, signal: Signal, context: str) -> Json:
        if signal.moment == "stop":
            return {"decision": "block", "reason": context}
        return super().hook_output(signal, context)

    def presence(self, settings: Settings, chair: Chair) -> Presence:
        if not chair.turn.hooked:
            return Presence(obstacle=Reason.NO_HOOKS)
        note = terminals.read(settings.paths, chair.session.process, chair.session.slot)
        if note is None:
            return Presence(inbound=UNKNOWN_POLICY)
        found = Presence(inbound=note.inbound, failed=_has_failed(note, chair), interrupted=note.interrupted)
        if note.interrupted:
            return found.replace(obstacle=Reason.INTERRUPTED)  # its queue is paused until its user types
        # A queue loses nothing and merges nothing, so a repeated ring would be one more turn.
        queued = chair.ring.state is lease.State.OUT and chair.ring.misses > 0
        return found.replace(obstacle=Reason.RING_QUEUED) if queued else found.replace(way="queue")

    def liveness(self, settings: Settings, chair: Chair) -> str:
        note = terminals.read(settings.paths, chair.session.process, chair.session.slot) if chair.turn.busy else None
        if note and _has_failed(note, chair):
            chair = chair.replace(turn=chair.turn.replace(busy=False))
        return super().liveness(settings, chair)

    def open_dialog(self, chair: Chair, reported: Dialog | None) -> Dialog | None:
        """No hook tells of an approval before the command ends, nor of an MCP call that was cancelled."""
        answered = reported and is_logged_since(reported.transcript or "", _RESULT, reported.since)
        return None if answered else reported

    def ring(self, settings: Settings, chair: Chair, text: str) -> None:
        import subprocess

        program = inspection.program(chair.session.process.pid)  # a service has no PATH to it
        command = [program if os.path.isfile(program) else "codex", "queue", "--thread", chair.session.slot]
        try:
            subprocess.run(
                [*command, "--message", text],
                env={**settings.env, "CODEX_HOME": chair.session.house or self.house(settings)},
                cwd="/",
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=settings.rules.ring_timeout / 1000,
                check=True,
            )
        except subprocess.TimeoutExpired:
            raise RingFailure("timeout") from None
        except subprocess.CalledProcessError:
            raise RingFailure("ring-refused") from None
        except OSError:
            raise RingFailure("unreachable") from None

    def confinement(self, settings: Settings) -> str | None:
        root = settings.paths.root
        if "CODEX_THREAD_ID" not in settings.env or os.access(root, os.W_OK):
            return None
        return sandboxes.of_codex(root, self.house(settings))


def _has_failed(note: terminals.Note, chair: Chair) -> bool:
    """No hook runs when an API error ends a turn. The last line of the thread's own log tells of it."""
    if not (chair.turn.busy and note.transcript):
        return False
    try:
        event = json.loads(files.last_line(note.transcript))["payload"]
        ended = event["type"] == "task_complete" and bool(event["error"])
        return ended and os.stat(note.transcript).st_mtime * 1000 >= chair.turn.since
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return False
