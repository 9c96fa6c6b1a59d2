"""The reply sockets, on which sessions hand back answers and receipts.

All that arrives is outside input: its size and reading time are capped, and a bad frame is recorded
and stops nothing else.
"""

import os
import socket
import struct
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress

from ..harnesses.claude import frames, incoming
from ..host import failures, files
from ..model.errors import BadInput, OfficeBusy
from ..model.peer import Session
from ..model.push import Answer, ClientReport
from ..office import Office
from ..office.routes import unhooked
from ..office.wake import native_replies
from ..office.wake.native_replies import Writer
from .journal import Journal

CONNECTION_BYTES = 8 * 1024 * 1024
CONNECTION_SECONDS = 5
MOST_CONNECTIONS = 32
MOST_FRAMES = 100
STORE_TRIES = 8

PassOn = Callable[[Office, Writer, Answer], bool]


class ReplySockets:
    def __init__(self, office: Office, journal: Journal) -> None:
        self._office, self._journal = office, journal
        self._listeners: dict[str, socket.socket] = {}
        self._lock, self._seats = threading.Lock(), threading.Semaphore(MOST_CONNECTIONS)
        self._readers: set[threading.Thread] = set()
        self._opened: set[tuple[str, int]] = set()
        self.pass_on: PassOn | None = None  # offered each answer first; says whether it had a use for it

    def open_for(self, session: Session) -> bool:
        """Listen in this session's folder of sockets. False if we cannot, or another Facteur does."""
        own = unhooked.CLIENT.socket_of(session)
        if not (own and os.path.exists(own)):
            return False
        self._listen(path := frames.reply_socket(own, self._office.paths.root))
        return path in self._listeners

    def open_for_all(self) -> None:
        """Each session is looked up once, or an idle round would read the whole registry."""
        listed = unhooked.CLIENT.listed(self._office.settings)
        if not all(map(os.path.exists, list(self._listeners))):
            self._opened.clear()
        self._opened &= listed
        for house, pid in listed - self._opened:
            session = unhooked.CLIENT.registered(house, pid)
            if session is None or self.open_for(session):
                self._opened.add((house, pid))

    def close(self) -> None:
        with self._lock:
            for path, listener in self._listeners.items():
                files.remove(path)
                _close(listener)
            self._listeners.clear()
        deadline = time.monotonic() + 0.3
        for reader in list(self._readers):
            reader.join(max(0.0, deadline - time.monotonic()))

    def _listen(self, path: str) -> None:
        with self._lock:
            if (path in self._listeners and os.path.exists(path)) or _is_served(path):
                return
            if lost := self._listeners.pop(path, None):
                _close(lost)
            listener = socket.socket(socket.AF_UNIX)
            try:
                files.remove(path)
                listener.bind(path)
                os.chmod(path, 0o600)
                listener.listen(64)
            except OSError as error:
                listener.close()
                self._journal.once("failure", error=f"cannot listen for answers at {path}: {error}")
                return
            self._listeners[path] = listener
        threading.Thread(target=self._accept, args=(listener,), daemon=True).start()

    def _accept(self, listener: socket.socket) -> None:
        while self._seats.acquire():
            try:
                connection, _ = listener.accept()
            except OSError:
                self._seats.release()
                if listener not in list(self._listeners.values()):
                    return
                time.sleep(0.1)  # out of descriptors, say; the writer waits in the backlog
                continue
            reader = threading.Thread(target=self._serve, args=(connection,), daemon=True)
            reader.start()
            self._readers = {each for each in self._readers if each.is_alive()} | {reader}

    def _serve(self, connection: socket.socket) -> None:
        try:
            with connection, self._office.reopened() as office:
                self._read(office, connection)
        except Exception as error:
            self._journal.write("failure", error=failures.describe(error))
        finally:
            self._seats.release()

    def _read(self, office: Office, connection: socket.socket) -> None:
        who, complaint = native_replies.writer(office.roster(), _peer_pid(connection)), None
        try:
            for line in _lines(connection):
                try:
                    self._take(office, who, incoming.parse(line))
                except BadInput as bad:
                    complaint = bad
        except BadInput as bad:
            complaint = bad
        if complaint:
            self._journal.write("bad-frame", pid=who.pid, error=str(complaint))
            with office.write() as write:
                write.record("bad-frame", who.id, error=str(complaint))

    def _take(self, office: Office, who: Writer, frame: Answer | ClientReport | None) -> None:
        if isinstance(frame, ClientReport):
            with office.write() as write:
                native_replies.record_report(write, who, frame)
            self._journal.write("receipt", session=who.id, status=frame.status)
        elif frame:
            passed_on = self.pass_on is not None and self.pass_on(office, who, frame)
            for tries_left in reversed(range(STORE_TRIES)):  # its writer will never send it again
                try:
                    with office.write(durable=True) as write:
                        stored = native_replies.store(write, who, frame, passed_on=passed_on)
                except OfficeBusy:
                    if not tries_left:
                        raise
                else:
                    self._journal.write("answer", session=who.id, letters=[letter.id for letter in stored])
                    return


def _lines(connection: socket.socket) -> Iterator[bytes]:
    time_left, data, size, number = float(CONNECTION_SECONDS), b"", 0, 0
    while True:
        started = time.monotonic()  # only the writer's time counts, not ours between its lines
        connection.settimeout(max(0.001, time_left))
        try:
            chunk = connection.recv(1 << 20)
        except OSError:
            chunk = b""
        time_left -= time.monotonic() - started
        if (size := size + len(chunk)) > CONNECTION_BYTES:
            raise BadInput("a connection sent more than 8 MiB")
        *lines, data = (data + (chunk or b"\n")).split(b"\n")
        for line in filter(bytes.strip, lines):
            if (number := number + 1) > MOST_FRAMES:
                raise BadInput(f"a connection sent more than {MOST_FRAMES} frames")
            yield line
        if not chunk:
            return
        if time_left <= 0:
            raise BadInput(f"a connection took more than {CONNECTION_SECONDS} s")


def _peer_pid(connection: socket.socket) -> int:
    if sys.platform == "linux":
        return int(struct.unpack("3i", connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))[0])
    try:
        return connection.getsockopt(0, 2)  # macOS: SOL_LOCAL, LOCAL_PEERPID
    except OSError:
        return 0  # it has gone already; the answer is kept, for the operator


def _close(listener: socket.socket) -> None:
    with listener, suppress(OSError):
        listener.shutdown(socket.SHUT_RDWR)  # closing alone would leave its thread asleep in accept()


def _is_served(path: str) -> bool:
    with socket.socket(socket.AF_UNIX) as probe:
        probe.settimeout(1)
        return probe.connect_ex(path) == 0
