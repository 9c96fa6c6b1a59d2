"""What the office asks of a harness. Each default is the answer of one that cannot do the thing."""

import os
import re
from collections.abc import Container, Mapping

from ..host import files, processes, shells
from ..host.settings import Settings
from ..model import ring as rings
from ..model import turn
from ..model.dialog import PERMISSION, QUESTION, Dialog
from ..model.overlap import EditCall
from ..model.peer import Chair, Session
from ..model.reasons import Reason
from ..model.record import Json, Record
from ..model.wake import Presence

# Where a client does not say which session is calling, a plugin adds this to each tool's arguments.
SESSION_ARGUMENT = "_valxos_session"
# What a user sets for one session. A daemon hands those of its first terminal to all.
PERSONAL = tuple(
    f"{prefix}_{name}" for prefix in ("VALXOS", "CC2CC") for name in ("SELF", "SESSION_NAME", "WAKE", "PROJECT")
)
WAKE_VARIABLES = ("VALXOS_WAKE", "CC2CC_WAKE")
# The permission modes in which no tool runs without a rule, a check or a question. Any other counts as bypass.
GUARDED_MODES = ("default", "manual", "acceptEdits", "plan", "dontAsk", "auto")


class Evidence(Record):
    """What a door knows of its caller, beyond the environment and the process tree."""

    door: str  # "command", "guichet" or "hook"
    watching: bool = False  # a background look, which must not bring a retired chair back
    harness: str | None = None  # a hook's
    signal: turn.Signal | None = None  # a hook's
    meta: Json | None = None  # an MCP call's


class RingFailure(Exception):
    """Its one argument is a code: "unreachable", "timeout" or "ring-refused"."""


class Harness:
    name = ""
    title = ""
    programs: tuple[str, ...] = ()  # the names of its executable; a last * stands for any ending
    variables: tuple[str, ...] = ()  # those that give the session's id to its shell
    hook_variable = ""  # if it also runs a project's hooks for other harnesses: one that it gives to hooks alone
    client = ""  # a pattern for the name that it gives to an MCP server, in lower case
    publishes_folder = False  # any door can learn where a session works, and not only a prompt's hook
    passes_instructions = True  # its model is given an MCP server's instructions; if not, the greeting teaches
    edit_hooks: tuple[tuple[str, str], ...] = ()  # the event and the tools' pattern: before an edit, then after it
    hook_budget = turn.Budget(most=9_000, unit="UTF-16 units")
    result_budget = turn.Budget(most=16_000, unit="bytes")

    def is_run_by(self, words: list[str]) -> bool:
        """Whether a process with this command line may be the harness."""
        program = os.path.basename(words[0]).lstrip(".").removesuffix(".exe") if words else ""
        program = program.removesuffix("-wrapped").removesuffix("-unwrapped")  # as Nix renames it
        return any(program.startswith(name[:-1]) if name[-1] == "*" else program == name for name in self.programs)

    def is_above(self, settings: Settings) -> bool:
        """Whether the caller's environment hints that one of its ancestors is the harness, under whatever name."""
        return False

    def observe(self, settings: Settings, signal: turn.Signal) -> turn.Signal | None:
        """A hook's signal, with what only the machine can add to it. None if the hook is to do no more."""
        return signal

    def hook_session(self, settings: Settings, signal: turn.Signal) -> Session | None:
        """The session that is running this hook. Unless overridden, its nearest ancestor of this harness."""
        found = (self.session_at(pid, settings, Evidence(door="hook")) for pid in processes.ancestors())
        if (session := next(filter(None, found), None)) is None:
            return None
        attended = session.attended if signal.attended is None else signal.attended
        return session.replace(session_id=signal.session_id, folder=signal.folder or session.folder, attended=attended)

    def session_at(self, pid: int, settings: Settings, evidence: Evidence) -> Session | None:
        """The caller's session, if this ancestor, let through by `is_run_by` or `is_above`, is what runs it.

        Its id is empty if that process runs several, and nothing says which one is calling.
        """
        return None

    def session_variable(self, settings: Settings) -> str | None:
        """The caller's session id, for when a sandbox hides its ancestors."""
        return text_field(settings.env, *self.variables, limit=200)

    def in_shell(self, settings: Settings, session: Session) -> bool:
        """Whether the caller was started from the session's shell, not by the harness itself."""
        return False

    def is_inherited(self, settings: Settings, where: Session, variable: str) -> bool:
        """Whether the caller has this variable only because a process that several sessions share had it."""
        return False

    def as_launched(self, settings: Settings, session: Session) -> Settings:
        """The caller's settings, with the name and the wake policy that this session's user chose."""
        return settings

    def confinement(self, settings: Settings) -> str | None:
        """If the caller is in a sandbox that shuts it out of the office: what to do about that."""
        return None

    def sessions(self, settings: Settings) -> list[Session]:
        """Those that are not known to have ended, with or without any part of ours in them."""
        return []

    def liveness(self, settings: Settings, chair: Chair) -> str:
        return processes.liveness(chair.session.process)

    def presence(self, settings: Settings, chair: Chair) -> Presence:
        return Presence(obstacle=Reason.NO_WAKE)

    def pulse(self, settings: Settings, chair: Chair) -> object:
        """Anything that changes when the session dies or changes its state with no hook. It is asked for often."""
        return self.liveness(settings, chair), self.presence(settings, chair)

    def open_dialog(self, chair: Chair, reported: Dialog | None) -> Dialog | None:
        """What the session waits at now, given the dialog that a hook reported and none has ended."""
        return reported

    def ring(self, settings: Settings, chair: Chair, text: str) -> None:
        """Hand over a ring, within `settings.rules.ring_timeout`, or raise RingFailure."""
        raise RingFailure("unreachable")

    def hook_shell(self, settings: Settings) -> str | None:
        """The shell through which it runs our hooks, if any."""
        return None

    def drowned_by(self, settings: Settings) -> str | None:
        """The start-up file whose output keeps it from reading what our hooks say, if there is one."""
        shell = self.hook_shell(settings)
        return shells.noisy_file(shell, settings.env) if shell else None

    def read_signal(self, payload: Json) -> turn.Signal | None:
        """A hook's input. None if the hook is to do nothing, as in a sub-agent."""
        return None

    def hook_output(self, signal: turn.Signal, context: str) -> Json:
        """What gives this text to the model. At a stop, it also holds the stop."""
        return {"hookSpecificOutput": {"hookEventName": signal.event, "additionalContext": context}}

    def read_edit(self, payload: Json) -> tuple[turn.Signal, EditCall] | None:
        """The input of one of its `edit_hooks`. A sub-agent's edit counts as its session's."""
        events = [event for event, _ in self.edit_hooks]
        signal = plain_signal({**payload, "agent_id": None}, dict.fromkeys(events, "tool"))
        if signal is None:
            return None
        named = (text_field({"path": path}, "path") for path in self.edited_paths(payload))
        paths = tuple(os.path.join(signal.folder or "/", path) for path in named if path)
        return (signal, EditCall(before=signal.event == events[0], paths=paths)) if paths else None

    def edited_paths(self, payload: Json) -> list[object]:
        return [part(payload, "tool_input").get("file_path")]

    def refusal_output(self, signal: turn.Signal, reason: str) -> Json:
        """What keeps a tool from running, and tells the model why."""
        refusal = {"permissionDecision": "deny", "permissionDecisionReason": reason}
        return {"hookSpecificOutput": {"hookEventName": signal.event, **refusal}}

    def cancel_output(self, reason: str, event: str = "UserPromptSubmit") -> Json:
        """What cancels a prompt, and tells the user why."""
        return {"decision": "block", "reason": reason}


