"""Wiring Claude Code: the plugin, its link in the config folder, and the allow rule for its tools."""

from __future__ import annotations

import json
from pathlib import Path

from ...harnesses.claude import registry
from ...host import files
from ...host.settings import Settings
from ...model.errors import Refusal
from .. import changes, plugin
from ..changes import Change
from .base import Wiring


class Claude(Wiring):
    name, title = "claude", "Claude Code"

    def install(self, settings: Settings, *, force: bool) -> list[Change]:
        house, folder = Path(registry.own_house(settings)), plugin.folder(settings)
        return [
            changes.write_folder("plugin", folder, plugin.render()),
            changes.link("plugin link", house / "skills" / plugin.NAME, folder, force=force),
            _allow(house / "settings.json"),
        ]


def _allow(path: Path) -> Change:
    old = files.decode(path.read_bytes(), str(path)) if path.exists() else None
    try:
        config = json.loads(old) if old and old.strip() else {}
        allowed = config.setdefault("permissions", {}).setdefault("allow", [])
        if plugin.ALLOW_RULE in allowed:
            return Change(what="allow rule", path=str(path), status="unchanged")
        allowed.append(plugin.ALLOW_RULE)
    except (ValueError, AttributeError, TypeError) as error:
        raise Refusal("conflict", f"{path} is not valid settings ({error}): mend it, then install again") from None
    return changes.edit("allow rule", path, old, json.dumps(config, indent=2, ensure_ascii=False) + "\n")
