"""A harness whose process, the host, runs several sessions. Each of them is a chair."""

import os
import re

from ..host import inspection, processes
from ..host.settings import Settings
from ..model.peer import Chair, Process, Session
from ..model.turn import Signal
from . import terminals
from .base import PERSONAL, Evidence, Harness, text_field
from .terminals import Note

# What a process of the harness is for.
TERMINAL = "terminal"  # a user's screen, which may be its own host
ONE_SHOT = "one-shot"  # a run with no user, likewise
DAEMON = "daemon"  # the host of other processes' sessions
EMBEDDED = "embedded"  # the same, for a program that we cannot see, such as an editor


class MultiSession(Harness):
    meta_keys: tuple[str, ...] = ()  # where an MCP call names its session

    def role_of(self, words: list[str]) -> str | None:
        """What one of its processes is for, by its command line. None if it has no part in a session."""
        raise NotImplementedError

    def bears_its_mark(self, pid: int) -> bool:
        """Whether a process is the harness's, although a wrapper has given it another name."""
        return False

    def uses_daemon(self, words: list[str]) -> bool:
        return True

    def is_attended(self, pid: int) -> bool:
        return self._role(pid) != ONE_SHOT

    def calling_session(self, settings: Settings, host: Process, evidence: Evidence) -> str:
        """The id of the session that a tool call or a command comes from. Empty if nothing says."""
        if evidence.door == "guichet":
            return text_field(evidence.meta or {}, *self.meta_keys) or ""
        return self.session_variable(settings) or ""

    def house(self, settings: Settings) -> str | None:
        return None

    def host(self) -> Process | None:
        """The one that is running this hook."""
        pid = next(filter(self._role, processes.ancestors()), None)
        return processes.identify(pid) if pid else None

    def observe(self, settings: Settings, signal: Signal) -> Signal | None:
        if not (_is_safe_id(signal.session_id) and (host := self.host())):
            return None
        old = note = terminals.read(settings.paths, host, signal.session_id)
        if note is None or signal.typed or signal.opens_turn:
            note = self._look(settings, host, signal.session_id, signal.folder, note, hooked=True)
        if (note := self.noted(settings, signal, note)) != old:
            terminals.write(settings.paths, signal.session_id, note)
        if signal.moment == "interrupt":
            return None
        return signal.replace(moment="end") if signal.moment == "stop" and note.closed else signal

    def noted(self, settings: Settings, signal: Signal, note: Note) -> Note:
        return note.replace(hooked=True, interrupted=signal.moment == "interrupt", transcript=signal.transcript)

    def hook_session(self, settings: Settings, signal: Signal) -> Session | None:
        note = terminals.read(settings.paths, self.host(), signal.session_id)
        return self._session(settings, note, signal.session_id, signal.folder) if note else None

    def session_at(self, pid: int, settings: Settings, evidence: Evidence) -> Session | None:
        if not (self._role(pid) and (host := processes.identify(pid))):
            return None
        by_mcp = evidence.door == "guichet"
        session_id = self.calling_session(settings, host, evidence)
        note = terminals.read(settings.paths, host, session_id) if _is_safe_id(session_id) else None
        folder = inspection.folder(os.getpid()) or None  # a host starts a Guichet in its sessions' folder
        if by_mcp and _is_safe_id(session_id) and (note is None or (note.closed and not note.hooked)):
            note = self._look(settings, host, session_id, folder, note, hooked=False)
            terminals.write(settings.paths, session_id, note)
        if note is None:
            return Session(harness=self.name, process=host, session_id="")
        return self._session(settings, note, session_id, folder)

    def is_inherited(self, settings: Settings, where: Session, variable: str) -> bool:
        if note := terminals.read(settings.paths, where.process, where.slot):
            return note.inherited.get(variable) == settings.env[variable]
        if self._role(where.process.pid) not in (DAEMON, EMBEDDED):
            return False
        return inspection.variables(where.process.pid, (variable,)).get(variable) == settings.env[variable]

    def as_launched(self, settings: Settings, session: Session) -> Settings:
        if not (note := terminals.read(settings.paths, session.process, session.slot)):
            return settings
        ours = {name: value for name, value in settings.env.items() if note.inherited.get(name) != value}
        return Settings(note.own | ours)

    def liveness(self, settings: Settings, chair: Chair) -> str:
        """A turn that is under way may end in peace, even if nobody is watching it any more."""
        verdict = processes.liveness(chair.session.process)
        if verdict in processes.DEAD:
            return verdict
        note = terminals.read(settings.paths, chair.session.process, chair.session.slot)
        return processes.GONE if note and note.closed and (note.interrupted or not chair.turn.busy) else verdict

    def _role(self, pid: int) -> str | None:
        words = processes.command_line(pid)
        return self.role_of(words) if self.is_run_by(words) or (words and self.bears_its_mark(pid)) else None

    def _look(
        self, settings: Settings, host: Process, session_id: str, folder: str | None, old: Note | None, *, hooked: bool
    ) -> Note:
        """Its user has just typed, so its terminal is open, and was typed in."""
        if old and len(old.open) == 1 == len(old.suspects or ()) and not old.inbound:
            return old
        role = self._role(host.pid)
        if role in (TERMINAL, ONE_SHOT):
            suspects, sure = [host], True
        else:
            clients = (old and old.open) or (self._clients(settings) if role == DAEMON else [])
            suspects, sure = self._likeliest(clients, folder)
        inherited = inspection.variables(host.pid, PERSONAL)
        nearby = sure or any(terminals.is_in(each.pid, folder) for each in suspects)
        note = Note(
            host=host,
            suspects=tuple(suspects) or None,
            attended=all(self.is_attended(each.pid) for each in suspects),
            own=inherited if role == EMBEDDED else terminals.shared_variables(suspects, surely_among_them=nearby),
            inherited=inherited,
        )
        if hooked and sure:
            terminals.take_over(settings.paths, session_id, note)
        return note

    def _clients(self, settings: Settings) -> list[Process]:
        """Those of a daemon that may have begun a session. A one-shot run begins only one."""
        found = []
        for pid in inspection.own_pids():
            # To look for the mark is slow, so it is done only where a user may be typing.
            likely = self.is_run_by(processes.command_line(pid)) or processes.ask(pid, "terminal")
            role = self._role(pid) if likely else None
            client = processes.identify(pid) if role in (TERMINAL, ONE_SHOT) else None
            spent = client and role == ONE_SHOT and terminals.is_spoken_for(settings.paths, client)
            if client and not spent and self.uses_daemon(processes.command_line(pid)) and _shares_home(pid, settings):
                found.append(client)
        return found

    def _likeliest(self, clients: list[Process], folder: str | None) -> tuple[list[Process], bool]:
        """The clients that may be the session's, and whether there is no doubt left."""
        here = [each for each in clients if terminals.is_in(each.pid, folder)]
        runs = [each for each in here if self._role(each.pid) == ONE_SHOT]
        typed_in = terminals.last_typed_in(here or clients)
        return runs or typed_in or here, len(here) > 0 and len(runs or typed_in) == 1

    def _session(self, settings: Settings, note: Note, session_id: str, folder: str | None) -> Session:
        return Session(
            harness=self.name,
            process=note.host,
            session_id=session_id,
            slot=session_id,
            house=self.house(settings),
            folder=folder,
            attended=note.attended,
        )


def _shares_home(pid: int, settings: Settings) -> bool:
    """A terminal with another home has another daemon."""
    return inspection.variables(pid, ("HOME",)).get("HOME") in (None, settings.env.get("HOME"))


def _is_safe_id(text: str) -> bool:
    """It becomes part of a file's name, and an argument of a command."""
    return bool(re.fullmatch(r"\w[\w-]{0,199}", text, re.ASCII))
