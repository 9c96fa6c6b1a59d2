"""Fitting letters into a hook's text or a tool's result. What does not fit is left for later."""

from collections.abc import Callable, Sequence

from ..model.letter import Envelope, Letter
from ..model.turn import Item
from . import fence

LONG_LETTER_EDGE = 1_000  # how much is shown of its start, and of its end
_FRAME = 1_000  # kept free for the lines that stand around the letters

Filer = Callable[[Letter], str | None]  # gives the path of a file with the letter's body


class Room:
    def __init__(self, most: int, size: Callable[[str], int], taken: str, now: int, filer: Filer) -> None:
        self._size, self._now, self._filer = size, now, filer
        self._free = most - _FRAME - size(taken)
        self._longest = most - _FRAME - most // 3
        self.blocks: list[str] = []

    def take(self, items: Sequence[Item], copy: bool = False) -> tuple[tuple[Envelope, ...], tuple[Envelope, ...]]:
        """The letters that went in whole, and those of which only the two ends did. Order is kept."""
        whole: list[Envelope] = []
        begun: list[Envelope] = []
        for item in items:
            block = fence.letter(item, self._now, 0, self._free, copy=copy)
            fits = self._size(block) < self._free and len(item.letter.body) <= self._free
            if not fits and self.blocks and self._size(item.letter.body) <= self._longest:
                break  # it will fit an emptier room
            if not fits:
                block = self._ends(item, copy)
            if self._size(block) >= self._free:
                break
            self.blocks.append(block)
            self._free -= self._size(block) + 1
            (whole if fits else begun).append(item.letter)
        return tuple(whole), tuple(begun)

    def _ends(self, item: Item, copy: bool) -> str:
        path, edge = self._filer(item.letter), min(LONG_LETTER_EDGE, len(item.letter.body) // 3)
        while self._size(block := fence.ends(item, self._now, edge, path, copy=copy)) > self._longest and edge:
            edge //= 2  # escapes can make text ten times longer
        return block
