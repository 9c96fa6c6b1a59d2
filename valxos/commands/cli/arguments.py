"""The command line. argparse would refuse `--body "- an item"`, and costs a third of a send to import."""

import os
from collections.abc import Sequence

from ...host import paths
from ...host.settings import OFF, ON
from ...model.errors import BadInput
from ...model.letter import seconds


class Flag:
    def __init__(self, names: str, value: str, text: str) -> None:
        """`names`: the one to teach, then its twins. `value`: what to call its value; empty for a switch."""
        self.names, self.value, self.text = names.split(), value, text


COMMON_FLAGS = (
    Flag("--json", "", "print JSON, as in a pipe"),
    Flag("--text", "", "print text, as on a terminal"),
    Flag("--help -h", "", "show this help"),
    Flag("--version", "", "show the version"),
)


class Arguments:
    """Flags go by the first of their names. `_` may stand for `-` in one, and the last repeat wins."""

    def __init__(self, flags: tuple[Flag, ...], argv: Sequence[str]) -> None:
        self.words: list[str] = []
        self._values: dict[str, list[str]] = {}
        self._flags = {name: flag for flag in flags + COMMON_FLAGS for name in flag.names}
        rest = list(reversed(argv))
        while rest:
            word = rest.pop()
            if word == "--":
                self.words += reversed(rest)
                break
            if word.startswith("-") and word != "-":
                self._take(word, rest)
            else:
                self.words.append(word)

    def has(self, flag: str) -> bool:
        return flag in self._values

    def get(self, flag: str) -> str | None:
        return self._values[flag][-1] if flag in self._values else None

    def every(self, flag: str) -> list[str]:
        return self._values.get(flag, [])

    def number(self, flag: str, default: int, least: int = 1) -> int:
        if (text := self.get(flag)) is None:
            return default
        if not (text.strip().isdecimal() and len(text) < 18 and int(text) >= least):
            raise BadInput(f"{flag} takes a whole number, {least} or more, not {text[:40]!r}")
        return int(text)

    def duration(self, flag: str) -> float | None:
        return None if (text := self.get(flag)) is None else seconds(text)

    def folder(self, flag: str, default: str) -> str:
        return absolute(self._values.get(flag, [default])[-1], flag)

    def truth(self, flag: str, default: bool) -> bool:
        word = (self.get(flag) or str(default)).strip().lower()
        if word not in ON + OFF:
            raise BadInput(f"{flag} takes true or false, not {word[:40]!r}")
        return word in ON

    def refuse_together(self, flag: str, *others: str) -> None:
        if self.has(flag) and (other := next(filter(self.has, others), None)):
            raise BadInput(f"{flag} and {other} do not go together: leave one out")

    def _take(self, word: str, rest: list[str]) -> None:
        name, equals, value = word.partition("=")
        if (flag := self._flags.get(name.replace("_", "-"))) is None:
            from difflib import get_close_matches

            close = get_close_matches(name, self._flags, n=1, cutoff=0.75)
            raise BadInput(f"unknown option {name[:40]}: " + (f"did you mean {close[0]}?" if close else "see --help"))
        if equals and not flag.value:
            raise BadInput(f"{name} takes no value")
        if flag.value and not equals:
            if not rest or (rest[-1].replace("_", "-") in self._flags and rest[-1] != "-h"):
                raise BadInput(f"{name} needs a value: {name} {flag.value}")
            value = rest.pop()
        self._values.setdefault(flag.names[0], []).append(value)


def absolute(typed: str, what: str) -> str:
    """`~` is expanded too, as a shell leaves it alone in `--flag=~/x`."""
    if not typed.strip():
        raise BadInput(f"{what} is empty: give a path")
    return os.path.abspath(paths.expand(typed, os.environ))
