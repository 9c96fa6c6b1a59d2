"""What the system tells about the user's other processes. Each answer is empty if it cannot be known."""

from __future__ import annotations

import os
import time

from .processes import HAS_PROC

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def own_pids() -> list[int]:
    """The processes of this user."""
    if not HAS_PROC:
        import psutil

        return [p.pid for p in psutil.process_iter(["uids"]) if p.info["uids"] and p.info["uids"].real == os.getuid()]
    return [int(name) for name in os.listdir("/proc") if name.isdecimal() and _owner(name) == os.getuid()]


def program(pid: int) -> str:
    return _link(pid, "exe") if HAS_PROC else _ask(pid, "exe") or ""


def folder(pid: int) -> str:
    return _link(pid, "cwd") if HAS_PROC else _ask(pid, "cwd") or ""


def terminal(pid: int) -> str:
    """The device that its user types on."""
    device = _link(pid, "fd/0") if HAS_PROC else _ask(pid, "terminal") or ""
    return device if device.startswith(("/dev/pts/", "/dev/tty")) else ""


def seconds_since_typing(pid: int) -> float | None:
    """As `w` reckons it. Linux moves the time in steps of 8 seconds."""
    try:
        return time.time() - os.stat(terminal(pid)).st_atime
    except OSError:
        return None


def variables(pid: int, names: tuple[str, ...]) -> dict[str, str]:
    """These alone of the variables that it was started with: the others may be secrets."""
    if not HAS_PROC:
        return {name: value for name, value in (_ask(pid, "environ") or {}).items() if name in names}
    try:
        with open(f"/proc/{pid}/environ", "rb") as file:
            entries = [entry.partition("=") for entry in os.fsdecode(file.read()).split("\0")]
    except OSError:
        return {}
    return {name: value for name, _, value in entries if name in names}


def _owner(pid: str) -> int | None:
    try:
        return os.stat(f"/proc/{pid}").st_uid
    except OSError:
        return None


def _link(pid: int, name: str) -> str:
    try:
        return os.readlink(f"/proc/{pid}/{name}")
    except OSError:
        return ""


def _ask(pid: int, question: str) -> Any:
    import psutil

    try:
        return getattr(psutil.Process(pid), question)()
    except psutil.Error:
        return None
