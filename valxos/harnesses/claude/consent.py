"""What a session's user allows, read from the same settings as the client reads.

The settings of a project come with its repository, so they can forbid, but never allow. The same goes for
those that an organisation sends from afar, of which we see only a copy.
"""

import os

from ...host import files, inspection, processes, worktree
from ...host.settings import wake_policy
from ...model.peer import Session
from ...model.record import Json
from ...model.wake import UNKNOWN_POLICY
from ..base import PERSONAL, WAKE_VARIABLES, text_field
from . import registry

BYPASS_MODE = "bypassPermissions"
_BYPASS_FLAGS = ("--dangerously-skip-permissions", "--allow-dangerously-skip-permissions")
_MACOS_PROFILE = "/Library/Managed Preferences/com.anthropic.claudecode.plist"
_INBOUND = "crossSessionInbound"
_BY_STRICTNESS = ("accept", None, UNKNOWN_POLICY, "hold", "refuse")
_UNREAD: Json = {_INBOUND: UNKNOWN_POLICY}  # stands for settings that may say anything


class Consent:
    """`entry` is the session's registry entry."""

    def __init__(self, session: Session, entry: Json) -> None:
        self._process, self._in_background = session.process, registry.is_in_background(entry)
        self._words = self._launch_words(session, entry)
        places = list(dict.fromkeys(filter(None, (text_field(entry, "cwd"), session.folder))))
        at_launch = [self._given(value, places) for value in reversed(self._values_of("--settings"))]
        if self._words is None and processes.liveness(session.process) == processes.ALIVE:
            at_launch = [_UNREAD]
        users = _read(f"{session.house}/settings.json")
        self._own = [*map(_read, registry.managed_files()), *at_launch, users]  # the first one wins
        others = [path for place in places for path in _project_files(place)]
        self._others = list(map(_read, [*others, f"{session.house}/remote-settings.json", _MACOS_PROFILE]))

    def inbound(self) -> str | None:
        """Its `crossSessionInbound`: accept, hold, refuse, or unknown."""
        own = next(filter(None, map(_inbound, self._own)), None)
        return max([own, *filter(None, map(_inbound, self._others))], key=_BY_STRICTNESS.index)

    def can_bypass(self) -> bool:
        """Whether it may switch to bypass mode. If so, the client runs tools unasked in plan mode too."""
        modes = [_table(each, "permissions").get("defaultMode") for each in self._own + self._others]
        if BYPASS_MODE in modes + self._values_of("--permission-mode"):
            return True
        return self._words is None or _UNREAD in self._own or any(flag in self._words for flag in _BYPASS_FLAGS)

    def chosen(self, name: str, value: str) -> str | None:
        """What its user chose for a personal variable, which has this value in the session's children."""
        own = _variables(self._own, name)
        launched = inspection.variables(self._process.pid, PERSONAL).get(name)
        if name in WAKE_VARIABLES:
            return self._policy(value, own, launched)
        is_the_supervisors = self._in_background and value == launched and value not in own[:1]
        return None if is_the_supervisors else value

    def _policy(self, value: str, own: list[str], launched: str | None) -> str | None:
        """Unless it forbids, the children's value is not believed: a project's `env` may have set it.

        To look for it there is not enough. The file may have changed since, or be read otherwise by the client.
        """
        if wake_policy(value.strip()) == "never":
            return value
        if own:
            return own[0]
        return None if self._in_background and wake_policy(launched or "") != "never" else launched

    def _launch_words(self, session: Session, entry: Json) -> list[str] | None:
        """None if they cannot be learned. A background session's are in its job's file, not on its command line."""
        if not self._in_background:
            return processes.command_line(session.process.pid) or None
        flags = files.read_object(f"{session.house}/jobs/{text_field(entry, 'jobId')}/state.json").get("respawnFlags")
        return list(map(str, flags)) if isinstance(flags, list) else None

    def _values_of(self, flag: str) -> list[str]:
        words = self._words or []
        values = [words[at + 1] for at, word in enumerate(words[:-1]) if word == flag]
        return values + [word.partition("=")[2] for word in words if word.startswith(f"{flag}=")]

    def _given(self, value: str, places: list[str]) -> Json:
        """`--settings` takes the JSON itself, or a file, which may be a pipe, or be gone by now."""
        if value.lstrip().startswith("{"):
            return _parsed(os.fsencode(value))
        if value.startswith(("/dev/", "/proc/")):
            return _UNREAD  # here that would name one of our own descriptors
        began_in = inspection.variables(self._process.pid, ("PWD",)).values()
        paths = (os.path.join(folder, value) for folder in (*began_in, *places))
        return next((_read(path) for path in paths if os.path.isfile(path)), _UNREAD)


def _project_files(folder: str) -> list[str]:
    """A session in a subfolder, or in a linked worktree, also reads those at its repository's root."""
    tree = worktree.around(folder)
    roots = dict.fromkeys([folder, tree.root, os.path.dirname(tree.repository or "") or folder])
    return [f"{root}/.claude/{name}" for root in roots for name in ("settings.local.json", "settings.json")]


def _read(path: str) -> Json:
    if not os.access(path, os.F_OK):  # most of them, at every send
        return {}
    data = files.read_small(path)
    if data is None:
        return _UNREAD if os.path.isfile(path) else {}
    return _parsed(data)


def _parsed(data: bytes) -> Json:
    """The client skips a file that is not JSON. Its user may still have meant to forbid mail in it."""
    return files.json_object(data) or (_UNREAD if _INBOUND.encode() in data else {})


def _inbound(source: Json) -> str | None:
    value: str | None = source.get(_INBOUND)
    return value if value in _BY_STRICTNESS else UNKNOWN_POLICY


def _table(source: Json, key: str) -> Json:
    found = source.get(key)
    return found if isinstance(found, dict) else {}


def _variables(sources: list[Json], name: str) -> list[str]:
    """The values that their `env` tables give it."""
    tables = (_table(each, "env") for each in sources)
    return [str(table[name]) for table in tables if name in table]
