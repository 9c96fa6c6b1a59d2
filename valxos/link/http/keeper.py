"""Keeping a far office's link running, in a thread of the Facteur or of a Guichet. One does at a time.

It never files a request of its own accord: it follows the one that a person saved.
"""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, closing

from ...host import bell, failures, singleton
from ...model.errors import Problem, Refusal
from ...model.link import CARRIER
from ...office import Office
from ..access import membership
from ..access.membership import Pass
from ..exchange import packing
from ..exchange.change_watcher import ChangeWatcher
from ..exchange.packets import Packet
from . import joining
from .line import Line, number_in
from .messages import WAIT_SECONDS, Poll
from .syncing import Exchange

LOCK = "link-keeper"
LONGEST_PAUSE = 20.0
LONGEST_BULKY_PAUSE = 900.0  # each try takes the line from the rest


class Keeper:
    """It owns its office, and closes it."""

    longest_pause = LONGEST_PAUSE

    def __init__(self, office: Office) -> None:
        self._office, self._stopped = office, False
        self._watcher: ChangeWatcher | None = None
        self._access: Pass | None = None
        self._exchange: Exchange | None = None
        self._calls: list[_Call] = []  # the wait, and the bulky letter on its way
        self._asking, self._calling, self._hauling = _Pace(), _Pace(), _Pace(LONGEST_BULKY_PAUSE)

    def run(self, suits: Callable[[membership.Membership], bool] = lambda _: True) -> None:
        """Until it is stopped, or the link is, or the link is one that it does not suit."""
        paths = self._office.paths
        try:
            with ExitStack() as stack:
                stack.callback(self._office.close)
                stack.enter_context(singleton.sole(paths, LOCK, patience=0))
                self._watcher = watcher = stack.enter_context(closing(ChangeWatcher(self._office)))
                flag = stack.enter_context(bell.Listener(paths, *CARRIER))
                stack.callback(self._hang_up)
                while not (self._stopped or flag.is_lost()) and (found := membership.read(paths)).is_active:
                    if not suits(found):
                        break
                    self._office.db.check_ground()
                    watcher.sleep(self._look(found, watcher))
        except Exception as error:  # the next errand starts another
            if not (isinstance(error, Refusal) and error.code == "already-running"):
                failures.record(paths, "link", error)

    def stop(self) -> None:
        self._stopped = True
        if self._watcher:
            self._watcher.interrupt()

    def _look(self, found: membership.Membership, watcher: ChangeWatcher) -> float:
        """Gives the monotonic time of the next thing to do."""
        times, access = [math.inf], found.working
        if access != self._access:
            self._hang_up()
            self._access, self._calling = access, _Pace(self.longest_pause)
        if found.asking:
            times.append(self._attempt(self._asking, None, self._ask))
        if access:
            times.append(self._attempt(self._calling, access, lambda: self._carry(access, watcher)))
        return min(times)

    def _attempt(self, pace: _Pace, access: Pass | None, job: Callable[[], float]) -> float:
        if time.monotonic() < pace.not_before:
            return pace.not_before
        try:
            return job()
        except Problem as problem:
            if access:
                self._hang_up()
            joining.note_failure(self._office, access, problem)
            return pace.fail(number_in(problem, "retry_after"))

    def _ask(self) -> float:
        self._asking.succeed(joining.follow(self._office))
        membership.note_trouble(self._office, None)
        return self._asking.not_before

    def _carry(self, access: Pass, watcher: ChangeWatcher) -> float:
        office = self._office
        if self._exchange is None:
            hauling = Line(office, access, light=True).for_hauling()
            self._calls = [_Call(Line(office, access), watcher, WAIT_SECONDS), _Call(hauling, watcher, 0)]
            self._exchange = Exchange(office, access, Line(office, access, light=True))
            self._exchange.run()
            membership.note_trouble(office, None)
        exchange, (wait, haul) = self._exchange, self._calls
        if received := wait.result():
            exchange.run(exchange.take(received))
            self._calling.succeed()  # only now: a proxy that breaks every wait must be backed off from too
        elif watcher.sees_news(exchange.side, exchange.hub_holds, bulky=False):
            exchange.run()
        return min(self._haul(exchange, haul), wait.renew(lambda: packing.pack_nothing(office, exchange.side)))

    def _haul(self, exchange: Exchange, haul: _Call) -> float:
        """A bulky letter that fails holds up nothing but the other bulky ones."""
        try:
            received = haul.result()
        except Problem as problem:
            exchange.run()  # if this fails too, the letter was not to blame
            if haul.packet is None or not exchange.note_failure(haul.packet, problem):
                self._hauling.fail(number_in(problem, "retry_after"))
        else:
            if received:
                exchange.run(exchange.take(received))
                self._hauling.succeed()
        if time.monotonic() < self._hauling.not_before:
            return self._hauling.not_before
        return haul.renew(lambda: packing.pack_bulky(self._office, exchange.side))

    def _hang_up(self) -> None:
        if self._exchange:
            self._exchange.close()
        for call in self._calls:
            call.close()
        self._exchange, self._calls = None, []


class _Pace:
    def __init__(self, longest: float = LONGEST_PAUSE) -> None:
        self.not_before, self._pause, self._longest = 0.0, 0.0, longest

    def succeed(self, rest: float = 0) -> None:
        self.not_before, self._pause = time.monotonic() + rest, 0.0

    def fail(self, asked: float) -> float:
        self._pause = min(self._longest, 2 * self._pause or 0.5)
        self.not_before = time.monotonic() + max(self._pause, asked)
        return self.not_before


class _Call:
    """A call that takes long, on a connection and a thread of its own, so that other mail never waits for it."""

    def __init__(self, line: Line, watcher: ChangeWatcher, wait: int) -> None:
        self._line, self._watcher, self._wait = line, watcher, wait
        self.packet: Packet | None = None
        self._guard = threading.Lock()
        self._outcome: Packet | Exception | None = None
        self._running = self._closed = False
        self._not_before = 0.0

    def renew(self, pack: Callable[[], Packet | None]) -> float:
        """Start the next one, if it may start. Gives the monotonic time at which to try again."""
        with self._guard:
            if self._running or self._outcome is not None:
                return math.inf
            if time.monotonic() < self._not_before:
                return self._not_before
        self.packet = pack()
        if self.packet:
            self._running = True
            threading.Thread(target=self._call, args=(self.packet,), daemon=True).start()
        return math.inf

    def result(self) -> Packet | None:
        with self._guard:
            outcome, self._outcome = self._outcome, None
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def close(self) -> None:
        with self._guard:
            self._closed = True
            if not self._running:
                self._line.close()

    def _call(self, packet: Packet) -> None:
        started = time.monotonic()
        outcome: Poll | Exception
        try:
            outcome = self._line.exchange(packet, self._wait)
            # An empty answer that came at once must not become a busy loop.
            self._not_before = max(time.monotonic() + outcome.retry_after, started + (0 if outcome.has_news else 0.05))
        except Exception as error:
            outcome = error
        with self._guard:
            self._outcome, self._running = outcome, False
            if self._closed:
                self._line.close()
            else:
                self._watcher.interrupt()
