"""Copilot CLI: several sessions in a process, command hooks, and an extension (hooks/copilot) to start a turn."""

import os

from ..host import inspection, paths, processes
from ..host.settings import Settings
from ..model.dialog import QUESTION, Dialog
from ..model.overlap import EditCall
from ..model.peer import Chair, Process, Session
from ..model.reasons import Reason
from ..model.record import Json
from ..model.turn import Budget, Signal
from ..model.wake import Presence
from . import bridged, multisession, terminals
from .base import Evidence, dialog_in, is_logged_since, part, patched_paths, plain_signal, text_field
from .terminals import Note

_WORDED = "userPromptTransformed"  # it tells how a prompt will reach the model. Its input names no event.
# Under names with a capital, rather than its own in camel case, its hooks get the input that most harnesses give.
MOMENTS = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    _WORDED: "prompt",
    "PostToolUse": "tool",
    "PostToolUseFailure": "tool",
    "Stop": "stop",
    "SessionEnd": "end",
    "Notification": "dialog",
}
# Our extension's. No model reads the answer, as after a failure; but "mode" leaves the turn as it is.
_REPORTS = {"mode": "failure", "failure": "failure", "interrupt": "interrupt"}
DIALOGS = ("permission_prompt", "elicitation_dialog")
MOST_HOLDS = 7  # it ignores the ninth in a row, with the mail in it
_BYPASS_FLAGS = frozenset(("--allow-all-tools", "--allow-all", "--yolo"))
_ALLOW_ALL = "COPILOT_ALLOW_ALL"
_ENDS_A_PROMPT = rb'(?m)^\{"type":"(?:permission\.completed|abort)".*"timestamp":"([^"]+)"'
_ENDS_A_QUESTION = rb'(?m)^\{"type":"(?:tool\.execution_complete|abort)".*"timestamp":"([^"]+)"'


