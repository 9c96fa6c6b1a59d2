"""Idle markers, which let the after-tool hook (`hooks/idle.sh`) exit without starting Python.

`run/idle/<session's pid>` says "nothing is due for this session". It names the Guichet that vouches
for that, and the session. Markers change only under the write lock: a Guichet sets its own, and a
write that could make something due removes them before it commits, so a crash can only cost time.
Where a process holds several sessions, each has `<pid>-<its id>`, which `hooks/idle-shared.sh` reads.
"""

import os

from ..model.peer import Chair
from . import files
from .paths import Paths


def mark(paths: Paths, chair: Chair) -> None:
    paths.folder("run", "idle")
    files.write_whole(_path(paths, chair), _content(chair))


def is_marked(paths: Paths, chair: Chair) -> bool:
    return files.read_small(_path(paths, chair)) == _content(chair).encode()


def unmark(paths: Paths, chair: Chair) -> None:
    files.remove(_path(paths, chair))


def unmark_all(paths: Paths) -> None:
    for name in files.names_in(paths.file("run", "idle")):
        files.remove(paths.file("run", "idle", name))


def _path(paths: Paths, chair: Chair) -> str:
    pid, slot = chair.session.process.pid, chair.session.slot
    return paths.file("run", "idle", f"{pid}-{slot}" if slot else str(pid))


def _content(chair: Chair) -> str:
    return f"{os.getpid()} {chair.session.session_id}\n"
