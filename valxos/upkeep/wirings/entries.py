"""Our entries in the config of a harness that takes no plugin: one MCP server, and a hook for each event."""

import shlex
import shutil
import tomllib
from collections.abc import Callable, Mapping, MutableMapping
from pathlib import Path
from typing import Any

from ...harnesses.base import Harness
from ...host.settings import Settings
from ...model.errors import Refusal
from ...model.record import Json
from .. import changes, jsontext, programs
from ..configs import Config, prune
from ..findings import FAILED, WARNING, Finding, reinstall
from ..ledger import EDITS, Ledger

SERVER = "valxos_messenger"
TOOL_SECONDS = 660  # a client must not give up on the longest wait for mail


def server() -> Json:
    command, *arguments = programs.guichet()
    return {"command": command, "args": arguments}


def add_server(
    servers: MutableMapping[str, Any], entry: Json, defaults: Json, *, force: bool, expands: bool = True
) -> None:
    """`entry` is kept up to date. The `defaults`, and any other key, are the user's to change.

    So is a command line that starts from `$HOME`, where the harness `expands` that or a shell is asked to.
    """
    if programs.is_portable(servers.get(SERVER)) and (expands or programs.is_portable(servers[SERVER].get("args"))):
        return
    if SERVER in servers and not programs.is_ours(servers[SERVER]):
        if not force:
            raise Refusal("conflict", f"its server {SERVER} runs another program: add --force to replace it")
        del servers[SERVER]
    if SERVER not in servers:
        servers[SERVER] = {**entry, **defaults}
    for key, value in entry.items():
        if servers[SERVER].get(key) != value:
            servers[SERVER][key] = value


def remove_server(config: Json, section: str) -> None:
    if programs.is_ours(config.get(section, {}).get(SERVER)):
        del config[section][SERVER]
        prune(config, section)


def add_hooks(config: Json, hooks: dict[str, Json], matchers: Mapping[str, str] = {}) -> None:
    """After the user's own, and later in the same place: Codex files its trust in a hook by position."""
    for event, hook in hooks.items():
        groups = config.setdefault("hooks", {}).setdefault(event, [])
        ours = [each for group in groups for each in group.get("hooks", []) if programs.is_ours(each)]
        ours = [each for each in ours if programs.is_edit_hook(each) == programs.is_edit_hook(hook)]
        if ours:
            ours[0].update({**hook, "command": ours[0]["command"]} if programs.is_portable(ours[0]) else hook)
        else:
            groups.append(group_of(hook, matchers.get(event)))


def group_of(hook: Json, matcher: str | None) -> Json:
    return {"matcher": matcher, "hooks": [hook]} if matcher else {"hooks": [hook]}


def add_edit_hooks(config: Json, harness: Harness, fields: Json) -> None:
    """`fields` are those that the harness wants beside a hook's command."""
    for event, (tools, command) in programs.edit_hooks(harness).items():
        hook = {"type": "command", "command": f"exec {shlex.join(command)}", **fields}
        add_hooks(config, {event: hook}, {event: tools})


def remove_hooks(config: Json) -> None:
    for event, groups in list(config.get("hooks", {}).items()):
        for group in list(filter(programs.is_ours, groups)) if isinstance(groups, list) else ():
            group["hooks"] = [hook for hook in group["hooks"] if not programs.is_ours(hook)]
            if not group["hooks"]:
                groups.remove(group)
                prune(config, "hooks", event)


def everywhere(settings: Settings, variable: str, house: Callable[[Settings], Path], *files: str) -> list[Settings]:
    """These settings; and, for each other house in which an install edited such a file, those that lead there."""
    edited = Ledger(settings).section(EDITS)
    folders = sorted(path.removesuffix(f"/{file}") for path in edited for file in files if path.endswith(f"/{file}"))
    found = (settings, *(Settings({**settings.env, variable: folder}) for folder in folders))
    return list({house(each).resolve(): each for each in found}.values())


def is_wired(settings: Settings, *configs: Config) -> bool:
    return any(config.has_ours() or config.was_edited(settings) for config in configs)


def faults(name: str, config: Config, *, works: bool) -> list[Finding]:
    """Empty if the file is as an install would leave it. What is older and `works` deserves only a warning."""
    if config.is_installed():
        return []
    if works:
        return [something_new(config.path, reinstall(name))]
    return [Finding(FAILED, f"our {config.what} in {config.path}: {_trouble(config)}", reinstall(name))]


def something_new(path: Path, remedy: str) -> Finding:
    return Finding(WARNING, f"{path} works, but `install` has something new to wire there", remedy)


def server_works(config: Json, section: str) -> bool:
    return programs.runs_this_installation(value_at(config, section, SERVER))


def hooks_work(config: Json, moments: Mapping[str, str]) -> bool:
    """Whether a hook of ours runs at each moment that mail cannot do without. `moments` is by event."""
    events = [event for event in moments if programs.runs_this_installation(value_at(config, "hooks", event))]
    return {moments[event] for event in events} >= {"start", "prompt", "tool", "stop", "end"}


def wired_server(config: Json, section: str) -> list[str] | None:
    """None if it is missing or runs another program, which is not ours to start."""
    entry = value_at(config, section, SERVER)
    if not (isinstance(entry, dict) and programs.is_ours(entry)):
        return None
    return list(programs.texts_in([entry.get("command"), entry.get("args")]))


def wired_hook(config: Json, event: str, shell: str | None) -> list[str] | None:
    for line in programs.texts_in(value_at(config, "hooks", event)):
        if programs.is_ours(line) and not programs.is_edit_hook(line):
            return [shutil.which(shell or "sh") or "/bin/sh", "-c", line]
    return None


def read(path: Path) -> Json:
    """A JSON or TOML config. Empty if it is missing or does not parse."""
    try:
        config = (tomllib if path.suffix == ".toml" else jsontext).loads(changes.text_of(path))
    except (ValueError, RecursionError):
        return {}
    return config if isinstance(config, dict) else {}


def value_at(config: object, *keys: str) -> object:
    for key in keys:
        config = config.get(key) if isinstance(config, dict) else None
    return config


def _trouble(config: Config) -> str:
    if not config.is_outdated():
        return "the file cannot be read"
    return "incomplete, or written by another installation" if config.has_ours() else "missing"
