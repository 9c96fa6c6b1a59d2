"""One line on a terminal's stderr that says how far a long job has come, and then goes away."""

import os
import time
from contextlib import suppress
from typing import Self

REDRAW_SECONDS = 0.1


class Progress:
    """Call it with what is done and the whole. Where stderr is no terminal, it shows nothing."""

    def __init__(self, label: str, *, wanted: bool = True) -> None:
        self._label, self._wanted = label, wanted and os.isatty(2)
        self._drawn_at: float | None = None

    def __call__(self, done: int, whole: int) -> None:
        if done >= whole:
            self.clear()
        elif self._wanted and (self._drawn_at is None or time.monotonic() - self._drawn_at > REDRAW_SECONDS):
            self._drawn_at = time.monotonic()
            _draw(f"{self._label}: {100 * done // whole}%")

    def clear(self) -> None:
        if self._drawn_at is not None:
            self._drawn_at = None
            _draw("")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.clear()


def _draw(line: str) -> None:
    with suppress(OSError):  # the job matters more than its progress
        os.write(2, f"\r{line}\x1b[K".encode())
