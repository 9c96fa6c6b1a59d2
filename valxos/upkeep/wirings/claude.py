"""Wiring Claude Code: the plugin, its link in the config folder, and the allow rule for its tools."""

from __future__ import annotations

from pathlib import Path

from ...harnesses.claude import registry
from ...host.settings import Settings
from ...model.record import Json
from .. import changes, plugin
from ..changes import Change
from ..configs import Config, json_edit, prune
from .base import Wiring


class Claude(Wiring):
    name, title = "claude", "Claude Code"

    def install(self, settings: Settings, *, force: bool) -> list[Change]:
        house, folder = Path(registry.own_house(settings)), plugin.folder(settings)
        return [
            changes.write_folder("plugin", folder, plugin.render()),
            changes.link("plugin link", house / "skills" / plugin.NAME, folder, force=force),
            _allow_rule(house).install(settings),
        ]


def _allow_rule(house: Path) -> Config:
    return Config(what="allow rule", path=house / "settings.json", add=json_edit(_allow), remove=json_edit(_disallow))


def _allow(config: Json) -> None:
    if plugin.ALLOW_RULE not in (allowed := config.setdefault("permissions", {}).setdefault("allow", [])):
        allowed.append(plugin.ALLOW_RULE)


def _disallow(config: Json) -> None:
    if plugin.ALLOW_RULE in (allowed := config.get("permissions", {}).get("allow", [])):
        allowed.remove(plugin.ALLOW_RULE)
        prune(config, "permissions", "allow")
