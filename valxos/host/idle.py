"""Idle markers, which let the after-tool hook (`hooks/idle.sh`) exit without starting Python.

`run/idle/<session's pid>` says "nothing is due for this session". It names the Guichet that vouches
for that, and the session. Markers change only under the write lock: a Guichet sets its own, and a
write that could make something due removes them before it commits, so a crash can only cost time.
"""

import os

from ..model.peer import Chair
from . import files
from .paths import Paths


def mark(paths: Paths, chair: Chair) -> None:
    if path := _path(paths, chair):
        paths.folder("run", "idle")
        files.write_whole(path, _content(chair))


def is_marked(paths: Paths, chair: Chair) -> bool:
    path = _path(paths, chair)
    return path is not None and files.read_small(path) == _content(chair).encode()


def unmark(paths: Paths, chair: Chair) -> None:
    if path := _path(paths, chair):
        files.remove(path)


def unmark_all(paths: Paths) -> None:
    for name in files.names_in(paths.file("run", "idle")):
        files.remove(paths.file("run", "idle", name))


def _path(paths: Paths, chair: Chair) -> str | None:
    """A process that holds several chairs has no marker: its pid does not say which is meant."""
    return None if chair.session.slot else paths.file("run", "idle", str(chair.session.process.pid))


def _content(chair: Chair) -> str:
    return f"{os.getpid()} {chair.session.session_id}\n"
