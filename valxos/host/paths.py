"""Which office is used, and where its files are. Plain strings: pathlib is slow to import."""

import os
import pwd
from collections.abc import Mapping

from ..model.errors import BadInput
from ..model.record import Record

DEFAULT_FOLDER = ".valxos-messenger"
OLD_FOLDER = ".cc2cc-v2"
BROKER = "broker.db"  # the Node program's database
MARKER = ".valxos-messenger-home"
OFFICE_VARIABLES = ("VALXOS_MESSENGER_HOME", "CC2CC_V2_HOME")


class Paths(Record):
    root: str
    notice: str | None = None  # something about this choice of office that its user should know

    def file(self, *parts: str) -> str:
        return os.path.join(self.root, *parts)

    @property
    def database(self) -> str:
        return self.file("office.db")

    @property
    def broker(self) -> str:
        return self.file(BROKER)

    @property
    def stamp(self) -> str:
        """It shows that there has been a database here."""
        return self.file("run", "opened")

    @property
    def unsynced(self) -> str:
        """It shows that a sync has failed. It is not under `run/`, which anybody may clear."""
        return self.file("unsynced")

    def folder(self, *parts: str) -> str:
        """A private folder in the office, made if need be."""
        path = self.file(*parts)
        if not os.path.isdir(path):
            for depth in range(len(parts) + 1):  # makedirs gives its mode to the last level only
                os.makedirs(self.file(*parts[:depth]), mode=0o700, exist_ok=True)
        return path


def home(env: Mapping[str, str]) -> str:
    if os.path.isabs(folder := env.get("HOME", "")):
        return folder
    try:
        return pwd.getpwuid(os.getuid()).pw_dir
    except KeyError:
        raise BadInput("HOME is not an absolute path: set it, or set VALXOS_MESSENGER_HOME") from None


def expand(path: str, env: Mapping[str, str]) -> str:
    return home(env) + path[1:] if path == "~" or path.startswith("~/") else path


def locate(env: Mapping[str, str]) -> Paths:
    for variable in OFFICE_VARIABLES:
        if value := env.get(variable, "").strip():
            if not os.path.isabs(path := expand(value, env)):
                raise BadInput(
                    f"{variable}={value} is a relative path, which would give each folder its own office: "
                    "make it absolute"
                )
            return Paths(root=os.path.normpath(path))
    new, old = default_offices(env)
    has_moved = os.path.isfile(os.path.join(new, MARKER))
    if not os.path.isdir(old) or has_moved or os.path.realpath(new) == os.path.realpath(old):
        return Paths(root=new)
    ignored = f", and ignoring {new}" if os.path.exists(new) else ""
    return Paths(root=old, notice=f"using the old office {old}{ignored}; valxos-migrate-home moves it")


def default_offices(env: Mapping[str, str]) -> tuple[str, str]:
    return os.path.join(home(env), DEFAULT_FOLDER), os.path.join(home(env), OLD_FOLDER)
