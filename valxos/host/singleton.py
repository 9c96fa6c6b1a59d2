"""One daemon of a kind per office. The kernel frees the lock, so a crash leaves nothing stale."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from ..model.errors import Refusal
from .paths import Paths


@contextmanager
def sole(paths: Paths, name: str, patience: float = 0.2) -> Iterator[None]:
    """Hold the lock called `name`. The short patience outlasts a passing `is_held`."""
    lock = _lock(paths, name)
    try:
        lock.acquire(timeout=patience)
    except Timeout:
        raise Refusal("already-running", f"another {name} is already running for {paths.root}") from None
    try:
        yield
    finally:
        lock.release()


def is_held(paths: Paths, name: str) -> bool:
    try:
        with sole(paths, name, patience=0):
            return False
    except Refusal:
        return True


def _lock(paths: Paths, name: str) -> FileLock:
    return FileLock(f"{paths.folder('run')}/{name}.lock", mode=0o600, thread_local=False)
