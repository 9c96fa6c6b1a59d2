"""What the system tells about the user's other processes. Each answer is empty if it cannot be known."""

import os
import time

from . import processes
from .processes import ask


def own_pids() -> list[int]:
    """The processes of this user."""
    import psutil

    owners = {pid: ask(pid, "uids") for pid in psutil.pids()}
    return [pid for pid, owner in owners.items() if owner and owner.real == os.getuid()]


def program(pid: int) -> str:
    return ask(pid, "exe") or ""


def folder(pid: int) -> str:
    return ask(pid, "cwd") or ""


def open_files(pid: int) -> list[str]:
    return [each.path for each in ask(pid, "open_files") or ()]


def terminal(pid: int) -> str:
    """The device that its user types on. `echo hi | program` has none."""
    try:
        device = _stdin(pid)
    except OSError:
        device = ask(pid, "terminal") or ""
    return device if device.startswith(("/dev/pts/", "/dev/tty")) else ""


def seconds_since_typing(pid: int) -> float | None:
    """As `w` reckons it. Linux moves the time in steps of 8 seconds."""
    try:
        return time.time() - os.stat(terminal(pid)).st_atime
    except OSError:
        return None


def variables(pid: int, names: tuple[str, ...]) -> dict[str, str]:
    """These alone of the variables that it was started with: the others may be secrets."""
    return {name: value for name, value in (ask(pid, "environ") or {}).items() if name in names}


def _stdin(pid: int) -> str:
    """psutil knows only the controlling terminal, which a process keeps when its input is a pipe."""
    if processes.HAS_PROC:
        return os.readlink(f"/proc/{pid}/fd/0")
    import subprocess

    command = ["lsof", "-a", "-p", str(pid), "-d", "0", "-Fn"]  # the last line is "n" and the name
    try:
        done = subprocess.run(command, env={"PATH": "/usr/sbin:/usr/bin"}, capture_output=True, check=True, timeout=1)
    except subprocess.SubprocessError as error:
        raise OSError(f"lsof gave no answer: {error}") from None
    return os.fsdecode(done.stdout.rpartition(b"\nn")[2].strip())
