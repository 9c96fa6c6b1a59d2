"""Our JavaScript plugins: one file each, with `hooks/bridge.js` and this installation's commands in it."""

import json
import re
from pathlib import Path

from ...harnesses.base import Harness
from .. import changes, programs
from ..findings import FAILED, Finding, reinstall
from . import entries

FILE = "valxos-messenger.js"


def render(harness: Harness, **constants: object) -> str:
    """Each constant replaces the line that declares it."""
    hooks = programs.PACKAGE / "hooks"
    edits = {event: command for event, (_, command) in programs.edit_hooks(harness).items()}
    constants |= {"HOOK": programs.hook(harness.name), "EDIT_HOOKS": edits}

    def filled(line: re.Match[str]) -> str:
        return f"const {line[1]} = {json.dumps(constants[line[1]])}"

    source = "\n".join(file.read_text(encoding="utf-8") for file in (hooks / harness.name / FILE, hooks / "bridge.js"))
    return re.sub(rf"(?m)^const ({'|'.join(constants)}) = .*", filled, source)


def command(plugin: Path, constant: str) -> list[str] | None:
    """One that an installed plugin runs. The plugin itself needs its harness."""
    line = re.search(rf"(?m)^const {constant} = (\[.*\])", changes.text_of(plugin))
    try:
        return list(programs.texts_in(json.loads(line[1]))) if line else None
    except ValueError:
        return None


def faults(name: str, plugin: Path, current: str) -> list[Finding]:
    text = changes.text_of(plugin)
    is_cut_short = text != current and current.startswith(text) and not text.endswith("}\n")
    if is_cut_short or not programs.runs_this_installation(text):
        detail = f"{plugin} is missing, damaged, or was written by another installation"
        return [Finding(FAILED, detail, reinstall(name))]
    return [] if text == current else [entries.something_new(plugin, reinstall(name))]
