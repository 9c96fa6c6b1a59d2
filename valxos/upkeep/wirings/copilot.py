"""Wiring Copilot CLI: the Guichet in `mcp-config.json`, a file of hooks, and the extension that wakes it."""

import json
from pathlib import Path

from ...harnesses import copilot
from ...host.settings import Settings
from ...model.record import Json
from .. import changes, programs
from ..changes import Change
from ..configs import Config, json_edit
from ..findings import OK, Finding, reinstall
from . import barriers, entries, scripts
from .base import Wiring

_HARNESS = copilot.Copilot()
_HOOKS, _EXTENSION = "hooks/valxos-messenger.json", "extensions/valxos-messenger/extension.mjs"
_MARK = "valxos.hooks.hook"
_WAKING = "Mail can wake Copilot CLI only with its experimental features on: `copilot config experimental true`"


class Copilot(Wiring):
    name, title = _HARNESS.name, _HARNESS.title
    tool_event = "PostToolUse"
    home_spellings = ("$HOME", "${HOME}")

    def is_present(self, settings: Settings) -> bool:
        """By its folder alone: the `copilot` on a PATH may be AWS's."""
        return _house(settings).is_dir()

    def install(self, settings: Settings, *, force: bool) -> list[Change]:
        files = (changes.write_file(*each, mark=_MARK, force=force) for each in _files(settings))
        return [_server(settings, force=force).install(settings), *files]

    def uninstall(self, settings: Settings) -> list[Change]:
        plan = []
        for each in entries.everywhere(settings, "COPILOT_HOME", _house, "mcp-config.json"):
            plan += [changes.remove_file(what, path, mark=_MARK) for what, path, _ in _files(each)]
            plan.append(_server(each).uninstall(settings))
        return plan

    def next_steps(self, settings: Settings) -> list[str]:
        steps = ["Restart Copilot CLI if it is running.", *([] if _is_experimental(settings) else [f"{_WAKING}."])]
        if name := _variables(settings).get("VALXOS_SELF"):
            steps.append(
                f"Every session of Copilot CLI is named {name}. To name each after its worktree, "
                f"take VALXOS_SELF out of {_server(settings).path} and install again."
            )
        return steps

    def wired_server(self, settings: Settings) -> list[str] | None:
        return entries.wired_server(entries.read(_server(settings).path), "mcpServers")

    def wired_hook(self, settings: Settings) -> list[str] | None:
        hooks = entries.value_at(entries.read(_house(settings) / _HOOKS), "hooks", self.tool_event)
        hook = hooks[0] if isinstance(hooks, list) and hooks and programs.is_ours(hooks[0]) else None
        return list(programs.texts_in([entries.value_at(hook, "exec"), entries.value_at(hook, "args")])) or None

    def checks(self, settings: Settings) -> list[Finding]:
        server, files = _server(settings), _files(settings)
        has_files = any(_MARK in changes.text_of(path) for _, path, _ in files)
        if not (has_files or entries.is_wired(settings, server)):
            return []
        works = entries.server_works(entries.read(server.path), "mcpServers")
        if works and not (has_files or server.was_edited(settings)):  # its user pasted the server in
            return [entries.something_new(server.path, reinstall(self.name))]
        found = entries.faults(self.name, server, works=works) + list(barriers.copilot(_house(settings)))
        found += [fault for _, path, text in files for fault in scripts.faults(self.name, path, text)]
        detail = f"the Guichet, the hooks and the extension are in {_house(settings)}"
        return found or [Finding(OK, detail if _is_experimental(settings) else f"{detail}. {_WAKING}")]


def _house(settings: Settings) -> Path:
    return Path(_HARNESS.house(settings))


def _is_experimental(settings: Settings) -> bool:
    return entries.read(_house(settings) / "settings.json").get("experimental") is True


def _server(settings: Settings, *, force: bool = False) -> Config:
    def add(config: Json) -> None:
        defaults = {"type": "local", "tools": ["*"], "timeout": entries.TOOL_SECONDS * 1000}
        servers = config.setdefault("mcpServers", {})
        entries.add_server(servers, entries.server(), defaults, force=force)
        servers[entries.SERVER].setdefault("timeout", defaults["timeout"])  # the block that users pasted had none

    remove = json_edit(lambda config: entries.remove_server(config, "mcpServers"))
    return Config(what="MCP server", path=_house(settings) / "mcp-config.json", add=json_edit(add), remove=remove)


def _variables(settings: Settings) -> Json:
    """Those of ours that the user gave to the server. The hooks must have the same name, and the same office."""
    entry = entries.value_at(entries.read(_server(settings).path), "mcpServers", entries.SERVER)
    given = entries.value_at(entry, "env") if programs.is_ours(entry) else None
    pairs = given.items() if isinstance(given, dict) else ()
    return {name: value for name, value in pairs if name.startswith(("VALXOS_", "CC2CC_"))}


def _files(settings: Settings) -> list[tuple[str, Path, str]]:
    """What each file of ours is, its path, and its text."""
    variables = _variables(settings)
    hooks = json.dumps({"version": 1, "hooks": _hooks(variables)}, indent=2, ensure_ascii=False) + "\n"
    extension = scripts.render(_HARNESS, VARIABLES=variables)
    return [("hooks", _house(settings) / _HOOKS, hooks), ("extension", _house(settings) / _EXTENSION, extension)]


def _hooks(variables: Json) -> Json:
    def entry(program: str, *arguments: str, **fields: str) -> Json:
        """It is run with no shell, and so with no start-up file that might print."""
        return {"type": "command", **fields, "exec": program, "args": arguments, "env": variables, "timeoutSec": 10}

    plain, after_a_tool = programs.hook(_HARNESS.name), programs.behind("idle-shared.sh", _HARNESS.name)
    hooks = {event: [entry(*(after_a_tool if at == "tool" else plain))] for event, at in copilot.MOMENTS.items()}
    hooks["Notification"] = [entry(*plain, matcher="|".join(copilot.DIALOGS))]
    for event, (tools, command) in programs.edit_hooks(_HARNESS).items():
        # Any exit code but 0 would refuse the edit.
        hooks.setdefault(event, []).append(entry("/bin/sh", "-c", '"$@" || :', "sh", *command, matcher=tools))
    allow = str(programs.PACKAGE / "hooks/copilot/allow.sh")
    hooks["permissionRequest"] = [entry("/bin/sh", allow, matcher=f"{entries.SERVER}/.*")]
    return hooks
