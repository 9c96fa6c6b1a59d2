"""Wiring OpenCode 1 and 2, which share their config: the Guichet in it, and our plugin beside it."""

import shutil
from pathlib import Path

from ...harnesses import opencode
from ...host.settings import Settings
from ...model.record import Json
from .. import changes, programs
from ..changes import Change
from ..configs import Config, json_edit
from ..findings import OK, Finding
from ..ledger import xdg_folder
from . import barriers, entries, scripts
from .base import Wiring

_HARNESS = opencode.OpenCode()
_MARK = "VALXOS Messenger's plugin for OpenCode"


class OpenCode(Wiring):
    name, title = _HARNESS.name, _HARNESS.title
    tool_event = "tool"
    home_spellings = ("{env:HOME}",)

    def is_present(self, settings: Settings) -> bool:
        return _house(settings).is_dir() or bool(shutil.which("opencode", path=settings.env.get("PATH")))

    def install(self, settings: Settings, *, force: bool) -> list[Change]:
        plugin = changes.write_file("plugin", _plugin(settings), render(), mark=_MARK, force=force)
        return [_chosen(_configs(settings, force=force)).install(settings), plugin]

    def uninstall(self, settings: Settings) -> list[Change]:
        houses = entries.everywhere(
            settings, "XDG_CONFIG_HOME", _house, "opencode/opencode.json", "opencode/opencode.jsonc"
        )
        edits = [config.uninstall(settings) for each in houses for config in _configs(each) if config.path.exists()]
        return edits + [changes.remove_file("plugin", _plugin(each), mark=_MARK) for each in houses]

    def next_steps(self, settings: Settings) -> list[str]:
        return ["Restart OpenCode if it is running (version 2: `opencode reload`)."]

    def wired_server(self, settings: Settings) -> list[str] | None:
        return entries.wired_server(entries.read(_chosen(_configs(settings)).path), "mcp")

    def wired_hook(self, settings: Settings) -> list[str] | None:
        plugin = _plugin(settings)
        return scripts.command(plugin, "TOOL_HOOK") or scripts.command(plugin, "HOOK")  # an older one has no other

    def checks(self, settings: Settings) -> list[Finding]:
        config, plugin = _chosen(_configs(settings)), _plugin(settings)
        if not (entries.is_wired(settings, config) or _MARK in changes.text_of(plugin)):
            return []
        found = entries.faults(self.name, config, works=entries.server_works(entries.read(config.path), "mcp"))
        found += barriers.opencode(_house(settings))
        found += scripts.faults(self.name, plugin, render())
        return found or [Finding(OK, f"the Guichet and the plugin are in {_house(settings)}")]


def render() -> str:
    return scripts.render(_HARNESS, TOOL_HOOK=programs.behind("idle-shared.sh", _HARNESS.name))


def _house(settings: Settings) -> Path:
    return xdg_folder(settings, "XDG_CONFIG_HOME", "~/.config") / "opencode"


def _plugin(settings: Settings) -> Path:
    return _house(settings) / "plugins" / scripts.FILE


def _configs(settings: Settings, *, force: bool = False) -> list[Config]:
    def add(config: Json) -> None:
        entry = {"type": "local", "command": programs.guichet()}
        entries.add_server(config.setdefault("mcp", {}), entry, {"timeout": entries.TOOL_SECONDS * 1000}, force=force)

    remove = json_edit(lambda config: entries.remove_server(config, "mcp"))
    files = (_house(settings) / name for name in ("opencode.json", "opencode.jsonc"))
    return [Config(what="MCP server", path=path, add=json_edit(add), remove=remove) for path in files]


def _chosen(configs: list[Config]) -> Config:
    """OpenCode reads both files. Ours is the one that has our entry, or else one that its user keeps."""
    return max(configs, key=lambda config: (config.has_ours(), config.path.exists()))
