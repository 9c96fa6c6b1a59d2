"""The loop that every long-lived worker shares: look, then sleep until the bell or the next look."""

import threading
import time
from collections.abc import Callable

from ..host import bell, failures
from ..office import Office

SHORTEST_SLEEP_SECONDS = 0.01
WAITER_FIRST_SECONDS = 0.02
SENDER_FIRST_SECONDS = 0.003  # whoever rang has yet to sync and answer, and the bell woke us on its core


class Loop:
    """Subclasses say what a look is. One that fails is reported, and the loop goes on."""

    retry_after: int | None = None  # after a failure; by default, at the next regular look

    def __init__(self, office: Office, name: str) -> None:
        self.office, self.name, self.looks = office, name, 0
        self.was_rung = False  # whether the bell, and not the time, began this look
        self._stopped = threading.Event()
        self._listener: bell.Listener | None = None
        self._last_failure = ""
        self._opening = office.db.openings

    def look(self) -> int | None:
        """Do what is due. Gives the time at which something next will be, if that is known."""
        raise NotImplementedError

    def start_afresh(self) -> None:
        """The office's file has been replaced: forget what was read from the old one."""

    def report(self, error: Exception) -> None:
        failures.record(self.office.paths, self.name, error)

    def listen(self, role: str, topic: str) -> bool:
        """True if the listener is new: only what is read after that is sure to be followed by a bell."""
        old = self._listener
        if old and (old.role, old.topic) == (role, topic) and not old.is_lost():
            return False
        self._listener = bell.Listener(self.office.paths, role, topic)
        if old:
            old.close()
        return True

    def run(self, until: Callable[[], bool] = lambda: False) -> None:
        try:
            while not self._stopped.is_set():
                started = time.monotonic()
                again_at = self._guarded_look()
                if until():
                    return
                self._sleep(again_at, time.monotonic() - started)
        finally:
            listener, self._listener = self._listener, None
            if listener:
                listener.close()

    def stop(self) -> None:
        self._stopped.set()
        if listener := self._listener:
            listener.interrupt()

    def _guarded_look(self) -> int | None:
        self.looks += 1
        try:
            self.office.db.refresh()
            if self._opening != self.office.db.openings:
                self.start_afresh()
                self._opening = self.office.db.openings
            again_at = self.look()
        except BrokenPipeError:
            raise  # nobody reads us any more
        except Exception as error:
            if (failure := failures.describe(error)) != self._last_failure:
                self._last_failure = failure
                self.report(error)
            return self.office.now() + self.retry_after if self.retry_after else None
        self._last_failure = ""
        return again_at

    def _sleep(self, again_at: int | None, worked: float) -> None:
        seconds = self.office.rules.look_every / 1000
        if again_at is not None:
            seconds = min(seconds, max(SHORTEST_SLEEP_SECONDS, (again_at - self.office.now()) / 1000))
        # Under a flood of bells, rest longer than we work: one look serves them all.
        rest = min(seconds, 6 * worked, 0.5)
        if not self._stopped.wait(rest):
            self.was_rung = (self._listener or self._stopped).wait(seconds - rest)
            if self.was_rung:
                self._stopped.wait(WAITER_FIRST_SECONDS if self._is_beside_a_waiter() else SENDER_FIRST_SECONDS)

    def _is_beside_a_waiter(self) -> bool:
        """The same bell has woken it. It is handing the mail over, which a look would only delay."""
        topic = self._listener.topic if self._listener else bell.EVERYTHING
        return topic != bell.EVERYTHING and bell.Bells(self.office.paths).is_listening(bell.WAITER, topic)
