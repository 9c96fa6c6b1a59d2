"""Claude Code: one process per session, a registry that names its socket, and command hooks."""

import os
import time

from ...host import inspection, processes
from ...host.settings import Settings
from ...model import turn
from ...model.dialog import PERMISSION, QUESTION, Dialog
from ...model.peer import Chair, Process, Session
from ...model.reasons import Reason
from ...model.record import Json
from ...model.wake import Presence
from .. import sandboxes
from ..base import PERSONAL, Evidence, Harness, RingFailure, dialog_in, part, plain_signal, text_field
from . import frames, incoming, registry
from .consent import Consent

MOMENTS = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "PostToolBatch": "tool",  # the one that we install: PostToolUse is skipped when a tool fails
    "PostToolUse": "tool",
    "PostToolUseFailure": "tool",
    "Stop": "stop",
    "StopFailure": "failure",
    "SessionEnd": "end",
    "PermissionRequest": "dialog",
    "UserPromptExpansion": "overview",
}
MAIL_COMMAND = "valxos-messenger:mail"
QUEUED_AFTER = 2_000  # a prompt that begins a turn has its hook run sooner than this after the turn's start
HOOK_LEAD = 2_000  # nor does a dialog's hook run earlier than this before the registry tells of it
_BUSY = {"idle": False, "shell": False, "busy": True, "waiting": True}  # "shell": only a monitor runs