class Copilot(bridged.Bridged, multisession.MultiSession):
    name, title, client = "copilot", "Copilot CLI", "copilot-cli"
    programs = ("copilot",)
    passes_instructions = False
    hook_variable = "COPILOT_PROJECT_DIR"  # COPILOT_CLI would also mark an agent that was started from its shell
    edit_hooks = (("PreToolUse", "Edit|Write"), ("PostToolUse", "Edit|Write"))
    hook_budget = Budget(most=8_000, unit="UTF-16 units")  # it cuts what all hooks say of one tool call at 10,240

    def role_of(self, words: list[str]) -> str | None:
        flags = {word.partition("=")[0] for word in words[1:]}
        if any(flag.endswith("/extension_bootstrap.mjs") for flag in flags):
            return None
        if flags & {"--acp", "--server", "--headless"}:
            return multisession.EMBEDDED
        return multisession.ONE_SHOT if flags & {"-p", "--prompt"} else multisession.TERMINAL

    def is_attended(self, pid: int) -> bool:
        return super().is_attended(pid) and bool(inspection.terminal(pid))  # a prompt may be piped in

    def house(self, settings: Settings) -> str:
        return os.path.abspath(paths.expand(settings.env.get("COPILOT_HOME", "").strip() or "~/.copilot", settings.env))

    def calling_session(self, settings: Settings, host: Process, evidence: Evidence) -> str:
        named, known = text_field(settings.env, "COPILOT_AGENT_SESSION_ID") or "", terminals.of(settings.paths, host)
        if named in known:
            return named
        if evidence.door == "guichet":  # with no hooks, a server that was given a name is a card
            return "" if evidence.watching or settings.own_name else named
        shown = [session_id for session_id, note in known.items() if not note.closed]
        return shown[0] if len(shown) == 1 else ""  # a sub-agent's shell has an id that nothing else knows

    def session_at(self, pid: int, settings: Settings, evidence: Evidence) -> Session | None:
        """Where it is not wired, a command in its shell is like one in any other."""
        session = super().session_at(pid, settings, evidence)
        is_wired = session and (evidence.door == "guichet" or terminals.of(settings.paths, session.process))
        return session if is_wired else None

    def read_signal(self, payload: Json) -> Signal | None:
        if wording := payload.get("transformedPrompt"):
            payload = {**payload, "hook_event_name": _WORDED, "agent_id": payload.get("agentId")}
        signal = plain_signal({"session_id": payload.get("sessionId"), **payload}, MOMENTS | _REPORTS)
        if signal and signal.moment == "dialog":
            kind = payload.get("notification_type")
            dialog = dialog_in(payload, is_question=kind == "elicitation_dialog")
            return signal.replace(dialog=dialog) if kind in DIALOGS else None
        if signal is None or (signal.typed and str(payload.get("prompt")).startswith("VALXOS Messenger: ")):
            return None  # a held stop comes back as a prompt, with its letters in it
        if signal.event == _WORDED:  # of several prompt hooks one is heard; if another's, our letters are still owed
            is_drowned = "<system_reminder>" in str(wording) and "\nVALXOS Messenger: " not in str(wording)
            return signal.replace(mute=True, typed=False, ring=False) if is_drowned else None
        held = payload.get("stop_hook_active") is True
        return signal.replace(opens_turn=signal.moment == "start", mid_turn=signal.event == "mode", held=held)

    def noted(self, settings: Settings, signal: Signal, note: Note) -> Note:
        if signal.event in _REPORTS:
            note = note.replace(socket=bridged.socket_of(settings), mode=signal.mode)
        if signal.moment == "stop":
            note = note.replace(holds=note.holds + 1 if signal.held else 0)
        return note.replace(hooked=True) if signal.event == "mode" else super().noted(settings, signal, note)

    def observe(self, settings: Settings, signal: Signal) -> Signal | None:
        seen = super().observe(settings, signal)
        note = terminals.read(settings.paths, self.host(), signal.session_id)
        if seen is None or note is None:
            return None
        if seen.moment == "stop" and note.holds >= MOST_HOLDS:
            seen = seen.replace(moment="failure")
        # With no extension the mode is unknown too, but then it is the want of a socket that senders should hear of.
        return seen.replace(bypass=not _asks_permission(note) if note.socket or seen.ring else False)

    def presence(self, settings: Settings, chair: Chair) -> Presence:
        found = super().presence(settings, chair)
        return found if found.obstacle is Reason.NO_HOOKS else found.replace(obstacle=Reason.NO_WAKE)

    def open_dialog(self, chair: Chair, reported: Dialog | None) -> Dialog | None:
        """No hook tells of the answer, or of Esc. The session's log does."""
        if reported is None:
            return None
        log = f"{chair.session.house}/session-state/{chair.session.slot}/events.jsonl"
        ending = _ENDS_A_QUESTION if reported.kind == QUESTION else _ENDS_A_PROMPT
        return None if is_logged_since(log, ending, reported.since) else reported

    def hook_output(self, signal: Signal, context: str) -> Json:
        return {"decision": "block", "reason": context} if signal.moment == "stop" else {"additionalContext": context}

    def read_edit(self, payload: Json) -> tuple[Signal, EditCall] | None:
        return super().read_edit({**payload, "session_id": text_field(payload, "parent_agent_id", "session_id")})

    def edited_paths(self, payload: Json) -> list[object]:
        given = payload.get("tool_input")
        return patched_paths(given) if isinstance(given, str) else [part(payload, "tool_input").get("path")]

    def refusal_output(self, signal: Signal, reason: str) -> Json:
        return {"permissionDecision": "deny", "permissionDecisionReason": reason}


def _asks_permission(note: Note) -> bool:
    """Only if that is positively known. It reports "manual" under the flag and the variable that skip tool prompts."""
    words, variables = processes.command_line(note.host.pid), processes.ask(note.host.pid, "environ")
    if note.mode != "manual" or not words or not variables or _BYPASS_FLAGS.intersection(words):
        return False
    return variables.get(_ALLOW_ALL, "").strip().lower() in ("", "false", "0", "no", "off", "n")
