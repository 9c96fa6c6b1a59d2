"""The bell: a hint to look at the store now. Every listener also looks by itself, so none is owed.

Each listener is a named pipe, `run/bells/ROLE~TOPIC~RANDOM+TAG+`. Unlike a socket, a pipe has no limit on
the length of its path and needs no slow import; and as it opens for writing only while somebody
reads it, it also tells who is listening.
"""

import errno
import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Self

from ..model.address import spelled_in_ascii
from ..model.peer import Caller, Chair
from . import files
from .paths import Paths

EVERYTHING = "all"
# Roles. A courier and a monitor ring; a printer and a waiter hand mail over; a watcher only looks.
COURIER, MONITOR, PRINTER, WAITER, WATCHER = "courier", "monitor", "printer", "waiter", "watcher"


def chair_topic(chair: Chair) -> str:
    return f"chair-{chair.key}"


def name_topic(name: str) -> str:
    return f"name-{spelled_in_ascii(name.lower())}"


def topic_of(caller: Caller) -> str:
    return chair_topic(caller.chair) if caller.chair else name_topic(caller.name)


class Listener:
    def __init__(self, paths: Paths, role: str, topic: str, tag: str = "") -> None:
        self.role, self.topic, self._named = role, topic, False
        folder, tail = paths.folder("run", "bells"), os.urandom(4).hex()
        self._path, draft = f"{folder}/{role}~{topic}~{tail}+{tag}+", f"{folder}/{tail}"
        try:
            os.mkfifo(draft, 0o600)
        except OSError:  # a file system without pipes: the regular look still finds all mail
            self._reader, self._writer = os.pipe()
            os.set_blocking(self._reader, False)
            os.set_blocking(self._writer, False)
            return
        self._reader = os.open(draft, os.O_RDONLY | os.O_NONBLOCK)
        self._writer = os.open(draft, os.O_WRONLY | os.O_NONBLOCK)  # or a ringer's close would read as a ring
        os.rename(draft, self._path)  # only now, lest a ringer sweep it away as deaf
        self._named = True

    def is_lost(self) -> bool:
        """Whether somebody has removed its pipe, so that it can no longer be rung."""
        return self._named and not os.path.exists(self._path)

    def fileno(self) -> int:
        return self._reader

    def wait(self, seconds: float) -> bool:
        """Sleep until the bell rings, or the time is up. True if it rang."""
        import selectors

        with selectors.DefaultSelector() as selector:
            selector.register(self._reader, selectors.EVENT_READ)
            selector.select(max(0.0, seconds))
        return self.drain()

    def drain(self) -> bool:
        try:
            return bool(os.read(self._reader, 65536))
        except BlockingIOError:
            return False

    def interrupt(self) -> None:
        """Ring this listener alone. Safe in a signal handler, or from another thread."""
        with suppress(OSError):  # full, or closed
            os.write(self._writer, b"!")

    def close(self) -> None:
        files.remove(self._path)
        writer, self._writer = self._writer, -1
        os.close(writer)
        os.close(self._reader)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Bells:
    """The listeners that there were when this was made."""

    def __init__(self, paths: Paths) -> None:
        self._folder = paths.file("run", "bells")
        self._names = files.names_in(self._folder)
        self._listing = "/".join(["", *self._names, ""])  # to search hundreds of names at the speed of `find`

    def ring(self, topics: Collection[str] | None = None) -> dict[str, str]:
        """Ring these topics, or all. Gives the pipe of one listener who heard, for each topic."""
        names = self._names if topics is None else [n for t in {*topics, EVERYTHING} for n in self._with(f"~{t}~")]
        heard = {}
        for name in names:
            role, _, rest = name.partition("~")
            if rest and self._touch(name, b"!") and role != WATCHER:
                heard[rest.rpartition("~")[0]] = f"{self._folder}/{name}"
        return heard

    def is_listening(self, role: str, topic: str) -> bool:
        return any(self._touch(name, b"") for name in self._with(f"{role}~{topic}~"))

    def has_reader(self, name: str) -> bool:
        """Whether a process with no session is waiting for this name's mail, or printing it."""
        return any(self.is_listening(role, name_topic(name)) for role in (WAITER, PRINTER))

    def has_tag(self, tag: str) -> bool:
        return any(self._touch(name, b"") for name in self._with(f"+{tag}+"))

    def _with(self, text: str) -> Iterator[str]:
        listing, end = self._listing, 0
        while "/" not in text and (at := listing.find(text, end)) > 0:
            end = listing.index("/", at)
            yield listing[listing.rindex("/", 0, at) + 1 : end]

    def _touch(self, name: str, data: bytes) -> bool:
        path = f"{self._folder}/{name}"
        try:
            descriptor = os.open(path, os.O_WRONLY | os.O_NONBLOCK)
        except OSError as error:
            if error.errno == errno.ENXIO and os.access(self._folder, os.W_OK):
                files.remove(path)  # its listener was killed
            return False
        try:
            if data:
                os.write(descriptor, data)
        except OSError:
            pass  # full, so it has been rung already
        finally:
            os.close(descriptor)
        return True
