"""The hub's half of the protocol: bytes and a secret in, a message out. It knows of no transport."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from ...host.settings import Settings
from ...model.errors import Refusal
from ...model.link import HUB, Request
from ...office import Office
from ...office.office import wall_clock
from ...office.pool import Pool
from ...store import link_requests
from ..access import admissions
from ..exchange import packets, packing, rosters, unpacking
from ..exchange.change_watcher import ChangeWatcher
from ..exchange.packets import PROTOCOL
from ..exchange.side import Side
from .messages import JOIN_BYTES, WAIT_SECONDS, Join, JoinAnswer, Poll

MOST_WAITS = 32  # each holds a thread; further offices are told to call again later
_EAGER_FOR = 2 * 60_000  # a person who has just asked is probably watching


class Hub:
    """For any number of threads."""

    def __init__(self, settings: Settings, clock: Callable[[], int] = wall_clock) -> None:
        self.settings, self._clock = settings, clock
        self._offices = Pool(settings, clock)
        self._waits: dict[str, ChangeWatcher] = {}  # one an office, so that none can take all the threads
        self._guard = threading.Lock()

    def join(self, secret: str, data: bytes) -> JoinAnswer:
        join = packets.decode(Join, data, JOIN_BYTES)
        with self._offices.lent() as office:
            return self._join_answer(admissions.ask(office, secret, join.office, join.renews))

    def cancel(self, secret: str, data: bytes) -> JoinAnswer:
        packets.decode(packets.Message, data, JOIN_BYTES)
        with self._offices.lent() as office:
            return self._join_answer(admissions.cancel(office, secret))

    def exchange(self, secret: str, read: Callable[[], bytes], has_left: Callable[[], bool] = lambda: False) -> Poll:
        with self._offices.lent() as office:
            access = admissions.admit(office, secret)  # a stranger's packet is not even read
            side = Side(own=HUB, neighbour=access.office)
            packet = packets.decode(Poll, read())
            with office.write(durable=bool(packet.letters or packet.receipts)) as write:
                _count(office, admissions.admit(office, secret), packet.number)
                verdicts = unpacking.unpack(write, side, packet)
            retry_after = 0
            if packet.wait and not verdicts:
                retry_after = self._wait(office, secret, side, packet, has_left)
            elif not (verdicts or packet.verdicts):
                rosters.reap(office)
            admissions.admit(office, secret)
            answer = packing.pack(office, side, packet.holds, verdicts, bulky=not packet.light)
            return Poll(**dict(answer), retry_after=retry_after)

    def close(self) -> None:
        with self._guard:
            for watcher in self._waits.values():
                watcher.interrupt()
            self._waits.clear()
        self._offices.close()

    def _wait(self, office: Office, secret: str, side: Side, packet: Poll, has_left: Callable[[], bool]) -> int:
        """Until there is news. Gives how long the office must leave before its next wait."""
        deadline = time.monotonic() + min(packet.wait, WAIT_SECONDS)
        with closing(ChangeWatcher(office)) as watcher, self._place(side.neighbour, watcher):
            while self._waits.get(side.neighbour) is watcher:
                admissions.admit(office, secret)
                if watcher.sees_news(side, packet.holds) or time.monotonic() >= deadline or has_left():
                    return 0
                watcher.sleep(deadline)
        return WAIT_SECONDS

    @contextmanager
    def _place(self, name: str, watcher: ChangeWatcher) -> Iterator[None]:
        """An office's new wait takes the place of its old one, whose connection is probably dead."""
        with self._guard:
            old = self._waits.get(name)
            if old or len(self._waits) < MOST_WAITS:
                self._waits[name] = watcher
            if old:
                old.interrupt()
        try:
            yield
        finally:
            with self._guard:
                if self._waits.get(name) is watcher:
                    del self._waits[name]

    def _join_answer(self, request: Request) -> JoinAnswer:
        now = self._clock()
        state = request.state(now)
        retry_after = 2 if now - request.asked_at < _EAGER_FOR else 10
        return JoinAnswer.model_validate({"protocol": PROTOCOL, "state": state, "retry_after": retry_after})


def _count(office: Office, access: Request, number: int) -> None:
    if number <= access.last_packet:
        raise Refusal(
            "replayed",
            "this packet, or a later one, was received before: number it anew",
            last_packet=access.last_packet,
        )
    link_requests.set_last_packet(office.db, access, number)