class ClaudeCode(Harness):
    name, title, client = "claude", "Claude Code", "*claude*"
    programs = ("*",)  # its registry tells, whatever its program is called
    publishes_folder = True
    variables = ("CLAUDE_CODE_SESSION_ID",)
    edit_hooks = (("PreToolUse", "Edit|Write|NotebookEdit"), ("PostToolUse", "Edit|Write|NotebookEdit|Bash"))
    pid_variable, house_variable = "CLAUDE_PID", registry.HOUSE_VARIABLE

    houses, own_house = staticmethod(registry.houses), staticmethod(registry.own_house)
    fits, reply_socket = staticmethod(frames.fits), staticmethod(frames.reply_socket)
    read_frame = staticmethod(incoming.parse)

    def observe(self, settings: Settings, signal: turn.Signal) -> turn.Signal | None:
        planning = signal.mode == "plan"
        if not (signal.typed or planning):
            return signal
        session = self.hook_session(settings, signal)
        if planning and (session is None or Consent(session, self._entry(session)).can_bypass()):
            signal = signal.replace(bypass=True)
        return signal.replace(mid_turn=self._is_in_a_turn(session)) if signal.typed and session else signal

    def _is_in_a_turn(self, session: Session) -> bool:
        """A prompt's hook runs when it is queued, and its user may yet take it back, with all that is attached."""
        record = self._entry(session)
        since = record.get("statusUpdatedAt") if record.get("status") == "busy" else None
        return isinstance(since, int) and time.time() * 1000 - since > QUEUED_AFTER

    def hook_session(self, settings: Settings, signal: turn.Signal) -> Session | None:
        env, house = settings.env, registry.own_house(settings)
        if (named := env.get(self.pid_variable, "")).isdecimal():
            pid = int(named)
        else:
            pid = next((pid for pid in processes.ancestors() if registry.entry(house, pid)), os.getppid())
        if not (process := processes.identify(pid)):
            return None
        # The registry may be late or gone, and still holds the old id while a session is resumed.
        record = registry.entry(house, pid) or {}
        session = self._session(house, process, record if registry.process_of(record, pid, process) else {})
        # A background session says that it is unattended. But it lasts, and asks its user, unlike a one-shot run.
        attended = "1" if registry.is_in_background(record) else env.get("CLAUDE_CODE_SESSION_ATTENDED")
        return session.replace(
            session_id=signal.session_id,
            folder=session.folder or env.get("CLAUDE_PROJECT_DIR") or signal.folder,  # only the first follows a move
            attended=attended != "0" if attended else session.attended,
        )

    def session_at(self, pid: int, settings: Settings, evidence: Evidence) -> Session | None:
        own = registry.own_house(settings)
        if not (session := self.registered(own, pid)):
            others = (self.registered(house, pid) for house in registry.houses(settings) if house != own)
            session = next(filter(None, others), None)
        if session and evidence.door == "guichet" and self.in_shell(settings, session):
            own_id = self.session_variable(settings)
            if own_id and own_id != session.session_id:
                return None  # we serve a run nested in that session, which has not registered yet
        return session

    def in_shell(self, settings: Settings, session: Session) -> bool:
        return settings.env.get(self.pid_variable) == str(session.process.pid)  # MCP servers are not given it

    def is_inherited(self, settings: Settings, where: Session, variable: str) -> bool:
        if not registry.is_in_background(self._entry(where)):
            return False
        if processes.liveness(where.process) != processes.ALIVE:
            return True  # a sandbox hides the supervisor's variables, and this is most likely one
        return inspection.variables(where.process.pid, (variable,)).get(variable) == settings.env[variable]

    def as_launched(self, settings: Settings, session: Session) -> Settings:
        if not (given := [name for name in PERSONAL if name in settings.env]):
            return settings
        consent = Consent(session, self._entry(session))
        env = {**settings.env, **{name: consent.chosen(name, settings.env[name]) for name in given}}
        return Settings({name: value for name, value in env.items() if value is not None})

    def sessions(self, settings: Settings) -> list[Session]:
        return list(filter(None, (self.registered(house, pid) for house, pid in sorted(self.listed(settings)))))

    def listed(self, settings: Settings) -> set[tuple[str, int]]:
        """The house and pid of each registry entry, unread: a crash's leftovers are among them."""
        houses = {os.path.realpath(house): house for house in registry.houses(settings)}.values()
        return {(house, pid) for house in houses for pid in registry.pids(house)}

    def presence(self, settings: Settings, chair: Chair) -> Presence:
        return self.state(settings, chair.session)

    def pulse(self, settings: Settings, chair: Chair) -> object:
        house, pid = chair.session.house, chair.session.process.pid
        return processes.is_taken(pid), house and registry.written_at(house, pid)

    def state(self, settings: Settings, session: Session) -> Presence:
        if session.house is None:
            return Presence(obstacle=Reason.NO_HOUSE)
        record = self._entry(session)
        socket, since = text_field(record, "messagingSocketPath"), record.get("statusUpdatedAt")
        return Presence(
            way="socket" if socket and os.path.exists(socket) else None,
            busy=_BUSY.get(text_field(record, "status") or ""),
            since=since if isinstance(since, int) else 0,
            inbound=Consent(session, record).inbound(),
            in_background=registry.is_in_background(record),
            in_view=registry.is_scanned(session.house, settings),
        )

    def open_dialog(self, chair: Chair, reported: Dialog | None) -> Dialog | None:
        """Only the registry has both ends of a dialog. Our hook adds the tool's name."""
        record = self._entry(chair.session)
        if record.get("status") != "waiting":
            return None
        kind = PERMISSION if "permission" in str(record.get("waitingFor")) else QUESTION
        if kind == QUESTION and record.get("waitingFor") != "input needed" and not chair.turn.busy:
            return None  # it holds up no work: a menu that its user opened, say
        since = at if isinstance(at := record.get("statusUpdatedAt"), int) else chair.turn.since
        is_the_same = reported is not None and kind == PERMISSION and reported.since > since - HOOK_LEAD
        return Dialog(kind=kind, tool=reported.tool if reported and is_the_same else None, since=since)

    def ring(self, settings: Settings, chair: Chair, text: str) -> None:
        self.write(settings, chair.session, text)

    def write(self, settings: Settings, session: Session, text: str, frame_id: str | None = None) -> None:
        """It names the Facteur's reply socket, if there is one, so that a native answer is not lost."""
        socket = self.socket_of(session)
        if not (socket and session.house):
            raise RingFailure("unreachable")
        own = settings.env.get("CLAUDE_CODE_MESSAGING_SOCKET") == socket  # never lend our token to another
        token = settings.env.get("CLAUDE_CODE_MESSAGING_TOKEN") if own else None
        reply_socket = frames.reply_socket(socket, settings.paths.root)
        frames.write(
            socket,
            text,
            token=token or registry.peer_token(session.house, session.process.pid),
            reply_to=reply_socket if os.path.exists(reply_socket) else None,
            frame_id=frame_id,
            rules=settings.rules,
        )

    def confinement(self, settings: Settings) -> str | None:
        in_a_sandbox = "SANDBOX_RUNTIME" in settings.env and self.session_variable(settings)
        if not in_a_sandbox or os.access(settings.paths.root, os.W_OK):
            return None
        return sandboxes.of_claude(settings.paths.root, registry.own_house(settings))

    def socket_of(self, session: Session) -> str | None:
        return text_field(self._entry(session), "messagingSocketPath")

    def read_signal(self, payload: Json) -> turn.Signal | None:
        twins = {"session_id": payload.get("sessionId"), "cwd": payload.get("workspace")}
        signal = plain_signal(twins | payload, MOMENTS)
        if signal is None or (signal.moment == "end" and payload.get("reason") in ("clear", "resume")):
            return None  # after those two the same process goes on, under another session id
        if signal.moment == "dialog":
            return signal.replace(dialog=dialog_in(payload, is_question=payload.get("tool_name") == "AskUserQuestion"))
        if signal.moment == "prompt":
            prompt = str(payload.get("prompt", ""))
            if prompt.split(maxsplit=1)[:1] in (["/mail"], [f"/{MAIL_COMMAND}"]):
                return None  # no turn follows, so whatever we attached would be lost
            ring = frames.is_our_ring(prompt)
            bypass = True if ring and signal.mode is None else signal.bypass
            return signal.replace(ring=ring, bypass=bypass, typed=not prompt.startswith(frames.NOT_TYPED))
        return signal.replace(mid_turn=payload.get("source") == "compact")

    def edited_paths(self, payload: Json) -> list[object]:
        """In the modes that invite edits through the shell, it lists the files that a command changed."""
        given, changed = part(payload, "tool_input"), part(part(payload, "tool_response"), "bashEditDiff")
        by_shell = changed["changedFiles"] if isinstance(changed.get("changedFiles"), list) else []
        return [given.get("file_path"), given.get("notebook_path"), *by_shell]

    def cancel_output(self, reason: str, event: str = "UserPromptSubmit") -> Json:
        quietly = {"hookEventName": event, "suppressOriginalPrompt": True}
        return {**super().cancel_output(reason), "hookSpecificOutput": quietly}

    def _entry(self, session: Session) -> Json:
        """Its registry entry, if that is still the entry of its process."""
        process = session.process
        record = registry.entry(session.house, process.pid) if session.house else None
        return record if record and registry.process_of(record, process.pid, process) == process else {}

    def registered(self, house: str, pid: int) -> Session | None:
        record = registry.entry(house, pid)
        process = registry.process_of(record, pid) if record else None
        return self._session(house, process, record) if record and process else None

    def _session(self, house: str, process: Process, record: Json) -> Session:
        return Session(
            harness=self.name,
            process=process,
            session_id=text_field(record, "sessionId") or "",
            house=house,
            folder=text_field(record, "cwd"),
            title=" ".join((text_field(record, "name", limit=200) or "").split()) or None,
            attended=not (text_field(record, "entrypoint") or "").startswith("sdk"),
        )
