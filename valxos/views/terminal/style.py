"""Colour and columns. All text that passes through here is treated as untrusted."""

import re
from collections.abc import Iterator, Sequence
from unicodedata import combining, east_asian_width

from ..text import one_line

_CODES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "blue": 34, "cyan": 36}
_NARROWEST = 10

Cell = str | tuple[str, str]  # some text, or a look and some text


class Style:
    def __init__(self, colour: bool, width: int | None = None) -> None:
        self._colour, self._width = colour, width

    def __call__(self, look: str, text: str) -> str:
        text = one_line(text)
        return f"\x1b[{_CODES[look]}m{text}\x1b[0m" if self._colour and look and text else text

    def at_width(self, width: int) -> "Style":
        return Style(self._colour, width)

    def has_room(self, columns: int) -> bool:
        return self._width is None or self._width >= columns

    def line(self, *cells: Cell) -> str:
        """Cells with a space between them, cut where the screen ends."""
        parts, room = [], self._width or 10_000
        for look, text in (cell if isinstance(cell, tuple) else ("", cell) for cell in cells):
            if text and room > 0:
                parts.append(self(look, text := _cut(text, room)))
                room -= _width(text) + 1
        return " ".join(parts)

    def wrapped(self, text: str, indent: int) -> list[str]:
        """Prose as the lines that fit the screen beside an indent. A `command` or a path stays whole, to be copied."""
        text, room = one_line(text), (self._width or 0) - indent
        if room < 2 * _NARROWEST:
            return [text]
        lines: list[str] = []
        for word in re.findall(r"(?:`[^`]*`|\S)+", text):
            if lines and _width(f"{lines[-1]} {word}") <= room:
                lines[-1] += f" {word}"
            else:
                lines.append(word)
        return lines or [""]

    def folded(self, line: str, indent: int) -> Iterator[str]:
        """A line of a letter, in parts that fit the screen. Broken by the terminal, one could pass for a heading."""
        if (room := (self._width or 0) - indent) < 2 * _NARROWEST:
            yield line
            return
        line, start = line.expandtabs(4), 0
        while _width(part := line[start : start + room + 1]) > room or len(part) > room:
            while _width(part) > room:
                part = part[:-1]
            space = part.rfind(" ")
            part = part[: space + 1] if space > len(part) // 2 else part
            yield part
            start += len(part)
        yield part

    def table(self, headings: Sequence[str], rows: Sequence[Sequence[Cell]], loose_from: int | None = None) -> str:
        """A column that is empty in every row is left out. Those from `loose_from` on give way to a narrow screen."""
        cells = [[cell if isinstance(cell, tuple) else ("", cell) for cell in row] for row in rows]
        used = [column for column in range(len(cells[0])) if any(row[column][1] for row in cells)]
        if headings:
            cells.insert(0, [("dim", heading) for heading in headings])
        widths = {column: max(_width(row[column][1]) for row in cells) for column in used}
        loose = [column for column in used if loose_from is not None and column >= loose_from]
        while loose and self._width and sum(widths[column] + 2 for column in used) - 2 > self._width:
            if widths[widest := max(loose, key=widths.__getitem__)] > _NARROWEST:
                widths[widest] -= 1
            else:
                used.remove(loose.pop())
        cells = [[(look, _cut(text, widths.get(c, 0))) for c, (look, text) in enumerate(row)] for row in cells]
        padded = ((self(*row[c]) + " " * (widths[c] - _width(row[c][1])) for c in used) for row in cells)
        return "\n".join("  ".join(row).rstrip() for row in padded)


def _cut(text: str, width: int) -> str:
    if _width(text) <= width:
        return text
    text = one_line(text)[:width]
    while text and _width(text) >= width:
        text = text[:-1]
    return text + "…"


def _width(text: str) -> int:
    text = one_line(text)
    if text.isascii():
        return len(text)
    return sum(0 if combining(c) else 2 if east_asian_width(c) in "WF" else 1 for c in text)
