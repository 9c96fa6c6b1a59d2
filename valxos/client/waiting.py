"""The one wait loop. A waiter holds no lock, only a bell."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Generic, Self, TypeVar

from ..host import bell
from .clerk import Clerk

LOOK_SECONDS = 1.0  # a killed session rings no bell

Found = TypeVar("Found")


class Wait(Generic[Found]):
    """Stay in its block until what it found has been put out and marked: couriers ring nobody who is waiting.

    `look` is told whether the time is up. It gives what there is, and whether that ends the wait.
    """

    found: Found

    def __init__(
        self, clerk: Clerk, seconds: float, look: Callable[[bool], tuple[Found, bool]], tag: str = "", topic: str = ""
    ) -> None:
        self.seconds, self._look = seconds, look
        self._new_bell = partial(
            bell.Listener, clerk.office.paths, bell.WAITER, topic or bell.topic_of(clerk.caller), tag
        )
        # Made before the first look, so that nothing can come in between unheard.
        self._bell = self._new_bell() if seconds else None

    def pauses(self) -> Iterator[tuple[bell.Listener, float]]:
        """Look until the wait ends. Between looks, it yields the bell and how long to listen for it."""
        deadline = time.monotonic() + self.seconds
        while True:
            time_is_up = time.monotonic() >= deadline
            self.found, is_final = self._look(time_is_up)
            if is_final or time_is_up or self._bell is None:
                return
            if self._bell.is_lost():  # `run/` was removed
                lost, self._bell = self._bell, self._new_bell()
                lost.close()
                continue
            yield self._bell, min(deadline - time.monotonic(), LOOK_SECONDS)

    def finish(self) -> Found:
        """For a caller that may block."""
        for listener, seconds in self.pauses():
            listener.wait(seconds)
        return self.found

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bell:
            self._bell.close()
