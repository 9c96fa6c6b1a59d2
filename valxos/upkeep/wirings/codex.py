"""Wiring Codex: the Guichet in `config.toml`, and the hooks in `hooks.json`."""

import re
import shlex
import shutil
import tomllib
from collections.abc import Iterator
from pathlib import Path

import tomlkit

from ...harnesses import codex
from ...host import paths
from ...host.settings import Settings
from ...model.record import Json
from .. import changes, jsontext, programs
from ..changes import Change
from ..configs import Config, json_edit
from ..findings import OK, WARNING, Finding
from . import barriers, entries
from .base import Wiring

_HARNESS = codex.Codex()
_TRUST = 'start `codex` and trust the hooks at "Hooks need review", or with /hooks'


class Codex(Wiring):
    name, title = _HARNESS.name, _HARNESS.title
    tool_event = "PostToolUse"

    def is_present(self, settings: Settings) -> bool:
        return _house(settings).is_dir() or bool(shutil.which("codex", path=settings.env.get("PATH")))

    def install(self, settings: Settings, *, force: bool) -> list[Change]:
        return [_server(settings, force=force).install(settings), _hooks(settings).install(settings)]

    def uninstall(self, settings: Settings) -> list[Change]:
        houses = entries.everywhere(settings, "CODEX_HOME", _house, "config.toml", "hooks.json")
        return [config(each).uninstall(settings) for each in houses for config in (_server, _hooks)]

    def next_steps(self, settings: Settings) -> list[str]:
        if _hooks(settings).is_installed() and not _untrusted(settings):
            return []
        return [f"Only you may let Codex run hooks: {_TRUST}. Until then it is shown no mail, and is not woken."]

    def wired_server(self, settings: Settings) -> list[str] | None:
        return entries.wired_server(_config(settings), "mcp_servers")

    def wired_hook(self, settings: Settings) -> list[str] | None:
        hooks = entries.read(_hooks(settings).path)
        return entries.wired_hook(hooks, self.tool_event, _HARNESS.hook_shell(settings))

    def checks(self, settings: Settings) -> list[Finding]:
        server, hooks = _server(settings), _hooks(settings)
        if not entries.is_wired(settings, server, hooks):
            return []
        found = entries.faults(self.name, server, works=entries.server_works(_config(settings), "mcp_servers"))
        found += entries.faults(self.name, hooks, works=entries.hooks_work(entries.read(hooks.path), codex.MOMENTS))
        found += barriers.codex(_house(settings))
        if not found and (events := _untrusted(settings)):
            detail = f"Codex skips the hooks for {', '.join(events)}, as they are not trusted, or are turned off"
            found = [Finding(WARNING, detail, _TRUST)]
        return found or [Finding(OK, f"the Guichet and the hooks are in {_house(settings)}")]


def _house(settings: Settings) -> Path:
    return Path(_HARNESS.house(settings))


def _server(settings: Settings, *, force: bool = False) -> Config:
    # Codex passes a server only the variables that it lists.
    defaults = {"env_vars": [*paths.OFFICE_VARIABLES, "CODEX_HOME"], "tool_timeout_sec": entries.TOOL_SECONDS}

    def add(text: str) -> str:
        config = tomlkit.parse(text)
        if "mcp_servers" not in config:
            config["mcp_servers"] = tomlkit.table(is_super_table=True)
        entries.add_server(config["mcp_servers"], entries.server(), defaults, force=force, expands=False)
        return _checked(tomlkit.dumps(config), text)

    def remove(text: str) -> str:
        entries.remove_server(config := tomlkit.parse(text), "mcp_servers")
        return _checked(tomlkit.dumps(config), text)

    return Config(what="MCP server", path=_house(settings) / "config.toml", add=add, remove=remove)


def _checked(new: str, old: str) -> str:
    """TOML has many ways to write a table, and an edit of a rare one could move the user's keys."""
    before, after = tomllib.loads(old), tomllib.loads(new)
    for config in (before, after):
        config.setdefault("mcp_servers", {}).pop(entries.SERVER, None)
    if before != after:
        raise ValueError("the edit would disturb other settings")
    return new


def _hooks(settings: Settings) -> Config:
    command = shlex.join(programs.hook(_HARNESS.name))  # Codex asks for trust again if a word of it changes
    hooks = {
        event: {"type": "command", "command": command, "timeout": 3 if moment in ("interrupt", "end") else 10}
        for event, moment in codex.MOMENTS.items()
    }
    hooks[Codex.tool_event]["command"] = f"exec {shlex.join(programs.behind('idle-shared.sh', _HARNESS.name))}"

    def add(config: Json) -> None:
        entries.add_hooks(config, hooks, {"PreToolUse": codex.QUESTION_TOOL})
        entries.add_edit_hooks(config, _HARNESS, {"timeout": 10})

    path = _house(settings) / "hooks.json"
    return Config(what="hooks", path=path, add=json_edit(add), remove=json_edit(entries.remove_hooks))


def _config(settings: Settings) -> Json:
    return entries.read(_house(settings) / "config.toml")


def _untrusted(settings: Settings) -> list[str]:
    """The events for whose hook no trust is on file. Whether its hash still matches, only Codex knows."""
    path, config = _hooks(settings).path, _config(settings)
    hooks = jsontext.loads(changes.text_of(path))["hooks"]
    return [
        event
        for event in dict.fromkeys([*codex.MOMENTS, *programs.edit_hooks(_HARNESS)])
        if not all(_is_trusted(config, path, place) for place in _our_places(hooks, event))
    ]


def _our_places(hooks: Json, event: str) -> Iterator[str]:
    """As Codex names them: `post_tool_use:1:0` is the first hook in the second group of PostToolUse."""
    name = re.sub("(?<=.)(?=[A-Z])", "_", event).lower()
    for group_number, group in enumerate(hooks.get(event, [])):
        for number, hook in enumerate(group.get("hooks", [])):
            if programs.is_ours(hook):
                yield f"{name}:{group_number}:{number}"


def _is_trusted(config: Json, path: Path, place: str) -> bool:
    spellings = (path, path.parent.resolve() / path.name)
    states = [entries.value_at(config, "hooks", "state", f"{file}:{place}") for file in spellings]
    is_off = any(entries.value_at(state, "enabled") is False for state in states)
    return not is_off and any(entries.value_at(state, "trusted_hash") for state in states)
