"""Which terminal shows a session, for the harnesses that run several sessions in one process.

They do not say, and they go on running a session whose terminal has closed. So we look when its user
types, and keep the suspects in `run/terminals/`. Once all of those have gone, so has the session.
"""

import json
import os

from ..host import files, inspection, processes
from ..host.paths import Paths
from ..model.peer import Process
from ..model.record import Record
from ..model.wake import UNKNOWN_POLICY
from .base import PERSONAL, WAKE_VARIABLES

JUST_TYPED_SECONDS = 60  # a first prompt may have to wait for the session's servers
TOO_CLOSE_TO_TELL_SECONDS = 12  # the system notes typing only every 8 seconds


class Note(Record):
    host: Process  # the process that runs the session
    suspects: tuple[Process, ...] | None = None  # None: no terminal was found, as under an editor
    attended: bool = True
    own: dict[str, str]  # the personal variables of its terminal
    inherited: dict[str, str]  # and those of its host
    hooked: bool = False
    interrupted: bool = False
    transcript: str | None = None
    socket: str | None = None  # where a plugin takes its rings
    mode: str | None = None  # its permission mode, where only a plugin is told it
    holds: int = 0  # stops held in a row, where the harness limits them

    @property
    def open(self) -> list[Process]:
        return [each for each in self.suspects or () if processes.liveness(each) not in processes.DEAD]

    @property
    def inbound(self) -> str | None:
        return UNKNOWN_POLICY if self.own.get("VALXOS_WAKE") == UNKNOWN_POLICY else None

    @property
    def closed(self) -> bool:
        return self.suspects is not None and not self.open


def read(paths: Paths, host: Process | None, session_id: str) -> Note | None:
    note = _read(paths, f"{host.pid}-{session_id}") if host else None
    return note if note and note.host == host else None


def of(paths: Paths, host: Process) -> dict[str, Note]:
    """The notes of all its sessions, by their ids."""
    names = (name.partition("-") for name in files.names_in(paths.file("run", "terminals")))
    notes = {session_id: read(paths, host, session_id) for pid, _, session_id in names if pid == str(host.pid)}
    return {session_id: note for session_id, note in notes.items() if note}


def write(paths: Paths, session_id: str, note: Note) -> None:
    _write(paths, f"{note.host.pid}-{session_id}", note)


def take_over(paths: Paths, session_id: str, note: Note) -> None:
    """A terminal shows one session at a time: the one that it showed before (`/new`) has been left."""
    for name in files.names_in(paths.file("run", "terminals")):
        other = _read(paths, name)
        if other and processes.liveness(other.host) in processes.DEAD:
            files.remove(paths.file("run", "terminals", name))
        elif other and name != f"{note.host.pid}-{session_id}" and other.suspects and other.open == note.open:
            _write(paths, name, other.replace(suspects=()))


def is_spoken_for(paths: Paths, client: Process) -> bool:
    notes = (_read(paths, name) for name in files.names_in(paths.file("run", "terminals")))
    return any(note and note.suspects == (client,) for note in notes)


def is_in(pid: int, folder: str | None) -> bool:
    """Whether a client was started in this folder, or told to work there."""
    start, words = inspection.folder(pid), processes.command_line(pid)[1:]
    places = (os.path.join(start, word.partition("=")[2] or word) for word in (".", *words) if len(word) < 1024)
    return bool(folder and start) and os.path.realpath(folder or "") in map(os.path.realpath, places)


def last_typed_in(clients: list[Process]) -> list[Process]:
    ages = [(inspection.seconds_since_typing(each.pid), each) for each in clients]
    recent = [(age, each) for age, each in ages if age is not None and age < JUST_TYPED_SECONDS]
    least = min((age for age, _ in recent), default=0)
    return [each for age, each in recent if age < least + TOO_CLOSE_TO_TELL_SECONDS]


def shared_variables(suspects: list[Process], *, surely_among_them: bool) -> dict[str, str]:
    """Those on which all agree. A name is never guessed, and neither is leave to start a turn."""
    if not suspects or not all(processes.ask(each.pid, "environ") for each in suspects):
        return {"VALXOS_WAKE": UNKNOWN_POLICY}
    first, *others = [inspection.variables(each.pid, PERSONAL) for each in suspects]
    agreed = {name: value for name, value in first.items() if all(other.get(name) == value for other in others)}
    policies = {each.get(name, "").lower() for each in (first, *others) for name in WAKE_VARIABLES}
    if policies - {"", "auto", "always"}:
        return agreed | {"VALXOS_WAKE": "never"}
    return {name: value for name, value in agreed.items() if surely_among_them or name not in WAKE_VARIABLES}


def _read(paths: Paths, name: str) -> Note | None:
    try:
        fields = json.loads(files.read_small(paths.file("run", "terminals", name)) or b"")
        suspects = None if fields["suspects"] is None else tuple(Process(**each) for each in fields["suspects"])
        return Note(**{**fields, "host": Process(**fields["host"]), "suspects": suspects})
    except (ValueError, TypeError, KeyError):
        return None


def _write(paths: Paths, name: str, note: Note) -> None:
    text = json.dumps({**vars(note), "suspects": note.suspects}, default=vars)
    files.write_whole(f"{paths.folder('run', 'terminals')}/{name}", text)
