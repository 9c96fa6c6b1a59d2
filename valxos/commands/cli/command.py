"""How a command declares itself. Its help, its parsing and the reference page all come from this."""

from collections.abc import Callable, Sequence

from ...model.errors import BadInput
from ...model.record import Record
from .arguments import COMMON_FLAGS, Arguments, Flag
from .console import Console

HELP_WIDTH = 80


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

    def parse(self, argv: Sequence[str]) -> Arguments:
        arguments = Arguments(self.flags, argv)
        if arguments.has("--help") or arguments.has("--version"):
            return arguments
        least, most = self.words
        if len(arguments.words) < least:
            raise BadInput(f"something is missing: {self.name} {self.usage}")
        if most is not None and len(arguments.words) > most:
            raise BadInput(f"unexpected word {arguments.words[most][:40]!r}: see --help")
        return arguments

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
