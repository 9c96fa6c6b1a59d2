"""The files of the Claude Code plugin, rendered for this installation's interpreter."""

import json
import shlex
from pathlib import Path

from ... import __version__
from ...harnesses import claude
from ...host import files
from ...host.settings import Settings
from ...model.record import Json
from .. import changes, ledger, programs
from . import entries

NAME = "valxos-messenger"
SERVER = f"plugin:{NAME}:{NAME}"  # as the client lists it
ALLOW_RULE = f"mcp__plugin_{NAME}_{NAME}"
_SOURCES = programs.PACKAGE / "hooks"
_ABOUT = "A post office for coding agents: mail that wakes its reader, and returns until it is acknowledged."
_EVENTS = ("SessionStart", "UserPromptSubmit", "PostToolBatch", "Stop", "StopFailure", "SessionEnd")
_FOR_THE_PERSON = {"PermissionRequest": "", "UserPromptExpansion": claude.MAIL_COMMAND}  # with their matchers
_BASIC_EVENTS = ("SessionStart", "UserPromptSubmit", "PostToolBatch", "Stop", "SessionEnd")


def folder(settings: Settings) -> Path:
    return ledger.data_folder(settings) / "plugin"


def render() -> dict[str, str]:
    """The text of each file, by its path in the plugin. The folder is also a marketplace of one."""
    owner, (python, *arguments) = {"name": "VALXOS"}, programs.guichet()
    declared: dict[str, object] = {
        ".claude-plugin/plugin.json": {
            "name": NAME,
            "version": __version__,
            "description": _ABOUT,
            "author": owner,
            "license": "AGPL-3.0-only",
        },
        ".claude-plugin/marketplace.json": {
            "name": NAME,
            "owner": owner,
            "description": _ABOUT,
            "plugins": [{"name": NAME, "source": "./", "description": _ABOUT}],
        },
        ".mcp.json": {"mcpServers": {NAME: {"command": python, "args": arguments}}},
        "hooks/hooks.json": {"hooks": _hooks()},
        "monitors/monitors.json": [
            {
                "name": f"{NAME}-inbox",
                "command": "exec " + shlex.join(programs.messenger("monitor", "--plugin")),
                "description": "New mail",
            }
        ],
    }
    copied = {str(path.relative_to(_SOURCES / "claude")): path for path in sorted(_SOURCES.glob("claude/**/*.md"))}
    copied |= {f"hooks/{script}": _SOURCES / script for script in ("idle.sh", "edit.sh")}
    return {
        **{name: json.dumps(value, indent=2, ensure_ascii=False) + "\n" for name, value in declared.items()},
        **{name: path.read_text(encoding="utf-8") for name, path in copied.items()},
    }


def is_linked_at(path: Path) -> bool:
    """Whether an install made this link, perhaps in another home that shares the config folder."""
    return path.is_symlink() and path.readlink().parts[-2:] == (NAME, "plugin")


def is_current(folder: Path) -> bool:
    return changes.write_folder("plugin", folder, render()).make is None


def works(folder: Path) -> bool:
    """Whether the plugin there carries mail, even if an earlier version wrote it."""
    servers, hooks = (files.read_object(str(folder / name)) for name in (".mcp.json", "hooks/hooks.json"))
    return (
        all((folder / name).is_file() for name in (".claude-plugin/plugin.json", "hooks/idle.sh"))
        and programs.runs_this_installation(entries.value_at(servers, "mcpServers", NAME))
        and all(programs.runs_this_installation(entries.value_at(hooks, "hooks", event)) for event in _BASIC_EVENTS)
    )


def declared(folder: Path, file: str, *keys: str | int) -> list[str] | None:
    """A command line in the installed plugin, if there is one: that is what sessions run."""
    if not folder.exists():
        return None
    entry = json.loads(changes.text_of(folder / file))
    for key in keys:
        entry = entry[key]
    return [word.replace("${CLAUDE_PLUGIN_ROOT}", str(folder)) for word in (entry["command"], *entry["args"])]


def _hooks() -> Json:
    events = (*_EVENTS, *_FOR_THE_PERSON)
    hooks = {event: [entries.group_of(_hook(event), _FOR_THE_PERSON.get(event))] for event in events}
    for event, (tools, command) in programs.edit_hooks(claude.ClaudeCode(), "${CLAUDE_PLUGIN_ROOT}/hooks").items():
        hooks.setdefault(event, []).append(entries.group_of(_entry(command), tools))
    return hooks


def _hook(event: str) -> Json:
    command = programs.hook("claude")
    if event == "PostToolBatch":
        command = ["/bin/sh", "${CLAUDE_PLUGIN_ROOT}/hooks/idle.sh", *command]
    return _entry(command, 10) if event == "SessionStart" else _entry(command)


def _entry(command: list[str], seconds: int = 5) -> Json:
    """In exec form, so that the hook is the session's own child and no shell is started for it."""
    return {"type": "command", "command": command[0], "args": command[1:], "timeout": seconds}
