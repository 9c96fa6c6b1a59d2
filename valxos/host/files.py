"""Reading text as people really save it, and writing private files whole."""

import fcntl
import json
import os
import select
import stat
from contextlib import suppress

from ..model.errors import BadInput
from ..model.record import Json


def decode(data: bytes, source: str, errors: str = "strict") -> str:
    """UTF-8, UTF-16 or UTF-32, with or without a byte-order mark. Any other encoding would be a guess."""
    try:
        return data.decode(json.detect_encoding(data), errors)
    except UnicodeDecodeError as error:
        name = error.encoding.upper()
        raise BadInput(f"{source} is not {name} text (see byte {error.start}): save it as UTF-8") from None


def read_small(path: str, limit: int = 1024 * 1024) -> bytes | None:
    """The content of a regular file; None if there is none, or it cannot be read, or it is too big."""
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)  # a FIFO must not hang us
    except (OSError, ValueError):
        return None
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode) or status.st_size > limit:
            return None
        return os.read(descriptor, (status.st_size or 4096) + 4096)  # files in /proc claim to be empty
    except OSError:
        return None
    finally:
        os.close(descriptor)


def read_object(path: str) -> Json:
    return json_object(read_small(path))


def json_object(data: bytes | None) -> Json:
    """Empty if there is no data, or if it holds anything but a JSON object."""
    try:
        found = json.loads(data or b"{}")
    except (ValueError, RecursionError):
        return {}
    return found if isinstance(found, dict) else {}


def last_line(path: str, limit: int = 16 * 1024) -> bytes:
    return tail(path, limit).rstrip().rpartition(b"\n")[2]


def tail(path: str, limit: int) -> bytes:
    """Of a longer one, only the end."""
    with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - limit))
        return file.read(limit)


def write_whole(path: str, text: str, mode: int = 0o600, *, durable: bool = False) -> None:
    """Replace a file in one step, through a symlink if it is one."""
    path = os.path.realpath(path)
    draft = f"{path}.{os.urandom(4).hex()}.tmp"
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            file.write(text.encode(errors="surrogateescape"))
            if durable:
                file.flush()
                os.fsync(file.fileno())
        os.replace(draft, path)
    except OSError:
        remove(draft)
        raise
    if durable:
        sync(os.path.dirname(path))


def write_all(descriptor: int, data: bytes) -> None:
    """Unbuffered, and UTF-8 whatever the locale."""
    rest = memoryview(data)
    while rest:
        try:
            rest = rest[os.write(descriptor, rest) :]
        except BlockingIOError:  # our parent left the pipe non-blocking
            select.select([], [descriptor], [])


def append_to_log(path: str, data: bytes, limit: int) -> None:
    """Past its limit the log becomes `path.1`, in place of the last. A log that fails must stop nothing."""
    with suppress(OSError), open(os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600), "ab") as log:
        log.write(data)
        if log.tell() > limit:
            os.replace(path, f"{path}.1")


def is_locked(path: str) -> bool:
    """Whether somebody holds its flock. Asking writes nothing, and two who ask do not see each other."""
    try:
        with open(path, "rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def is_at(descriptor: int, path: str) -> bool:
    """Whether an open file still has this name: it has not been removed, moved or replaced."""
    try:
        return os.path.samestat(os.fstat(descriptor), os.stat(path))
    except OSError:
        return False


def sync(path: str) -> None:
    """A file, or a folder's list of names."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def remove(path: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(path)


def names_in(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except (FileNotFoundError, NotADirectoryError):
        return []
