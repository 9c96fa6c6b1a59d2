"""Syncing the office's write-ahead log, which is what makes a commit survive power loss.

After a failed sync the system may drop the unwritten pages and call the next sync a success. Each frame of the log
depends on those before it, so every later commit would be lost with them. The log is therefore marked as unsafe, for
all processes, until it has been emptied into the database.
"""

import errno
import fcntl
import os
from contextlib import suppress

from ..host import files
from ..host.paths import Paths

_UNSUPPORTED = (errno.ENOTSUP, errno.EOPNOTSUPP, errno.EINVAL, errno.ENOTTY)


class Log:
    """Opened before we write, it is told of any error in writing. SQLite keeps no lock on this file."""

    def __init__(self, paths: Paths) -> None:
        self._path, self._mark = f"{os.path.realpath(paths.database)}-wal", paths.unsynced
        self._descriptor = os.open(self._path, os.O_RDONLY)
        self._has_failed = False  # the disk may refuse the mark too

    def is_in_place(self) -> bool:
        return files.is_at(self._descriptor, self._path)

    def is_unsafe(self) -> bool:
        return self._has_failed or os.path.exists(self._mark)

    def sync(self) -> None:
        try:
            _flush(self._descriptor)
        except OSError:
            self._has_failed = True
            with suppress(OSError):
                os.close(os.open(self._mark, os.O_WRONLY | os.O_CREAT, 0o600))
            raise

    def declare_safe(self) -> None:
        """Under the write lock, once the log has been emptied."""
        self.sync()
        files.remove(self._mark)
        self._has_failed = False

    def close(self) -> None:
        os.close(self._descriptor)


def _flush(descriptor: int) -> None:
    if not hasattr(fcntl, "F_FULLFSYNC"):
        os.fdatasync(descriptor)
        return
    try:
        fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)  # on macOS, fsync stops at the drive's cache
    except OSError as error:
        if error.errno not in _UNSUPPORTED:
            raise
        os.fsync(descriptor)
