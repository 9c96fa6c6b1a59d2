"""What `install` and `uninstall` share: the choice of harnesses and managers, and the list of changes."""

import os
from collections.abc import Sequence
from itertools import groupby

from ...host import paths
from ...model.errors import BadInput
from ...model.record import Json
from ...upkeep import changes
from ...upkeep.changes import Change
from ...upkeep.services import MANAGERS, Manager
from ...upkeep.wirings import WIRINGS
from ...upkeep.wirings.base import Wiring
from ...views.terminal.style import Style
from .arguments import Arguments
from .console import Console

_QUIET = (changes.UNCHANGED, changes.KEPT)


def named_wirings(arguments: Arguments) -> list[Wiring]:
    names = [name.strip().lower() for value in arguments.every("--harness") for name in value.split(",")]
    if (unknown := next((name for name in names if name not in WIRINGS), None)) is not None:
        raise BadInput(f"--harness takes {', '.join(WIRINGS)}; not {unknown[:40]!r}")
    return [WIRINGS[name] for name in dict.fromkeys(names)]


def managers(arguments: Arguments, *endings: str) -> list[Manager]:
    return [each for name, each in MANAGERS.items() if any(arguments.has(f"--{name}{ending}") for ending in endings)]


def as_data(done: Sequence[Change], *, dry: bool) -> list[Json]:
    return [{"what": c.what, "path": c.path, "status": c.status, "detail": _detail(c, dry=dry)} for c in done]


def as_text(done: Sequence[Change], console: Console, *, dry: bool) -> str:
    """Links that fared alike take one line."""
    home, style, lines = paths.home(console.settings.env), console.style, []
    width = max((len(_status(change, dry=dry)) for change in done), default=0)
    for _, alike in groupby(done, lambda c: (c.status, c.detail) if c.what == "command" else id(c)):
        change, *others = alike
        what, place = change.what, _short(change.path, home)
        if others:
            what, place = f"{len(others) + 1} commands", os.path.dirname(place)
        target = (os.path.dirname(change.target) if others else change.target) if change.make and change.target else ""
        look = "red" if change.is_blocked else "dim" if change.status in _QUIET else "green"
        heading = f"{style(look, _status(change, dry=dry).ljust(width))}  {style('bold', what)} {style('', place)}"
        lines.append(heading + (style("dim", f" → {_short(target, home)}") if target else ""))
        detail = _detail(change, dry=dry).splitlines()
        lines += [" " * (width + 4) + style("" if change.is_blocked else "dim", line) for line in detail]
    return "\n".join(lines)


def bullets(steps: Sequence[str], style: Style) -> str:
    """A step's later lines are a block to paste, so they are neither indented nor wrapped."""
    lines = []
    for sentence, *block in map(str.splitlines, steps):
        lines += ["- " + "\n  ".join(style.wrapped(sentence, 2)), *(style("", line) for line in block)]
    return "\n".join(lines)


def _status(change: Change, *, dry: bool) -> str:
    return f"would be {change.status}" if dry and change.make and change.status not in _QUIET else change.status


def _detail(change: Change, *, dry: bool) -> str:
    """A real run spares the reader the diffs that a dry run shows."""
    if not dry:
        return change.detail
    return "\n".join(filter(None, (change.detail, change.preview.strip())))


def _short(path: str, home: str) -> str:
    return "~" + path.removeprefix(home) if path.startswith(f"{home}/") else path
