"""The thread in which tools run, so that a locked office or a slow disk never stops the protocol.

It has an event loop of its own. Calls begin in the order in which they came, and each runs alone until it ends or
waits for a bell. So they take effect in order, and share one open office.
"""

import asyncio
import threading
from collections.abc import Awaitable, Callable
from typing import TypeVar

from .tools import Progress

Done = TypeVar("Done")


class Backroom:
    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()

    async def run(self, work: Callable[[], Awaitable[Done]]) -> Done:
        """Work that is cancelled before its turn never begins."""
        given_up = threading.Event()

        async def in_turn() -> Done:
            if given_up.is_set():
                raise asyncio.CancelledError
            return await work()

        try:
            return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(in_turn(), self._loop))
        finally:
            given_up.set()

    def begin(self, work: Callable[[], object]) -> threading.Event:
        """For work that nobody awaits. The event is set once it has ended."""
        ended = threading.Event()
        self._loop.call_soon_threadsafe(work)
        self._loop.call_soon_threadsafe(ended.set)
        return ended


def relayed(report: Progress) -> Progress:
    """Lets the back room report through the loop that calls this, and not wait for a client that does not read."""
    front = asyncio.get_running_loop()

    async def deliver(done: float, whole: float, words: str) -> None:
        await report(done, whole, words)

    async def relay(done: float, whole: float, words: str) -> None:
        asyncio.run_coroutine_threadsafe(deliver(done, whole, words), front)

    return relay
