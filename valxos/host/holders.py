"""Which other processes have a file open for writing."""

import os
from collections.abc import Iterable

from ..model.record import Record


class Holder(Record):
    pid: int
    name: str
    path: str


def writers(files: Iterable[str]) -> list[Holder]:
    """Among the processes that we may inspect. Only Linux tells a reader from a writer; elsewhere both count."""
    import psutil

    wanted = {os.path.realpath(path) for path in files}
    found = []
    for process in psutil.process_iter():
        try:
            held = [each.path for each in process.open_files() if getattr(each, "mode", "r+") != "r"]
            if process.pid != os.getpid() and (path := next(filter(wanted.__contains__, held), None)):
                found.append(Holder(pid=process.pid, name=_title(process.name(), process.cmdline()), path=path))
        except (psutil.Error, OSError):
            continue  # it has just ended, or is another user's
    return found


def _title(name: str, words: list[str]) -> str:
    """All of ours are "python". Only the command and its subcommand are given, as an argument may be a letter."""
    ours = [at for at, word in enumerate(words) if os.path.basename(word).startswith(("valxos", "cc2cc", "facteur"))]
    if not ours:
        return name
    command = os.path.basename(words[ours[0]])
    subcommand = words[ours[0] + 1 : ours[0] + 2] if command in ("valxos", "valxos-messenger") else []
    return " ".join([command, *subcommand])


def named(holders: list[Holder]) -> str:
    return ", ".join(f"{holder.name} (pid {holder.pid})" for holder in holders)
