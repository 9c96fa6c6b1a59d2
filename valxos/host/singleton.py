"""One daemon of a kind per office. The kernel frees the lock, so a crash leaves nothing stale.

The holder of `run/NAME.lock` may say in `run/NAME.json` what others need to find it or judge it.
"""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager

from ..model.errors import Refusal
from ..model.record import Json
from . import files
from .paths import Paths


@contextmanager
def sole(paths: Paths, name: str, patience: float = 0.2) -> Iterator[None]:
    """Hold the lock called `name`. The short patience outlasts a passing `is_held`."""
    from filelock import FileLock, Timeout

    paths.folder("run")
    lock = FileLock(lock_file(paths, name), mode=0o600, thread_local=False)
    try:
        lock.acquire(timeout=patience)
    except Timeout:
        raise Refusal("already-running", f"another {name} is already running for {paths.root}") from None
    try:
        files.remove(_note_file(paths, name))  # a killed holder's
        yield
    finally:
        files.remove(_note_file(paths, name))
        lock.release()


def is_held(paths: Paths, name: str) -> bool:
    return files.is_locked(lock_file(paths, name))


def leave_note(paths: Paths, name: str, **facts: object) -> None:
    files.write_whole(_note_file(paths, name), json.dumps({"pid": os.getpid(), **facts}))


def note(paths: Paths, name: str) -> Json | None:
    """None if nobody holds the lock; empty if its holder has said nothing yet."""
    return files.read_object(_note_file(paths, name)) if is_held(paths, name) else None


def lock_file(paths: Paths, name: str) -> str:
    return paths.file("run", f"{name}.lock")


def _note_file(paths: Paths, name: str) -> str:
    return paths.file("run", f"{name}.json")
