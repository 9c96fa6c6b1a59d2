"""The reply sockets, on which sessions hand back answers and receipts.

All that arrives is outside input: its size and reading time are capped, and a bad frame is recorded
and stops nothing else.
"""

import os
import socket
import socketserver
import struct
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from typing import Any

from ..harnesses import DIRECT
from ..host import failures, files
from ..host.writelock import WriteLock
from ..model.errors import BadInput, OfficeBusy
from ..model.peer import Session
from ..model.push import Answer, ClientReport
from ..office import Office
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
        self._listeners: dict[str, _Listener] = {}
        self._lock = threading.Lock()
        self._opened: set[tuple[str, int]] = set()
        self.pass_on: PassOn | None = None  # offered each answer first; says whether it had a use for it

    def open_for(self, session: Session) -> bool:
        """Listen in this session's folder of sockets. False if we cannot, or another Facteur does."""
        own = DIRECT.socket_of(session)
        if not (own and os.path.exists(own)):
            return False
        self._listen(path := DIRECT.reply_socket(own, self._office.paths.root))
        return path in self._listeners

    def open_for_all(self) -> None:
        """Each session is looked up once, or an idle round would read the whole registry."""
        listed = DIRECT.listed(self._office.settings)
        if not all(map(os.path.exists, list(self._listeners))):
            self._opened.clear()
        self._opened &= listed
        for house, pid in listed - self._opened:
            session = DIRECT.registered(house, pid)
            if session is None or self.open_for(session):
                self._opened.add((house, pid))

    def close(self) -> None:
        with self._lock:
            for path, listener in self._listeners.items():
                files.remove(path)
                listener.close()
            self._listeners.clear()

    def _listen(self, path: str) -> None:
        with self._lock:
            if (path in self._listeners and os.path.exists(path)) or _is_served(path):
                return
            if lost := self._listeners.pop(path, None):
                lost.close()
            try:
                self._take_over(path)
            except (OSError, OfficeBusy) as error:
                self._journal.once("failure", error=f"cannot listen for answers at {path}: {error}")

    def _take_over(self, path: str) -> None:
        """One Facteur at a time: a rival's socket that is bound, but not yet listening, looks like a dead one's."""
        with closing(WriteLock(self._office.paths.file("run", "reply-socket.lock"))) as lock, lock.held():
            if not _is_served(path):
                files.remove(path)
                self._listeners[path] = _Listener(path, self._serve)

    def _serve(self, connection: socket.socket, pid: int) -> None:
        try:
            with self._office.reopened() as office:
                self._read(office, connection, pid)
        except Exception as error:
            self._journal.write("failure", error=failures.describe(error))

    def _read(self, office: Office, connection: socket.socket, pid: int) -> None:
        who, complaint = native_replies.writer(office.roster(), pid), None
        try:
            for line in _lines(connection):
                try:
                    frame = DIRECT.read_frame(line)
                    if frame and not pid:
                        who = native_replies.by_its_own_word(office.roster(), frame)
                    self._take(office, who, frame)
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


class _Listener(socketserver.ThreadingUnixStreamServer):
    """Calls `serve` for each connection, on a thread of its own, with the writer's pid."""

    daemon_threads, request_queue_size = True, 64

    def __init__(self, path: str, serve: Callable[[socket.socket, int], None]) -> None:
        self._path, self._serve, self._seats = path, serve, threading.Semaphore(MOST_CONNECTIONS)
        super().__init__(path, socketserver.BaseRequestHandler)
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def server_activate(self) -> None:
        os.chmod(self._path, 0o600)
        super().server_activate()

    def get_request(self) -> tuple[socket.socket, int]:
        """After an OSError the server asks again, and the writer waits in the backlog."""
        if not self._seats.acquire(timeout=0.1):
            raise TimeoutError
        try:
            connection, _ = self.socket.accept()
        except OSError:
            self._seats.release()
            time.sleep(0.1)  # out of descriptors, say
            raise
        return connection, _peer_pid(connection)  # at once: macOS cannot tell after the writer has closed

    def finish_request(self, request: Any, client_address: Any) -> None:
        self._serve(request, client_address)

    def close_request(self, request: Any) -> None:
        super().close_request(request)
        self._seats.release()

    def close(self) -> None:
        """Answers that are being read get a moment to be stored."""
        with suppress(OSError):
            self.socket.shutdown(socket.SHUT_RDWR)  # on Linux this wakes the server before its next poll
        self.shutdown()
        self.server_close()
        deadline = time.monotonic() + 0.3
        for _ in range(MOST_CONNECTIONS):
            self._seats.acquire(timeout=max(0.0, deadline - time.monotonic()))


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
        return 0  # it has gone already


def _is_served(path: str) -> bool:
    with socket.socket(socket.AF_UNIX) as probe:
        probe.settimeout(1)
        return probe.connect_ex(path) == 0
