"""One daemon of a kind per office. The kernel frees the lock, so a crash leaves nothing stale.

The holder of `run/NAME.lock` may say in `run/NAME.json` what others need to find it or judge it.
"""

import json
import os
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ..model.errors import Refusal
from ..model.record import Json
from . import failures, files
from .paths import Paths

WATCH_SECONDS = 2.0
_notes: dict[str, str] = {}  # what this process last said in each note


class _Hold:
    def __init__(self, paths: Paths, name: str, patience: float) -> None:
        from filelock import FileLock, Timeout

        paths.folder("run")
        self._path, self._note = lock_file(paths, name), _note_file(paths, name)
        self._lock = FileLock(self._path, mode=0o600, thread_local=False)
        try:
            self._lock.acquire(timeout=patience)
        except Timeout:
            raise Refusal("already-running", f"another {name} is already running for {paths.root}") from None
        self._witness = os.open(self._path, os.O_RDONLY)
        files.remove(self._note)  # a killed holder's

    def is_lost(self) -> bool:
        """Whether its file has been removed, so that it keeps nobody out."""
        return not files.is_at(self._witness, self._path)

    def release(self) -> None:
        if not self.is_lost():
            files.remove(self._note)
        os.close(self._witness)
        self._lock.release()


@contextmanager
def sole(paths: Paths, name: str, patience: float = 0.2) -> Iterator[None]:
    """Hold the lock called `name`. The short patience outlasts a passing `is_held`."""
    hold = _Hold(paths, name, patience)
    try:
        yield
    finally:
        hold.release()


def _end_process() -> None:
    os.kill(os.getpid(), signal.SIGTERM)


@contextmanager
def kept(
    paths: Paths,
    name: str,
    on_rival: Callable[[], object] = _end_process,
    on_retaken: Callable[[], object] = lambda: None,
) -> Iterator[None]:
    """As `sole`, for a daemon. If `run/` is removed it takes the lock again, or gives way to one that was quicker."""
    import threading

    holds, ended = [_Hold(paths, name, 0.2)], threading.Event()

    def retake() -> None:
        holds.append(_Hold(paths, name, 0.2))
        holds.pop(0).release()
        if said := _notes.get(_note_file(paths, name)):
            files.write_whole(_note_file(paths, name), said)
        on_retaken()

    def watch() -> None:
        while not ended.wait(WATCH_SECONDS):
            try:
                if holds[0].is_lost() and os.path.exists(paths.database):
                    retake()
            except Refusal as rival:
                failures.record(paths, name, rival)
                on_rival()
            except OSError:
                continue  # the folder is still being removed

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        ended.set()
        watcher.join()
        holds[0].release()


def is_held(paths: Paths, name: str) -> bool:
    return files.is_locked(lock_file(paths, name))


def leave_note(paths: Paths, name: str, **facts: object) -> None:
    path = _note_file(paths, name)
    _notes[path] = json.dumps({"pid": os.getpid(), **facts})
    files.write_whole(path, _notes[path])


def note(paths: Paths, name: str) -> Json | None:
    """None if nobody holds the lock; empty if its holder has said nothing yet."""
    return files.read_object(_note_file(paths, name)) if is_held(paths, name) else None


def lock_file(paths: Paths, name: str) -> str:
    return paths.file("run", f"{name}.lock")


def _note_file(paths: Paths, name: str) -> str:
    return paths.file("run", f"{name}.json")
