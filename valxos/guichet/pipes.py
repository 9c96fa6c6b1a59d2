"""Stdin and stdout for the SDK, served on the event loop.

Left to itself the SDK hops to a thread for each read, write and flush, which doubles the cost of a call.
"""

import asyncio
import os
import stat
from collections.abc import AsyncIterator

from ..host import files

LINE_BYTES = 32 * 1024 * 1024  # well past a body at its limit, however it is escaped


class Output:
    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor

    async def write(self, text: str) -> None:
        files.write_all(self._descriptor, text.encode(errors="replace"))

    async def flush(self) -> None:
        """Nothing is buffered."""


def claim() -> tuple[AsyncIterator[str], Output] | tuple[None, None]:
    """Take both for the protocol alone, so that no child and no stray print can touch it."""
    mode = os.fstat(0).st_mode
    if not (stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode)):
        return None, None  # the loop cannot watch a file, so the SDK's own way it is
    incoming, outgoing, nothing = os.dup(0), os.dup(1), os.open(os.devnull, os.O_RDONLY)
    os.dup2(nothing, 0)
    os.dup2(2, 1)
    os.close(nothing)
    return _lines(incoming), Output(outgoing)


async def _lines(descriptor: int) -> AsyncIterator[str]:
    """A line that is too long is cut, and so gets the protocol's own parse error."""
    loop, chunks, line = asyncio.get_running_loop(), asyncio.Queue[bytes](), bytearray()
    loop.add_reader(descriptor, lambda: chunks.put_nowait(_read(descriptor)))
    try:
        while chunk := await chunks.get():
            *ends, rest = chunk.split(b"\n")
            for end in ends:
                yield (line + end).decode(errors="replace")
                line.clear()
            line += rest if len(line) < LINE_BYTES else b""
    finally:
        loop.remove_reader(descriptor)


def _read(descriptor: int) -> bytes:
    try:
        return os.read(descriptor, 65536)
    except ConnectionError:
        return b""
