"""The folder's files: one JSON object each, written by rename. Times are epoch milliseconds."""

import itertools
import json
import os
import re
import threading
from contextlib import suppress
from pathlib import Path

from ...host import files, paths
from ...host.settings import Settings
from ...model.errors import BadInput
from ...model.push import ANSWER_WINDOW
from ...model.record import Json

ENTRY_BYTES = 8 * 1024 * 1024
_PARTS = ("outbox", "claimed", "results", "delivered", "replies", "errors")
_ENTRY_NAME = re.compile(r"([0-9a-fA-F]{32})\.json")
_DATED_NAME = re.compile(r"(\d{1,16})-\d+\.json")


class Folder:
    def __init__(self, settings: Settings) -> None:
        state = settings.env.get("XDG_STATE_HOME") or paths.expand("~/.local/state", settings.env)
        if not os.path.isabs(state):
            raise BadInput(f"XDG_STATE_HOME={state} is a relative path: make it absolute, or unset it")
        self.root = Path(state, "message", "postmaster")
        self._numbers = itertools.count(1)
        self._lock = threading.RLock()
        self._owed: dict[str, Json] = {}  # what must be written, and could not be yet

    def prepare(self) -> None:
        for part in ("", *_PARTS):
            (self.root / part).mkdir(mode=0o700, parents=True, exist_ok=True)

    def ids(self, part: str) -> set[str]:
        return {found[1] for name in files.names_in(str(self.root / part)) if (found := _ENTRY_NAME.fullmatch(name))}

    def oldest_first(self, ids: set[str]) -> list[str]:
        """Those of these outbox entries that are regular files."""
        with os.scandir(self.root / "outbox") as listed:
            wanted = [each for each in listed if each.name[:-5] in ids and each.is_file(follow_symlinks=False)]
        return [name[:-5] for _, name in sorted((_modified(each), each.name) for each in wanted)]

    def has(self, part: str, entry_id: str) -> bool:
        name = f"{part}/{entry_id}.json"
        return name in self._owed or os.path.lexists(self.root / name)

    def entry(self, entry_id: str) -> bytes | None:
        path = self.root / "outbox" / f"{entry_id}.json"
        return None if path.is_symlink() else files.read_small(str(path), ENTRY_BYTES)

    def read(self, name: str) -> Json:
        return self._owed.get(name) or files.read_object(str(self.root / name))

    def claim(self, entry_id: str, claim: Json) -> bool:
        """False if another worker has. It is on the disk before anything is sent."""
        draft = f"claimed/.{claim['run']}"
        self.write(draft, claim, durable=True)
        try:
            os.link(self.root / draft, self.root / "claimed" / f"{entry_id}.json")  # unlike a rename, it can lose
        except FileExistsError:
            return False
        finally:
            files.remove(str(self.root / draft))
        files.sync(str(self.root / "claimed"))
        return True

    def write(self, name: str, value: Json, *, durable: bool = False) -> None:
        path = self.root / name
        if path.is_symlink():
            path.unlink()
        files.write_whole(str(path), json.dumps(value, ensure_ascii=False) + "\n", durable=durable)

    def owe(self, name: str, value: Json) -> None:
        """Write it now, or else at a later `settle`."""
        with self._lock:
            self._owed[name] = value
            self.settle()

    def settle(self) -> None:
        with self._lock:
            for name, value in list(self._owed.items()):
                with suppress(OSError):
                    self.write(name, value)
                    del self._owed[name]

    def dated(self, part: str, now: int) -> str:
        """A name that no file has."""
        names = (f"{part}/{now}-{number}.json" for number in self._numbers)
        with self._lock:
            return next(name for name in names if not os.path.lexists(self.root / name))

    def open_routes(self, socket: str, now: int) -> list[Json]:
        """Read from the disk each time, so that a restart loses none."""
        dated = (_DATED_NAME.fullmatch(name) for name in sorted(files.names_in(str(self.root / "delivered"))))
        routes = (
            self.read(f"delivered/{found[0]}") for found in dated if found and int(found[1]) > now - ANSWER_WINDOW
        )
        return [
            route
            for route in routes
            if (route.get("route"), route.get("socket")) == ("open", socket)
            and isinstance(route.get("at_ms"), int)
            and route["at_ms"] > now - ANSWER_WINDOW
        ]


def _modified(entry: os.DirEntry[str]) -> int:
    try:
        return entry.stat(follow_symlinks=False).st_mtime_ns
    except OSError:  # just removed, which its result will say
        return 0
