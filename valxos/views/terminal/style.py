"""Colour and columns. All text that passes through here is treated as untrusted."""

from __future__ import annotations

from collections.abc import Sequence

from ..text import one_line

_CODES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "blue": 34, "cyan": 36}

Cell = str | tuple[str, str]  # some text, or a look and some text


class Style:
    def __init__(self, colour: bool) -> None:
        self._colour = colour

    def __call__(self, look: str, text: str) -> str:
        text = one_line(text)
        return f"\x1b[{_CODES[look]}m{text}\x1b[0m" if self._colour and look and text else text

    def table(self, headings: Sequence[str], rows: Sequence[Sequence[Cell]]) -> str:
        """A column that is empty in every row is left out."""
        cells = [[cell if isinstance(cell, tuple) else ("", cell) for cell in row] for row in rows]
        used = [column for column in range(len(cells[0])) if any(row[column][1] for row in cells)]
        if headings:
            cells.insert(0, [("dim", heading) for heading in headings])
        widths = {column: max(_width(row[column][1]) for row in cells) for column in used}
        padded = ((self(*row[c]) + " " * (widths[c] - _width(row[c][1])) for c in used) for row in cells)
        return "\n".join("  ".join(row).rstrip() for row in padded)


def _width(text: str) -> int:
    text = one_line(text)
    if text.isascii():
        return len(text)
    from unicodedata import combining, east_asian_width

    return sum(0 if combining(c) else 2 if east_asian_width(c) in "WF" else 1 for c in text)
