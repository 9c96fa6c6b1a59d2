"""Which process is which, and whether it still lives. Nothing here ever sends a signal.

psutil answers on every platform. It is slow to import, so each function that needs it imports it.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import Any

from ..model.peer import NO_PROCESS, Process

HAS_PROC = os.path.exists("/proc/self/ns/pid")
ALIVE, UNKNOWN = "alive", "unknown"
GONE, RECYCLED = "gone", "recycled"  # the two proofs of death
DEAD = (GONE, RECYCLED)
MOST_REMEMBERED = 1_000

# A server asks about the same few at every call, and psutil tells "still the same" far sooner than a start time.
_identified: dict[int, tuple[Process, Any]] = {}
_forebears: dict[int, tuple[list[str], int]] = {}  # an ancestor's command line, and its parent


def ask(pid: int, question: str) -> Any:
    """What that method of `psutil.Process` says, or None if it cannot be known."""
    import psutil

    try:
        return getattr(psutil.Process(pid), question)()
    except (psutil.Error, OSError, SystemError):  # on macOS, psutil lets the last two through
        return None


def identify(pid: int) -> Process | None:
    if known := _recognised(pid):
        return known
    _identified.pop(pid, None)
    handle = _handle(pid)  # first, so that it cannot be of a later process than the start time is
    started = None if _has_ended(pid) else _started(pid)
    if started is None:
        return None
    boot, namespace = here()
    process = Process(pid=pid, started=started, boot=boot, namespace=namespace)
    if len(_identified) >= MOST_REMEMBERED:
        _identified.clear()
    _identified[pid] = process, handle
    return process


def as_last_seen(process: Process) -> Process | None:
    """As `identify`, for one that the caller has just probed: it is not asked again."""
    known, _ = _identified.get(process.pid, (None, None))
    return process if known == process else identify(process.pid)


def liveness(process: Process) -> str:
    """Only proof counts as death: a refusal to answer, or another pid namespace, is "unknown"."""
    if process == NO_PROCESS:
        return UNKNOWN
    boot, namespace = here()
    if boot and process.boot and process.boot != boot:
        return GONE
    if process.namespace != namespace:
        return UNKNOWN
    if (running := identify(process.pid)) is None:
        return GONE if _has_ended(process.pid) else UNKNOWN
    return ALIVE if _same_start(running.started, process.started) else RECYCLED


def is_taken(pid: int) -> bool:
    """Whether any process has this pid. Far cheaper than `liveness`, and blind to a zombie or a successor."""
    try:
        os.getpgid(pid)
    except (OSError, OverflowError) as error:
        return isinstance(error, PermissionError)
    return True


def ancestors(limit: int = 32) -> Iterator[int]:
    """Our parent's pid, then its parent's, and so on."""
    pid = os.getppid()
    for _ in range(limit):
        if not pid:
            return
        yield pid
        pid = ask(pid, "ppid")


def forebears(limit: int = 32) -> Iterator[tuple[int, list[str]]]:
    """Each ancestor with its command line, asked for only once. A process can lose ancestors, but gains none.

    So one of these may have ended, and its pid be another's: check the one that matters against `ancestors`.
    """
    pid = os.getppid()
    for _ in range(limit):
        if not pid:
            return
        words, parent = _forebears.get(pid) or (command_line(pid), ask(pid, "ppid"))
        if parent is not None:
            _forebears[pid] = words, parent
        yield pid, words
        pid = parent


def command_line(pid: int) -> list[str]:
    """Empty if it cannot be known."""
    return ask(pid, "cmdline") or []


def start_time(pid: int) -> float | None:
    """In epoch seconds, to compare with what another program recorded. On Linux it moves with the clock."""
    created: float | None = ask(pid, "create_time")
    if HAS_PROC or created is None:
        return created
    # Once the clock has been set, psutil shifts all start times. Our own shows by how much.
    now, at_first = ask(os.getpid(), "create_time"), _first_start_time(os.getpid())
    return created - (now - at_first) if now and at_first else created


@cache
def _first_start_time(pid: int) -> Any:
    return ask(pid, "create_time")


def _handle(pid: int) -> Any:
    import psutil

    with suppress(psutil.Error, OSError, SystemError, ValueError):
        return psutil.Process(pid)


def _recognised(pid: int) -> Process | None:
    """The process that had this pid when it was last identified, if it surely still runs."""
    import psutil

    process, handle = _identified.get(pid, (None, None))
    if pid == os.getppid():  # had it ended, we would have been given another parent
        return process
    with suppress(psutil.Error, OSError, SystemError):
        if handle and handle.is_running() and handle.status() not in (psutil.STATUS_ZOMBIE, psutil.STATUS_DEAD):
            return process
    return None


def _has_ended(pid: int) -> bool:
    import psutil

    try:
        process = psutil.Process(pid)
        # A process whose first thread alone has ended also shows as a zombie.
        return process.status() in (psutil.STATUS_ZOMBIE, psutil.STATUS_DEAD) and process.num_threads() <= 1
    except psutil.ZombieProcess:
        return True
    except psutil.NoSuchProcess:
        return not is_taken(pid)  # /proc may be mounted so as to hide a process that still runs
    except (psutil.Error, OSError, SystemError):
        return False


def _started(pid: int) -> str | None:
    """As it is stored: on Linux ticks since boot, like Claude Code's `procStart`; elsewhere epoch seconds."""
    import psutil

    if not HAS_PROC:
        created = start_time(pid)
        return None if created is None else f"{created:.3f}"
    with suppress(OSError):
        for _ in range(3):
            boot, created = psutil.boot_time(), start_time(pid)
            if created is not None and psutil.boot_time() == boot:  # or else the clock was set meanwhile
                return str(round((created - boot) * os.sysconf("SC_CLK_TCK")))
    return None


def _same_start(now: str, recorded: str) -> bool:
    """Ticks are exact. Seconds may have been recorded with psutil's shift, which keeps their fraction."""
    if "." not in now or "." not in recorded:
        return now == recorded
    return abs(float(now) - float(recorded)) < 30 or now[-3:] == recorded[-3:]


@cache
def here() -> tuple[str, str]:
    """This boot and this pid namespace, where the system has such things."""
    try:
        with open("/proc/sys/kernel/random/boot_id", "rb", buffering=0) as file:
            return file.read().decode().strip(), os.readlink("/proc/self/ns/pid")
    except OSError:
        return "", ""
