"""How a command declares itself. Its help, its parsing and the reference page all come from this."""

from __future__ import annotations

from collections.abc import Callable

from ...model.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .arguments import Arguments
    from .console import Console


class Flag:
    def __init__(self, names: str, value: str, text: str) -> None:
        """`names`: the one to teach, then its twins. `value`: what to call its value; empty for a switch."""
        self.names, self.value, self.text = names.split(), value, text


HELP_WIDTH = 80
COMMON_FLAGS = (
    Flag("--json", "", "print JSON, as in a pipe"),
    Flag("--text", "", "print text, as on a terminal"),
    Flag("--help -h", "", "show this help"),
    Flag("--version", "", "show the version"),
)


class Command(Record):
    name: str  # as it is typed
    group: str  # its heading in `valxos-messenger --help`
    summary: str
    usage: str
    examples: tuple[str, ...]
    run: Callable[[Arguments, Console], int | None]
    flags: tuple[Flag, ...] = ()
    words: tuple[int, int | None] = (0, 0)  # how many it takes, at least and at most
    details: str = ""
    prints_text: bool = False  # even into a pipe, unless --json is given

    def help(self, *, common: bool = True) -> str:
        flags = self.flags + COMMON_FLAGS if common else self.flags
        rows = [(f"{', '.join(flag.names)} {flag.value}".strip(), flag.text) for flag in flags]
        parts = [_filled(self.summary), _filled(f"Usage: {self.name} {self.usage}", 7)]
        parts += ["\n".join(_filled(line) if line[:1] != " " else line for line in self.details.split("\n"))]
        parts += ["Options:\n" + columns(rows) if rows else ""]
        return "\n\n".join(filter(None, [*parts, "Examples:\n" + "\n".join(f"  {line}" for line in self.examples)]))


def columns(rows: list[tuple[str, str]], widest: int = 24) -> str:
    indent = 4 + max((len(left) for left, _ in rows if len(left) <= widest), default=widest)
    lines = []
    for left, right in rows:
        if len(left) > widest:
            lines.append(f"  {left}")
        lines.append(_filled(f"  {left if len(left) <= widest else '':{indent - 2}}{right}", indent))
    return "\n".join(lines)


def _filled(text: str, indent: int = 0) -> str:
    import textwrap

    return textwrap.fill(text, HELP_WIDTH, subsequent_indent=" " * indent, break_on_hyphens=False)
