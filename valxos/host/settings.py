"""Settings: the environment first, then the office's own files, then the defaults."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress

from ..model.address import POST_OFFICE, box_of, to_name
from ..model.errors import BadInput, Refusal
from ..model.schedule import Rules
from ..model.wake import POLICIES
from . import envfile, paths

OFFICE_FILE = "office.env"
WEB_FILE = "web.env"
_FILED = {
    OFFICE_FILE: ("WAKE", "HOUSES", "POSTMASTER", "LINK_PORT", "NOTIFY", "NOTIFY_BODY", "OVERLAPS", "OVERLAPS_IGNORE"),
    WEB_FILE: ("WEB_OPERATOR", "WEB_PORT", "WEB_HOST", "WEB_TOKEN", "WEB_PROXY", "WEB_FRAME_ANCESTORS"),
}
ON, OFF = ("1", "true", "yes", "on"), ("0", "false", "no", "off")

# A field of Rules: its variable, less the prefix; what to multiply it by; its least value.
TIMINGS = {
    "remind_after": ("REDELIVER_AFTER_MS", 1, 0),
    "remind_cap": ("REDELIVER_CAP_MS", 1, 0),
    "overdue_age": ("OVERDUE_AGE_MS", 1, 0),
    "overdue_attempts": ("OVERDUE_RINGS", 1, 1),
    "notice_after": ("NOTICE_AFTER_S", 1000, 0),
    "ring_timeout": ("RING_TIMEOUT_MS", 1, 1),
    "ring_linger": ("RING_LINGER_MS", 1, 0),
    "lease": ("RING_LEASE_MS", 1, 1),
    "ring_backoff": ("RING_BACKOFF_MS", 1, 1),
    "failure_backoff": ("RING_RETRY_MS", 1, 1),
    "backoff_cap": ("RING_BACKOFF_CAP_MS", 1, 1),
    "letters_per_ring": ("LETTERS_PER_RING", 1, 1),
    "brake_rings": ("BRAKE_RINGS", 1, 1),
    "brake_window": ("BRAKE_WINDOW_MS", 1, 1),
    "brake_nudges": ("BRAKE_TURNS", 1, 1),
    "look_every": ("LOOK_EVERY_MS", 1, 1),
    "heartbeat_every": ("HEARTBEAT_EVERY_MS", 1, 1),
    "notify_after": ("NOTIFY_AFTER_MS", 1, 0),
    "notify_pause": ("NOTIFY_PAUSE_MS", 1, 0),
    "notify_timeout": ("NOTIFY_TIMEOUT_MS", 1, 1),
}

# The French name that a setting had first. It still works, unless the English one is set in the same place.
FRENCH = {
    "HOUSES": "MAISONS",
    "GUARD_OFFICE": "GARDE_BUREAU",
    "WEB_OPERATOR": "WEB_OPERATEUR",
    "WEB_HOST": "WEB_HOTE",
    "WEB_TOKEN": "WEB_JETON",
    "WEB_FRAME_ANCESTORS": "WEB_CADRE_AUTORISE",
    "OVERDUE_AGE_MS": "SOUFFRANCE_AGE_MS",
    "OVERDUE_RINGS": "SOUFFRANCE_TENTATIVES",
    "NOTICE_AFTER_S": "RETOUR_APRES_S",
    "RING_TIMEOUT_MS": "FACTEUR_DELAI_REMISE_MS",
    "RING_LINGER_MS": "FACTEUR_DELAI_FERMETURE_MS",
    "RING_LEASE_MS": "FACTEUR_BAIL_MS",
    "RING_BACKOFF_MS": "FACTEUR_AJOURNEMENT_REMISE_MS",
    "RING_RETRY_MS": "FACTEUR_AJOURNEMENT_TRANSITOIRE_MS",
    "RING_BACKOFF_CAP_MS": "FACTEUR_AJOURNEMENT_MAX_MS",
    "LETTERS_PER_RING": "FACTEUR_LETTRES_PAR_TOURNEE",
    "BRAKE_RINGS": "FACTEUR_PLAFOND_PAR_BOITE",
    "BRAKE_WINDOW_MS": "FACTEUR_FENETRE_PLAFOND_MS",
    "LOOK_EVERY_MS": "FACTEUR_TOURNEE_CHAQUE_MS",
    "HEARTBEAT_EVERY_MS": "FACTEUR_BATTEMENT_CHAQUE_MS",
}


class Settings:
    def __init__(self, env: Mapping[str, str] | None = None) -> None:
        self.env = dict(os.environ if env is None else env)
        self.paths = paths.locate(self.env)
        self.ignored: list[str] = []  # a typo in a timing must not stop the mail, so it is only reported
        self.rules = Rules(**{field: n for field in TIMINGS if (n := self._timing(field)) is not None})

    def from_environment(self, name: str) -> str:
        return _lookup(self.env, name)

    def get(self, name: str) -> str:
        """Under any of its spellings; empty if unset. Files are read anew, so a daemon sees edits."""
        return _lookup(self.env, name) or _lookup(self._file_of(name), name)

    def is_on(self, name: str, *, otherwise: bool) -> bool:
        """`otherwise` stands for any word that is neither on nor off, and for none."""
        word = self.get(name).lower()
        return word in ON or (otherwise and word not in OFF)

    def variable(self, name: str) -> str:
        """The spelling that gives a setting its value: a complaint should name what the user wrote."""
        return _in_force(self.env, name) or _in_force(self._file_of(name), name) or f"VALXOS_{name}"

    def filed_as(self, name: str) -> str:
        """The key to save it under. A French line stays French, as a process of an earlier release may read it."""
        return (_in_force(self._file_of(name), name) or f"VALXOS_{name}").replace("CC2CC_", "VALXOS_")

    def outranked(self) -> list[tuple[str, str]]:
        """Each French variable that its English twin contradicts, and that twin."""
        pairs = []
        for source in (self.env, *(envfile.read(self.paths.file(file)) for file in _FILED)):
            for english, french in FRENCH.items():
                winner, loser = _in_force(source, english), _in_force(source, french)
                if winner and loser and source[winner].strip() != source[loser].strip():
                    pairs.append((loser, winner))
        return pairs

    @property
    def operator(self) -> str:
        return self.get("WEB_OPERATOR")

    def is_operator(self, address: str) -> bool:
        """In any case and on any chair, as mail is filed."""
        return box_of(address) == self.operator.lower() != ""

    @property
    def the_operator(self) -> str:
        """For a refusal: who that is, and how to be them."""
        how = f"VALXOS_SELF={self.operator}" if self.operator else "`valxos-messenger install` names one"
        return f"the operator ({how})"

    @property
    def wake(self) -> str:
        return wake_policy(self.get("WAKE")) or "auto"

    def wake_of(self, harness: str) -> str:
        """The policy for one harness. Its own line in the office's file yields to the environment, and to "never"."""
        general = self.wake
        if general == "never" or self.from_environment("WAKE"):
            return general
        return wake_policy(self.filed_wake(harness)) or general

    def filed_wake(self, harness: str) -> str:
        return _lookup(envfile.read(self.paths.file(OFFICE_FILE)), wake_setting(harness))

    @property
    def notifier(self) -> str:
        """From the office's file alone: a project can set a session's variables, and must not choose a command."""
        line = _lookup(envfile.read(self.paths.file(OFFICE_FILE)), "NOTIFY")
        return "" if line.lower() == "off" else line

    @property
    def notifies_bodies(self) -> bool:
        return self.as_filed().is_on("NOTIFY_BODY", otherwise=False)

    @property
    def overlaps(self) -> bool:
        return self.is_on("OVERLAPS", otherwise=True)

    @property
    def own_name(self) -> tuple[str, str] | None:
        """The name that the user asked for, and the variable that gave it."""
        for name in ("SELF", "SESSION_NAME"):
            if value := self.from_environment(name):
                variable = self.variable(name)
                lineage, mark, handle = value.partition("#")
                if not to_name(lineage):
                    raise BadInput(f"{variable}={value!r} is no name: use letters and digits", "bad-name")
                if to_name(lineage).lower() == POST_OFFICE:
                    raise BadInput(f"{variable}={value} is the office's own name: choose another", "bad-name")
                return to_name(lineage) + mark + handle, variable
        return None

    def as_filed(self) -> Settings:
        """The office's own, whatever this environment says."""
        return Settings({paths.OFFICE_VARIABLES[0]: self.paths.root})

    def idle_lines(self, file: str, also_known: Iterable[str] = ()) -> list[int]:
        """The numbers of the lines of a settings file that set nothing."""
        names = [spelling for name in (*_FILED[file], *also_known) for spelling in _spellings(name)]
        known = [f"{prefix}_{name}" for prefix in ("VALXOS", "CC2CC") for name in names]
        return [number for number, key in envfile.keys(self.paths.file(file)).items() if key not in known]

    def check_guard(self) -> None:
        """VALXOS_GUARD_OFFICE keeps a test or a trial from writing to the user's real office."""
        root = self.paths.root
        guarded = paths.default_offices(self.env) if self.from_environment("GUARD_OFFICE") else ()
        if any(os.path.realpath(each) == os.path.realpath(root) for each in guarded):
            guard = self.variable("GUARD_OFFICE")
            raise Refusal(
                "office-guarded",
                f"{guard} forbids writing to {root}: set VALXOS_MESSENGER_HOME to another folder",
            )

    def _file_of(self, name: str) -> dict[str, str]:
        for file, names in _FILED.items():
            if name in names:
                return envfile.read(self.paths.file(file))
        return {}

    def _timing(self, field: str) -> int | None:
        name, unit, least = TIMINGS[field]
        if not (text := self.from_environment(name)):
            return None
        with suppress(ValueError, OverflowError):
            if least <= (value := int(float(text) * unit)) < 2**50:
                return value
        self.ignored.append(f"{self.variable(name)}={text} is ignored: it must be a number, {least} or more")
        return None


def wake_setting(harness: str | None) -> str:
    """The name of the office's wake policy, or of one harness's."""
    return f"WAKE_{harness.upper()}" if harness else "WAKE"


def wake_policy(word: str) -> str | None:
    """A misspelt policy counts as "never": a turn is not started on a guess."""
    if not word:
        return None
    return word.lower() if word.lower() in POLICIES else "never"


def _lookup(source: Mapping[str, str], name: str) -> str:
    variable = _in_force(source, name)
    return source[variable].strip() if variable else ""


def _in_force(source: Mapping[str, str], name: str) -> str | None:
    """The variable that gives a setting its value here. `VALXOS_X` hides `CC2CC_X` even when it is empty."""
    for spelling in _spellings(name):
        variable = f"VALXOS_{spelling}" if f"VALXOS_{spelling}" in source else f"CC2CC_{spelling}"
        if source.get(variable, "").strip():
            return variable
    return None


def _spellings(name: str) -> tuple[str, ...]:
    return (name, FRENCH[name]) if name in FRENCH else (name,)