def plain_signal(payload: Json, moments: Mapping[str, str]) -> turn.Signal | None:
    """Hook input in the shape that most harnesses share, given the moment that each event stands for."""
    event = text_field(payload, "hook_event_name") or ""
    session_id = text_field(payload, "session_id", limit=200)
    if event not in moments or not session_id or not session_id.isprintable():
        return None
    if payload.get("agent_id") and moments[event] != "dialog":  # a sub-agent's prompt is put to the same user
        return None
    prompted, mode = moments[event] == "prompt", text_field(payload, "permission_mode")
    ring = prompted and rings.is_ring(str(payload.get("prompt", "")))
    return turn.Signal(
        moment=moments[event],
        event=event,
        session_id=session_id,
        folder=text_field(payload, "cwd"),
        transcript=text_field(payload, "transcript_path"),
        model=text_field(payload, "model", limit=200),
        mode=mode,
        bypass=mode not in GUARDED_MODES if mode or ring else None,
        ring=ring,
        typed=prompted and not ring,
    )


def dialog_in(payload: Json, *, is_question: bool) -> Dialog:
    """The one that a hook tells of."""
    tool = None if is_question else text_field(payload, "tool_name", limit=200)
    return Dialog(
        kind=QUESTION if is_question else PERMISSION, tool=tool, transcript=text_field(payload, "transcript_path")
    )


def is_logged_since(log: str, pattern: bytes, since: int) -> bool:
    """Whether the last match in a session's log is newer than that. The pattern's one group is an ISO time."""
    from datetime import datetime

    try:
        times = re.findall(pattern, files.tail(log, 256 * 1024))
        return bool(times) and datetime.fromisoformat(times[-1].decode()).timestamp() * 1000 > since
    except (OSError, ValueError):
        return False


def subcommand(words: list[str], known: Container[str]) -> str:
    """The first of a command line's words that is a known one. Flags, with or without values, may precede it."""
    return next((word for word in words[1:] if word in known), "")


def patched_paths(patch: object) -> list[object]:
    """The files that a patch in the format of `apply_patch` names."""
    headers = re.findall(r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)", str(patch))
    return [path.strip() for path in headers]


def part(payload: Json, key: str) -> Json:
    """Empty unless that key holds an object."""
    return found if isinstance(found := payload.get(key), dict) else {}


def text_field(payload: Json, *keys: str, limit: int = 4096) -> str | None:
    """The first of these keys that holds a sane string. Hook input and registries are outside input."""
    for key in keys:
        value = payload.get(key)
        if isinstance(value, str) and 0 < len(value) <= limit and "\0" not in value:
            return value.encode(errors="replace").decode()
    return None
