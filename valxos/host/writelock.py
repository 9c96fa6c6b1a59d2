"""The one lock that every write and checkpoint of the office goes behind.

SQLite before 3.51.3 can lose a commit when a write meets a checkpoint, so its own locks are not
enough. This is a bare flock, because filelock takes longer to import than a send may take in all.
"""

from __future__ import annotations

import fcntl
import os
import signal
import time
from collections.abc import Iterable

from ..model.errors import OfficeBusy

PATIENCE_SECONDS = 15.0


class WriteLock:
    def __init__(self, path: str) -> None:
        self._descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
        self._mask: Iterable[int] = ()

    def acquire(self, patience: float = PATIENCE_SECONDS) -> None:
        started = time.monotonic()
        while not self._try():
            if (waited := time.monotonic() - started) >= patience:
                holder = os.pread(self._descriptor, 16, 0).decode(errors="replace").strip() or "unknown"
                raise OfficeBusy(
                    f"the office has been locked for {patience:g} s by process {holder}: "
                    "if that process is stopped, resume it or end it, then try again"
                )
            time.sleep(_pause(waited))  # flock cannot wait with a deadline
        try:
            os.pwrite(self._descriptor, b"%-15d\n" % os.getpid(), 0)
        except OSError:
            pass  # a full disk costs only the holder's name; the write itself will report it

    def release(self) -> None:
        fcntl.flock(self._descriptor, fcntl.LOCK_UN)
        signal.pthread_sigmask(signal.SIG_SETMASK, self._mask)

    def close(self) -> None:
        os.close(self._descriptor)

    def _try(self) -> bool:
        # Ctrl-Z while we hold the lock would freeze the office for everyone.
        self._mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTSTP])
        try:
            fcntl.flock(self._descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            signal.pthread_sigmask(signal.SIG_SETMASK, self._mask)
            return False
        return True


def _pause(waited: float) -> float:
    """Whoever has waited long tries most often, or busy writers could starve it by coming straight back."""
    return min(0.002, 0.0002 + waited / 2) if waited < 0.25 else 0.0003


def never_suspend() -> None:
    """For a process with threads, where masking the signal in the writer alone would not do."""
    signal.signal(signal.SIGTSTP, signal.SIG_IGN)
