"""Which process is which, and whether it still lives. Nothing here ever sends a signal.

psutil answers wherever there is no Linux /proc. On Linux we read the raw start ticks ourselves:
psutil's `create_time()` moves with the clock, and its import would double the cost of a hook.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import cache

from ..model.peer import Process

HAS_PROC = os.path.exists("/proc/self/ns/pid")
ALIVE, UNKNOWN = "alive", "unknown"
GONE, RECYCLED = "gone", "recycled"  # the two proofs of death
DEAD = (GONE, RECYCLED)


def identify(pid: int) -> Process | None:
    try:
        started, _ = _inspect(pid)
    except OSError:
        return None
    boot, namespace = here()
    return Process(pid=pid, started=started, boot=boot, namespace=namespace)


def liveness(process: Process | None) -> str:
    """Only proof counts as death: a refusal to answer, or another pid namespace, is "unknown"."""
    if process is None:
        return UNKNOWN
    boot, namespace = here()
    if boot and process.boot and process.boot != boot:
        return GONE
    if process.namespace != namespace:
        return UNKNOWN
    try:
        started, _ = _inspect(process.pid)
    except ProcessLookupError:
        return GONE
    except OSError:
        return UNKNOWN
    return ALIVE if _same_start(started, process.started) else RECYCLED


def ancestors(limit: int = 32) -> Iterator[int]:
    """Our parent's pid, then its parent's, and so on."""
    pid = os.getppid()
    for _ in range(limit):
        if pid < 1:
            return
        yield pid
        try:
            _, pid = _inspect(pid)
        except OSError:
            return


def command_line(pid: int) -> list[str]:
    """Empty if it cannot be known."""
    if HAS_PROC:
        try:
            with open(f"/proc/{pid}/cmdline", "rb", buffering=0) as file:
                return os.fsdecode(file.read()).split("\0")[:-1]
        except OSError:
            return []
    import psutil

    try:
        return psutil.Process(pid).cmdline()
    except psutil.Error:
        return []


def start_time(pid: int) -> float | None:
    """In epoch seconds, to compare with what another program recorded. It moves with the clock."""
    import psutil

    try:
        return psutil.Process(pid).create_time()
    except psutil.Error:
        return None


def _inspect(pid: int) -> tuple[str, int]:
    """Start time and parent. Raises ProcessLookupError only if the process has surely ended."""
    return _from_proc(pid) if HAS_PROC else _from_psutil(pid)


def _from_proc(pid: int) -> tuple[str, int]:
    try:
        with open(f"/proc/{pid}/stat", "rb", buffering=0) as file:
            fields = file.read(2048).rpartition(b") ")[2].split()
    except FileNotFoundError:
        os.getpgid(pid)  # raises if it is gone; if not, /proc is only hiding it
        raise PermissionError(pid) from None
    if fields[0] in (b"Z", b"X") and fields[17] in (b"0", b"1"):  # a zombie with no thread left
        raise ProcessLookupError(pid)
    return fields[19].decode(), int(fields[1])


def _from_psutil(pid: int) -> tuple[str, int]:
    import psutil

    try:
        process = psutil.Process(pid)
        if process.status() == psutil.STATUS_ZOMBIE:
            raise ProcessLookupError(pid)
        return f"{process.create_time():.3f}", process.ppid()
    except psutil.NoSuchProcess:
        raise ProcessLookupError(pid) from None
    except psutil.Error:
        raise PermissionError(pid) from None


def _same_start(now: str, recorded: str) -> bool:
    """Ticks are exact. psutil's seconds shift when the clock is set, but keep their fraction."""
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
