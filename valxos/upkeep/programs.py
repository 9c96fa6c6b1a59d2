"""The command lines that a harness or a service manager runs, valid from any folder and with no PATH."""

import getpass
import json
import os
import re
import shlex
import site
import sys
from collections.abc import Iterator
from pathlib import Path

import valxos

from ..harnesses.base import Harness
from ..host import files, paths

PACKAGE = Path(valxos.__file__).parent
# In single quotes no shell expands it.
_FROM_HOME = r"""(?<!')(\$HOME|\$\{HOME\}|\{env:HOME\}|(?<!\S)~)"?(?P<rest>/[^"]*?/python[\d.]*)(?=["\s]|$)"""
# A shell that misses its script may exit 2, as after an uninstall, and that code would refuse an edit or a result.
_SHELL = ("/bin/sh", "-c", '[ ! -r "$0" ] || . "$0"')


def python() -> list[str]:
    """Isolated, or a `valxos/` folder in the user's project, or their PYTHONPATH, would take over."""
    return [os.path.abspath(sys.executable), *(["-E", "-P"] if in_user_site() else ["-I"])]  # -I hides the user site


def in_user_site() -> bool:
    return PACKAGE.is_relative_to(site.getusersitepackages())


def login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return ""


def messenger(*arguments: str) -> list[str]:
    return [*python(), "-m", "valxos", *arguments]


def guichet() -> list[str]:
    return messenger("mcp", "--brief")


def hook(harness: str) -> list[str]:
    return [*python(), "-c", "from valxos.hooks.hook import main; main()", harness]  # -m would cost 3 ms more


def behind(script: str, harness: str) -> list[str]:
    """The hook, behind a script of `hooks/` that skips it while nothing is due."""
    return [*_SHELL, str(PACKAGE / "hooks" / script), *hook(harness)]


def edit_hooks(harness: Harness, folder: str = str(PACKAGE / "hooks")) -> dict[str, tuple[str, list[str]]]:
    """By event: the pattern of the tools that it is for, and its command. `folder` holds the script."""
    return {
        event: (tools, [*_SHELL, f"{folder}/edit.sh", moment, *hook(harness.name), "edit"])
        for moment, (event, tools) in zip(("before", "after"), harness.edit_hooks, strict=True)
    }


def is_edit_hook(entry: object) -> bool:
    return is_ours(entry) and "/edit.sh" in str(entry)


def is_ours(entry: object) -> bool:
    """Whether a config entry, of any shape, runs this program, from this installation or an earlier one."""
    return bool(re.search(r"""valxos\.hooks\.hook|-m['", ]+valxos\b""", str(entry)))


def runs_this_installation(entry: object) -> bool:
    """Whether a config entry runs this program with this interpreter, whatever its flags."""
    interpreter = python()[0]
    spellings = (interpreter, shlex.quote(interpreter), json.dumps(interpreter))
    is_named = any(spelling in text for text in texts_in(entry) for spelling in spellings)
    return is_ours(entry) and (is_named or is_portable(entry))


def is_portable(entry: object) -> bool:
    """Whether it runs this installation by way of `$HOME`, as its user may have made it do, to share the file."""
    home = paths.home(os.environ)
    found = (match for text in texts_in(entry) for match in re.finditer(_FROM_HOME, text))
    return is_ours(entry) and any(home + match["rest"] == python()[0] for match in found)


def texts_in(entry: object) -> Iterator[str]:
    if isinstance(entry, str):
        yield entry
    elif isinstance(entry, dict | list):
        for part in entry.values() if isinstance(entry, dict) else entry:
            yield from texts_in(part)


def is_the_node_program(entry: object) -> bool:
    """Whether a config entry, a plist or a link's target leads into the Node program of the same name."""
    return bool(re.search(r"node_modules/(valxos-messenger|cc2cc)|src/(mcp-server|hooks|bin)/\S*\.js", str(entry)))


def leads_to_the_node_program(link: Path) -> bool:
    """Into an npm install of it, even one that is gone, or into a checkout."""
    target = Path(os.path.realpath(link))
    manifests = (files.read_small(str(folder / "package.json")) or b"" for folder in (target, *target.parents[:3]))
    named = (re.search(rb'"name"\s*:\s*"(valxos-messenger|cc2cc)', manifest) for manifest in manifests)
    return is_the_node_program(target) or any(named)
