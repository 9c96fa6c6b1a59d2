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
    OFFICE_FILE: ("WAKE", "MAISONS", "POSTMASTER", "LINK_PORT", "NOTIFY", "NOTIFY_BODY", "OVERLAPS", "OVERLAPS_IGNORE"),
    WEB_FILE: ("WEB_OPERATEUR", "WEB_PORT", "WEB_HOTE", "WEB_JETON", "WEB_PROXY", "WEB_CADRE_AUTORISE"),
}

# A field of Rules: its variable, less the prefix; what to multiply it by; its least value.
TIMINGS = {
    "remind_after": ("REDELIVER_AFTER_MS", 1, 0),
    "remind_cap": ("REDELIVER_CAP_MS", 1, 0),
    "overdue_age": ("SOUFFRANCE_AGE_MS", 1, 0),
    "overdue_attempts": ("SOUFFRANCE_TENTATIVES", 1, 1),
    "notice_after": ("RETOUR_APRES_S", 1000, 0),
    "ring_timeout": ("FACTEUR_DELAI_REMISE_MS", 1, 1),
    "ring_linger": ("FACTEUR_DELAI_FERMETURE_MS", 1, 0),
    "lease": ("FACTEUR_BAIL_MS", 1, 1),
    "ring_backoff": ("FACTEUR_AJOURNEMENT_REMISE_MS", 1, 1),
    "failure_backoff": ("FACTEUR_AJOURNEMENT_TRANSITOIRE_MS", 1, 1),
    "backoff_cap": ("FACTEUR_AJOURNEMENT_MAX_MS", 1, 1),
    "letters_per_ring": ("FACTEUR_LETTRES_PAR_TOURNEE", 1, 1),
    "brake_rings": ("FACTEUR_PLAFOND_PAR_BOITE", 1, 1),
    "brake_window": ("FACTEUR_FENETRE_PLAFOND_MS", 1, 1),
    "brake_nudges": ("BRAKE_TURNS", 1, 1),
    "look_every": ("FACTEUR_TOURNEE_CHAQUE_MS", 1, 1),
    "heartbeat_every": ("FACTEUR_BATTEMENT_CHAQUE_MS", 1, 1),
    "notify_after": ("NOTIFY_AFTER_MS", 1, 0),
    "notify_pause": ("NOTIFY_PAUSE_MS", 1, 0),
    "notify_timeout": ("NOTIFY_TIMEOUT_MS", 1, 1),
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
        """`VALXOS_<name>` or `CC2CC_<name>`; empty if unset. Files are read anew, so a daemon sees edits."""
        (file,) = (file for file, names in _FILED.items() if name in names)
        return _lookup(self.env, name) or _lookup(envfile.read(self.paths.file(file)), name)

    @property
    def operator(self) -> str:
        return self.get("WEB_OPERATEUR")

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
        return self.as_filed().get("NOTIFY_BODY").lower() in ("1", "true", "yes", "on")

    @property
    def overlaps(self) -> bool:
        return self.get("OVERLAPS").lower() not in ("off", "0", "false", "no")

    @property
    def own_name(self) -> tuple[str, str] | None:
        """The name that the user asked for, and the variable that gave it."""
        for name in ("SELF", "SESSION_NAME"):
            if value := self.from_environment(name):
                variable = f"VALXOS_{name}" if f"VALXOS_{name}" in self.env else f"CC2CC_{name}"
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
        known = [f"{prefix}_{name}" for prefix in ("VALXOS", "CC2CC") for name in (*_FILED[file], *also_known)]
        return [number for number, key in envfile.keys(self.paths.file(file)).items() if key not in known]

    def check_guard(self) -> None:
        """VALXOS_GARDE_BUREAU keeps a test or a trial from writing to the user's real office."""
        root = self.paths.root
        guarded = paths.default_offices(self.env) if self.from_environment("GARDE_BUREAU") else ()
        if any(os.path.realpath(each) == os.path.realpath(root) for each in guarded):
            raise Refusal(
                "office-guarded",
                f"VALXOS_GARDE_BUREAU forbids writing to {root}: set VALXOS_MESSENGER_HOME to another folder",
            )

    def _timing(self, field: str) -> int | None:
        name, unit, least = TIMINGS[field]
        if not (text := self.from_environment(name)):
            return None
        with suppress(ValueError, OverflowError):
            if least <= (value := int(float(text) * unit)) < 2**50:
                return value
        self.ignored.append(f"VALXOS_{name}={text} is ignored: it must be a number, {least} or more")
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
    """A `VALXOS_` variable hides its old twin even when it is empty."""
    return source.get(f"VALXOS_{name}", source.get(f"CC2CC_{name}", "")).strip()
