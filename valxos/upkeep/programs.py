"""The command lines that a harness or a service manager runs, valid from any folder and with no PATH."""

from __future__ import annotations

import os
import re
import site
import sys
from pathlib import Path

import valxos

PACKAGE = Path(valxos.__file__).parent


def python() -> list[str]:
    """Isolated, or a `valxos/` folder in the user's project, or their PYTHONPATH, would take over."""
    in_user_site = PACKAGE.is_relative_to(site.getusersitepackages())  # which -I would hide
    return [os.path.abspath(sys.executable), *(["-E", "-P"] if in_user_site else ["-I"])]


def messenger(*arguments: str) -> list[str]:
    return [*python(), "-m", "valxos", *arguments]


def hook(harness: str) -> list[str]:
    return [*python(), "-c", "from valxos.hooks.hook import main; main()", harness]  # -m would cost 3 ms more


def is_ours(entry: object) -> bool:
    """Whether a config entry, of any shape, runs this program, from this installation or an earlier one."""
    return bool(re.search(r"""valxos\.hooks\.hook|-m['", ]+valxos\b""", str(entry)))


def is_the_node_program(entry: object) -> bool:
    """Whether a config entry, a plist or a link's target leads into the Node program of the same name."""
    return bool(re.search(r"node_modules/(valxos-messenger|cc2cc)|src/(mcp-server|hooks|bin)/\S*\.js", str(entry)))
