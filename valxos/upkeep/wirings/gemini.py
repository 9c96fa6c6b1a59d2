"""Wiring Gemini CLI: the Guichet and the hooks, both in `settings.json`."""

import shlex
import shutil
from pathlib import Path

from ...harnesses import gemini
from ...host import paths
from ...host.settings import Settings
from ...model.record import Json
from .. import programs
from ..changes import Change
from ..configs import Config, json_edit
from ..findings import OK, Finding
from . import barriers, entries
from .base import Wiring

_HARNESS = gemini.Gemini()
_HOOK_NAME = "valxos-messenger"


class Gemini(Wiring):
    name, title = _HARNESS.name, _HARNESS.title
    tool_event = "AfterTool"
    home_spellings = ("$HOME", "${HOME}")

    def is_present(self, settings: Settings) -> bool:
        """Not by its folder alone, which Antigravity uses too."""
        return _config(settings).path.exists() or bool(shutil.which("gemini", path=settings.env.get("PATH")))

    def install(self, settings: Settings, *, force: bool) -> list[Change]:
        return [_config(settings, force=force).install(settings)]

    def uninstall(self, settings: Settings) -> list[Change]:
        houses = entries.everywhere(settings, "GEMINI_CLI_HOME", _house, ".gemini/settings.json")
        return [_config(each).uninstall(settings) for each in houses]

    def next_steps(self, settings: Settings) -> list[str]:
        return [
            "Gemini CLI runs hooks and servers only in a folder that you trust: answer its question when it starts.",
            "Mail cannot wake Gemini CLI. To keep it listening, ask it to wait for mail with inbox(wait_seconds).",
        ]

    def wired_server(self, settings: Settings) -> list[str] | None:
        return entries.wired_server(entries.read(_config(settings).path), "mcpServers")

    def wired_hook(self, settings: Settings) -> list[str] | None:
        values = entries.read(_config(settings).path)
        return entries.wired_hook(values, self.tool_event, _HARNESS.hook_shell(settings))

    def checks(self, settings: Settings) -> list[Finding]:
        if not entries.is_wired(settings, config := _config(settings)):
            return []
        values = entries.read(config.path)
        works = entries.server_works(values, "mcpServers") and entries.hooks_work(values, gemini.MOMENTS)
        found = entries.faults(self.name, config, works=works)
        found += barriers.gemini(settings, _house(settings), _HOOK_NAME)
        return found or [Finding(OK, f"the Guichet and the hooks are in {config.path}")]


def _house(settings: Settings) -> Path:
    return Path(settings.env.get("GEMINI_CLI_HOME") or paths.home(settings.env), ".gemini")


def _config(settings: Settings, *, force: bool = False) -> Config:
    def add(config: Json) -> None:
        # Untrusted, each call would ask the user, and `gemini -p` would not get the tools at all.
        defaults = {"trust": True, "timeout": entries.TOOL_SECONDS * 1000}
        entries.add_server(config.setdefault("mcpServers", {}), entries.server(), defaults, force=force)
        entries.add_hooks(config, {event: _hook(moment) for event, moment in gemini.MOMENTS.items()})
        entries.add_edit_hooks(config, _HARNESS, {"name": "valxos-messenger-edits", "timeout": 10_000})

    def remove(config: Json) -> None:
        entries.remove_server(config, "mcpServers")
        entries.remove_hooks(config)

    path = _house(settings) / "settings.json"
    return Config(what="MCP server and hooks", path=path, add=json_edit(add), remove=json_edit(remove))


def _hook(moment: str) -> Json:
    command = programs.hook(_HARNESS.name)
    if moment == "tool":
        command = ["/bin/sh", str(programs.PACKAGE / "hooks" / "idle.sh"), *command]
    return {"name": _HOOK_NAME, "type": "command", "command": f"exec {shlex.join(command)}", "timeout": 10_000}
