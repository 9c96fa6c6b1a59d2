"""Stdin and stdout for the SDK, served on the event loop, which neither ever blocks.

Left to itself the SDK hops to a thread for each read, write and flush, which doubles the cost of a call. It also
mends invalid UTF-8 in silence, and leaves a line that is not JSON unanswered.
"""

import asyncio
import json
import os
import re
import stat
from collections.abc import AsyncIterator, Awaitable, Callable

LINE_BYTES = 32 * 1024 * 1024  # well past a body at its limit, however it is escaped
PARSE_ERROR, INVALID_REQUEST = -32700, -32600


class Output:
    def __init__(self, descriptor: int) -> None:
        self._descriptor, self._one_at_a_time = descriptor, asyncio.Lock()
        if _is_pipe(descriptor):
            os.set_blocking(descriptor, False)

    async def write(self, text: str) -> None:
        rest = memoryview(text.encode(errors="replace"))
        async with self._one_at_a_time:
            while rest:
                try:
                    rest = rest[os.write(self._descriptor, rest) :]
                except BlockingIOError:
                    await self._room()

    async def flush(self) -> None:
        """Nothing is buffered."""

    async def refuse(self, request_id: object, code: int, message: str) -> None:
        error = {"code": code, "message": message}
        await self.write(json.dumps({"jsonrpc": "2.0", "id": request_id, "error": error}) + "\n")

    async def _room(self) -> None:
        loop, has_room = asyncio.get_running_loop(), asyncio.Event()
        loop.add_writer(self._descriptor, has_room.set)
        try:
            await has_room.wait()
        finally:
            loop.remove_writer(self._descriptor)


def claim(before_end: Callable[[], Awaitable[None]]) -> tuple[AsyncIterator[str], Output]:
    """Take both for the protocol alone, so that no child and no stray print can touch it."""
    incoming, output, nothing = os.dup(0), Output(os.dup(1)), os.open(os.devnull, os.O_RDONLY)
    os.dup2(nothing, 0)
    os.dup2(2, 1)
    os.close(nothing)
    return _messages(incoming, output, before_end), output


async def _messages(descriptor: int, output: Output, before_end: Callable[[], Awaitable[None]]) -> AsyncIterator[str]:
    """The lines that are JSON objects in UTF-8. Each other one is refused."""
    async for line in _lines(descriptor):
        if not line.strip():
            continue
        try:
            text = line.decode("utf-8-sig")
            message = json.loads(text)
        except UnicodeDecodeError:
            await output.refuse(_id_in(line), PARSE_ERROR, "Parse error: the message is not valid UTF-8")
        except (ValueError, RecursionError):
            await output.refuse(None, PARSE_ERROR, "Parse error: the line is not JSON, or is over 32 MiB")
        else:
            if isinstance(message, dict):
                yield text
            else:
                await output.refuse(None, INVALID_REQUEST, "Invalid request: send one JSON object a line")
    await before_end()


def _id_in(line: bytes) -> object:
    try:
        found = json.loads(line.decode(errors="replace"))["id"]
    except (ValueError, RecursionError, LookupError, TypeError):
        return None
    return found if isinstance(found, int | str) else None


async def _lines(descriptor: int) -> AsyncIterator[bytes]:
    """A line that is too long is cut, and so is no JSON."""
    line, is_first = bytearray(), True
    async for chunk in _chunks(descriptor):
        *ends, rest = (_without_stale_probe(chunk) if is_first else chunk).split(b"\n")
        is_first = False
        for end in ends:
            yield bytes(line + end if len(line) < LINE_BYTES else line)
            line.clear()
        line += rest if len(line) < LINE_BYTES else b""
    yield bytes(line)


def _without_stale_probe(opening: bytes) -> bytes:
    """If we start slowly, a client gives up on the new protocol and opens the old. The SDK would hold it to the new."""
    first, _, rest = opening.partition(b"\n")
    return rest if b'"server/discover"' in first and re.search(rb'"method": ?"initialize"', rest) else opening


async def _chunks(descriptor: int) -> AsyncIterator[bytes]:
    if not _is_pipe(descriptor):  # the loop cannot watch a file
        while chunk := await asyncio.to_thread(_read, descriptor):
            yield chunk
        return
    loop, chunks = asyncio.get_running_loop(), asyncio.Queue[bytes]()

    def take() -> None:
        chunk = _read(descriptor)
        chunks.put_nowait(chunk)
        if not chunk:
            loop.remove_reader(descriptor)

    loop.add_reader(descriptor, take)
    while chunk := await chunks.get():
        yield chunk


def _read(descriptor: int) -> bytes:
    try:
        return os.read(descriptor, 65536)
    except ConnectionError:
        return b""


def _is_pipe(descriptor: int) -> bool:
    mode = os.fstat(descriptor).st_mode
    return stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode)
