"""Wiring pi: one extension, which registers the Guichet itself. No file of the user's is edited."""

import os
from pathlib import Path

from ...harnesses import pi
from ...host import paths, statusline
from ...host.settings import Settings
from ...model.record import Json
from .. import changes, programs
from ..changes import Change
from ..findings import OK, Finding
from ..ledger import EDITS, Ledger
from . import barriers, entries, scripts
from .base import Wiring

_HARNESS = pi.Pi()
_MARK = "VALXOS Messenger's extension for pi"
_HOUSE = "PI_CODING_AGENT_DIR"
_NOT_WOKEN = "pi never asks permission, so under the policy auto mail does not wake it"
_TO_WAKE = "`valxos-messenger install --wake pi=always`"


class Pi(Wiring):
    name, title = _HARNESS.name, _HARNESS.title
    tool_event = "tool"

    def is_present(self, settings: Settings) -> bool:
        """By its folder alone: the `pi` on a PATH may be the one that computes digits."""
        return _house(settings).is_dir()

    def install(self, settings: Settings, *, force: bool) -> list[Change]:
        change = changes.write_file("extension", _extension(settings), render(settings), mark=_MARK, force=force)
        return [_noting(settings, change, {})]

    def uninstall(self, settings: Settings) -> list[Change]:
        found = map(_extension, entries.everywhere(settings, _HOUSE, _house, f"extensions/{scripts.FILE}"))
        return [_noting(settings, changes.remove_file("extension", path, mark=_MARK), None) for path in found]

    def next_steps(self, settings: Settings) -> list[str]:
        steps = ["In a pi that is running, type /reload."]
        if settings.as_filed().wake_of(self.name) == "auto":
            risk = "Any local agent's letter can then start work there that nobody approves."
            steps.append(f"{_NOT_WOKEN}. To allow that for pi alone, run {_TO_WAKE}. {risk}")
        return steps

    def wired_server(self, settings: Settings) -> list[str] | None:
        return scripts.command(_extension(settings), "GUICHET")

    def wired_hook(self, settings: Settings) -> list[str] | None:
        return scripts.command(_extension(settings), "TOOL_HOOK")

    def checks(self, settings: Settings) -> list[Finding]:
        if _MARK not in changes.text_of(extension := _extension(settings)):
            return []
        found = [*scripts.faults(self.name, extension, render(settings)), *barriers.pi(_house(settings), extension)]
        asleep = f"; {_NOT_WOKEN}, which {_TO_WAKE} changes" if settings.wake_of(self.name) == "auto" else ""
        return found or [Finding(OK, f"the extension is in {extension.parent}{asleep}")]


def render(settings: Settings) -> str:
    return scripts.render(
        _HARNESS,
        TOOL_HOOK=programs.behind("idle.sh", _HARNESS.name),
        GUICHET=programs.guichet(),
        GUICHET_TIMEOUT_SECONDS=entries.TOOL_SECONDS,
        STATUS=["/bin/sh", "-c", statusline.shell_line(settings.paths, "PPID", programs.messenger("statusline"))],
    )


def _noting(settings: Settings, change: Change, note: Json | None) -> Change:
    """By the ledger an uninstall finds the extension, whatever folder its own shell names."""
    if (make := change.make) is None:
        return change

    def make_and_note() -> None:
        make()
        Ledger(settings).put(EDITS, change.path, note)

    return change.replace(make=make_and_note)


def _house(settings: Settings) -> Path:
    return Path(os.path.abspath(paths.expand(settings.env.get(_HOUSE, "").strip() or "~/.pi/agent", settings.env)))


def _extension(settings: Settings) -> Path:
    return _house(settings) / "extensions" / scripts.FILE
