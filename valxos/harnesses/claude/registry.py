"""What Claude Code keeps on disk: `<house>/sessions/<pid>.json`, and its user's settings.

The registry is not a published format. A file may be half written, or outlive its session.
"""

import os
import time

from ...host import files, paths, processes
from ...host.settings import Settings
from ...model.peer import Process
from ...model.record import Json
from ..base import text_field

HOUSE_VARIABLE = "CLAUDE_CONFIG_DIR"
MANAGED_FOLDERS = ("/etc/claude-code", "/Library/Application Support/ClaudeCode")


def own_house(settings: Settings) -> str:
    folder = settings.env.get(HOUSE_VARIABLE, "").strip() or "~/.claude"
    return os.path.abspath(paths.expand(folder, settings.env))


def houses(settings: Settings) -> list[str]:
    """The config folders to scan. In `VALXOS_HOUSES`, `folder/*` stands for each folder in it."""
    if not (listed := settings.get("HOUSES")):
        return list(dict.fromkeys([os.path.join(paths.home(settings.env), ".claude"), own_house(settings)]))
    found: list[str] = []
    for entry in filter(None, map(str.strip, listed.split(":"))):
        entry = paths.expand(entry, settings.env)
        found += [entry[:-1] + name for name in _names_in(entry[:-1])] if entry.endswith("/*") else [entry]
    return list(dict.fromkeys(map(os.path.abspath, found)))


def is_scanned(house: str, settings: Settings) -> bool:
    scanned = houses(settings)
    return house in scanned or os.path.realpath(house) in map(os.path.realpath, scanned)


def pids(house: str) -> list[int]:
    stems = (name.removesuffix(".json") for name in _names_in(f"{house}/sessions"))
    return [int(stem) for stem in stems if stem.isdecimal() and len(stem) < 10]


def _names_in(folder: str) -> list[str]:
    """A house that cannot be read shows no session, and hides no other house's."""
    try:
        return os.listdir(folder)
    except OSError:
        return []


def entry(house: str, pid: int) -> Json | None:
    for _ in range(3):
        data = files.read_small(f"{house}/sessions/{pid}.json", 256 * 1024)
        if data is None:
            return None
        if record := files.json_object(data):
            return record if text_field(record, "sessionId", limit=200) else None
        time.sleep(0.01)  # the client rewrites the file in place
    return None


def written_at(house: str, pid: int) -> int | None:
    try:
        return os.stat(f"{house}/sessions/{pid}.json").st_mtime_ns
    except OSError:
        return None


def is_in_background(record: Json) -> bool:
    """Such a session is a supervisor's child, with the variables of whichever terminal started the supervisor."""
    return record.get("kind") == "bg"


def process_of(record: Json, pid: int, probed: Process | None = None) -> Process | None:
    """The process that wrote an entry; None if the entry is a crash's leftover. `probed` spares a second probe."""
    started = text_field(record, "procStart")
    boot, namespace = processes.here()
    _, found, theirs = (text_field(record, "pidDomain") or "").partition(":pid:")
    if found and started and namespace and f"pid:{theirs}" != namespace:
        return Process(pid=pid, started=started, boot=boot, namespace=f"pid:{theirs}")
    process = processes.as_last_seen(probed) if probed else processes.identify(pid)
    return process if process and (started is None or _started_then(process, started)) else None


def _started_then(process: Process, recorded: str) -> bool:
    if recorded.isdecimal():  # Linux: ticks since boot
        return recorded == process.started
    import calendar

    try:  # elsewhere: what `ps -o lstart=` prints, in UTC
        then = calendar.timegm(time.strptime(recorded.strip(), "%a %b %d %H:%M:%S %Y"))
    except ValueError:
        return True
    return abs((processes.start_time(process.pid) or then) - then) < 30


def peer_token(house: str, pid: int) -> str | None:
    for name in _names_in(f"{house}/sessions"):
        if name.startswith(f"{pid}.") and name.endswith(".key"):
            return text_field(files.read_object(f"{house}/sessions/{name}"), "peerToken")
    return None


def managed_files() -> list[str]:
    """An administrator's settings. The first one wins: a drop-in beats the main file, and a later name an earlier."""
    found = []
    for folder in MANAGED_FOLDERS:
        drop_ins = f"{folder}/managed-settings.d"
        names = sorted(files.names_in(drop_ins) if os.access(drop_ins, os.R_OK) else (), reverse=True)
        found += [f"{drop_ins}/{name}" for name in names if name.endswith(".json") and not name.startswith(".")]
        found.append(f"{folder}/managed-settings.json")
    return found


def setting(key: str, house: str, folder: str | None) -> object:
    """An ordinary setting of a session in this folder, by the client's own order of precedence."""
    sources = managed_files()
    if folder:
        sources += [f"{folder}/.claude/{name}" for name in ("settings.local.json", "settings.json")]
    sources.append(f"{house}/settings.json")
    return next((found[key] for found in map(files.read_object, sources) if key in found), None)
