"""Write `recorded/`, from the release and never from today's code.

.venv/bin/python -m tests.release.record [surface] [results] [office] [wiring]
"""

import json
import os
import sys
import tempfile
from functools import partial
from pathlib import Path
from unittest import mock

from . import release, scenario, stored, surface, wiring
from .shapes import RECORDED
from .user import User


def visit(act):
    """In an empty environment and a throw-away home, as a test is."""
    product = release()
    with tempfile.TemporaryDirectory(prefix="vx-") as folder:
        home = Path(folder).resolve()
        for name in ("run", "tmp"):
            (home / name).mkdir(mode=0o700)
        places = {"HOME": str(home), "XDG_RUNTIME_DIR": str(home / "run"), "TMPDIR": str(home / "tmp")}
        with (
            mock.patch.dict(os.environ, {"LANG": "C.UTF-8", **places}, clear=True),
            mock.patch.object(tempfile, "tempdir", places["TMPDIR"]),
            User(product) as user,
        ):
            return act(user) or user.notes


def rendered(value, depth, indent=""):
    """An entry a line, down to this depth."""
    if not (depth and value and isinstance(value, dict | list)):
        return json.dumps(value)
    inner = partial(rendered, depth=depth - 1, indent=indent + "  ")
    if isinstance(value, dict):
        ends, lines = "{}", [f"{json.dumps(key)}: {inner(each)}" for key, each in value.items()]
    else:
        ends, lines = "[]", map(inner, value)
    return ends[0] + ",".join(f"\n{indent}  {line}" for line in lines) + f"\n{indent}{ends[1]}"


PARTS = {
    "surface": lambda: rendered(visit(surface.of_release), 3),
    "results": lambda: rendered({name: visit(chapter) for name, chapter in scenario.CHAPTERS.items()}, 2),
    "office": lambda: rendered(visit(stored.record), 2),
    "wiring": lambda: rendered(visit(wiring.record), 3),
}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        (RECORDED / f"{part}.json").write_text(PARTS[part]() + "\n")
