"""The one lock that every write and checkpoint of the office goes behind.

SQLite before 3.51.3 can lose a commit when a write meets a checkpoint, so its own locks are not
enough. This is a bare flock, because filelock takes longer to import than a send may take in all.
"""

import fcntl
import os
import signal
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from ..model.errors import OfficeBusy
from . import files

PATIENCE_SECONDS = 15.0


class WriteLock:
    def __init__(self, path: str) -> None:
        self._path = path
        self._descriptor = self._open()
        self._mask: Iterable[int] = ()

    def acquire(self, patience: float = PATIENCE_SECONDS) -> None:
        # Ctrl-Z while we hold the lock would freeze the office for everyone.
        self._mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTSTP])
        try:
            self._take(patience)
            while not files.is_at(self._descriptor, self._path):  # `run/` was removed, and others lock a new file
                self._renew()
                self._take(patience)
        except BaseException:
            self.release()
            raise
        with suppress(OSError):  # a full disk costs only the holder's name; the write itself will report it
            os.pwrite(self._descriptor, b"%-15d\n" % os.getpid(), 0)

    def release(self) -> None:
        fcntl.flock(self._descriptor, fcntl.LOCK_UN)
        signal.pthread_sigmask(signal.SIG_SETMASK, self._mask)

    @contextmanager
    def held(self, patience: float = PATIENCE_SECONDS) -> Iterator[None]:
        self.acquire(patience)
        try:
            yield
        finally:
            self.release()

    def close(self) -> None:
        os.close(self._descriptor)

    def _open(self) -> int:
        with suppress(FileExistsError):
            os.mkdir(os.path.dirname(self._path), 0o700)
        return os.open(self._path, os.O_RDWR | os.O_CREAT, 0o600)

    def _renew(self) -> None:
        abandoned, self._descriptor = self._descriptor, self._open()
        os.close(abandoned)

    def _take(self, patience: float) -> None:
        try:
            fcntl.flock(self._descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self._queue(patience)

    def _queue(self, patience: float) -> None:
        """flock cannot wait with a deadline, so a thread waits, on a copy of our descriptor.

        If we give up, we go on with a new descriptor. The copy is then the last of the old one, and
        the thread's closing it frees the lock at once.
        """
        import threading

        copy, granted = os.dup(self._descriptor), threading.Event()

        def wait() -> None:
            try:
                fcntl.flock(copy, fcntl.LOCK_EX)
                granted.set()
            finally:
                os.close(copy)

        try:
            threading.Thread(target=wait, daemon=True).start()
            if not granted.wait(patience):
                holder = os.pread(self._descriptor, 16, 0).decode(errors="replace").strip() or "unknown"
                raise OfficeBusy(
                    f"the office has been locked for {patience:g} s by process {holder}: "
                    "if that process is stopped, resume it or end it, then try again"
                )
        except BaseException:
            self._renew()
            raise
