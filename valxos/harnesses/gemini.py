"""Gemini CLI: one process per session, command hooks, and no way to start a turn from outside."""

import os
from contextlib import suppress

from ..host import inspection, processes
from ..host.settings import Settings
from ..model.dialog import Dialog
from ..model.peer import Chair, Session
from ..model.record import Json
from ..model.turn import Signal
from .base import Evidence, Harness, dialog_in, plain_signal

MOMENTS = {
    "SessionStart": "start",
    "BeforeAgent": "prompt",
    "AfterTool": "tool",
    "AfterAgent": "stop",
    "SessionEnd": "end",
    "Notification": "dialog",
}
_NO_WAKE = "Mail cannot wake you once your turn has ended. To wait for any mail, call inbox(wait_seconds=600)."


class Gemini(Harness):
    name, title, client = "gemini", "Gemini CLI", "*gemini*"
    programs = ("gemini", "gemini.js")
    passes_instructions = False  # not in a freshly started terminal
    edit_hooks = (("BeforeTool", "^(write_file|replace)$"), ("AfterTool", "^(write_file|replace)$"))

    def is_run_by(self, words: list[str]) -> bool:
        if words and os.path.basename(words[0]) in ("node", "nodejs", "bun"):
            words = [word for word in words[1:] if not word.startswith("-")]
        return bool(words) and (super().is_run_by(words) or "/gemini-cli/" in words[0])

    def hook_shell(self, settings: Settings) -> str:
        return "bash"

    def read_signal(self, payload: Json) -> Signal | None:
        if payload.get("hook_event_name") == "SessionEnd" and payload.get("reason") == "clear":
            return None  # the same process goes on, under another session id
        signal = plain_signal(payload, MOMENTS)
        if signal and signal.moment == "dialog":
            is_question = isinstance(details := payload.get("details"), dict) and details.get("type") == "ask_user"
            asks = payload.get("notification_type") == "ToolPermission"
            return signal.replace(dialog=dialog_in(payload, is_question=is_question)) if asks else None
        if signal and signal.typed and str(payload.get("prompt")).startswith("VALXOS Messenger: "):
            return None  # a held stop comes back as a prompt, with its letters in it
        return signal

    def open_dialog(self, chair: Chair, reported: Dialog | None) -> Dialog | None:
        """Esc runs no hook. But the session writes nothing to its log while it waits."""
        with suppress(OSError):
            if reported and os.stat(reported.transcript or "").st_mtime * 1000 > reported.since:
                return None
        return reported

    def hook_output(self, signal: Signal, context: str) -> Json:
        if signal.moment == "stop":
            return {"decision": "block", "reason": context}
        return super().hook_output(signal, f"{context}\n{_NO_WAKE}" if signal.moment == "start" else context)

    def refusal_output(self, signal: Signal, reason: str) -> Json:
        return {"decision": "deny", "reason": reason}

    def session_at(self, pid: int, settings: Settings, evidence: Evidence) -> Session | None:
        """The program starts itself again. Hooks, servers and commands are all children of the second."""
        words = processes.command_line(pid)
        if not (self.is_run_by(words) and (process := processes.identify(pid))):
            return None
        one_shot = any(word.partition("=")[0] in ("-p", "--prompt") for word in words)
        return Session(
            harness=self.name,
            process=process,
            session_id=f"{pid:x}{process.started.replace('.', '')}",  # only hooks learn the real one
            folder=inspection.folder(pid) or None,
            attended=not one_shot and bool(inspection.terminal(pid)),
        )
