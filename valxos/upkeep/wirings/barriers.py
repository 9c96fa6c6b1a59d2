"""Settings that keep us out of a harness although it is wired: its user's, a project's or an administrator's.

Each function reads the files that apply in the working folder, and names the setting and its file.
"""

import codecs
import json
import os
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from ...harnesses.claude import registry
from ...host import files, worktree
from ...host.settings import Settings
from ...model.record import Json
from ..findings import FAILED, WARNING, Finding
from .entries import SERVER, read, value_at

Layers = dict[Path, Json]  # each file's settings; the first that has a key wins

NO_TOOLS, NO_MAIL = "so sessions get no mail tools", "so sessions are shown no mail"
TOOLS = ("send", "inbox", "ack")  # no session can do without these
CODEX_SYSTEM = Path("/etc/codex")
GEMINI_SYSTEM = ("/etc/gemini-cli/settings.json", "/Library/Application Support/GeminiCli/settings.json")


def claude(house: Path, state_file: Path, name: str, command: list[str]) -> Iterator[Finding]:
    """`name` and `command` are those of the plugin's server."""
    managed = _read(*registry.managed_files())
    layers = {**managed, **_settings_layers(".claude", house)}
    by_command = {"serverCommand": command}
    for path, denied in _lists(layers, "deniedMcpServers"):
        if by_command in denied or {"serverName": name} in denied:
            yield Finding(FAILED, f"deniedMcpServers in {path} has our server, {NO_TOOLS}", "take it out of that list")
    only_managed = any(values.get("allowManagedMcpServersOnly") is True for values in managed.values())
    lists = _lists(managed if only_managed else layers, "allowedMcpServers")
    if lists and not any(by_command in listed for _, listed in lists):  # that list takes no name with a colon
        detail = f"allowedMcpServers in {lists[0][0]} leaves our server out, {NO_TOOLS}"
        remedy = f"add `{json.dumps(by_command, ensure_ascii=False)}` to that list"
        yield Finding(FAILED, detail, f"{remedy}; your other local servers must then be listed by their commands too")
    for path in (Path(folder, "managed-mcp.json") for folder in registry.MANAGED_FOLDERS):
        if os.path.exists(path):
            yield Finding(FAILED, f"{path} shuts out every plugin's server, {NO_TOOLS}", "ask your administrator")
    projects = read(state_file).get("projects")
    for folder in _project():
        if name in _list_at(projects, str(folder), "disabledMcpServers"):
            yield Finding(FAILED, f"our server is turned off in {folder}, {NO_TOOLS}", "turn it on there with /mcp")


def codex(house: Path) -> Iterator[Finding]:
    project = [folder / ".codex/config.toml" for folder in _project()]
    layers = _read(CODEX_SYSTEM / "managed_config.toml", *project, house / "config.toml", CODEX_SYSTEM / "config.toml")
    yield from _marked(house / "hooks.json", "so Codex skips it, and sessions are shown no mail")
    yield from _switched_off(layers, ("mcp_servers", SERVER, "enabled"), NO_TOOLS)
    yield from _switched_off(layers, ("features", "hooks"), NO_MAIL)
    yield from _left_out(layers, ("mcp_servers", SERVER, "enabled_tools"), TOOLS, NO_TOOLS)
    yield from _shut_out(layers, ("mcp_servers", SERVER, "disabled_tools"), TOOLS, NO_TOOLS)
    required = read(path := CODEX_SYSTEM / "requirements.toml")
    if isinstance(servers := required.get("mcp_servers"), dict) and SERVER not in servers:
        yield Finding(FAILED, f"mcp_servers in {path} leaves {SERVER} out, {NO_TOOLS}", "ask your administrator")
    if required.get("allow_managed_hooks_only") is True:
        yield Finding(FAILED, f"allow_managed_hooks_only is on in {path}, {NO_MAIL}", "ask your administrator")


def copilot(house: Path) -> Iterator[Finding]:
    layers = _settings_layers(".github/copilot", house)
    yield from _switched_off(layers, ("disableAllHooks",), NO_MAIL, by=True)
    yield from _shut_out(layers, ("disabledMcpServers",), [SERVER], NO_TOOLS)


def gemini(settings: Settings, house: Path, hook_name: str) -> Iterator[Finding]:
    system = [named] if (named := settings.env.get("GEMINI_CLI_SYSTEM_SETTINGS_PATH")) else list(GEMINI_SYSTEM)
    project = [folder / ".gemini/settings.json" for folder in _project()[:1]]
    layers = _read(*system, *project, house / "settings.json")
    yield from _marked(house / "settings.json", "so Gemini CLI does not start")
    yield from _switched_off(layers, ("hooksConfig", "enabled"), NO_MAIL)
    yield from _shut_out(layers, ("hooksConfig", "disabled"), [hook_name], NO_MAIL)
    yield from _left_out(layers, ("mcp", "allowed"), [SERVER], NO_TOOLS)
    yield from _shut_out(layers, ("mcp", "excluded"), [SERVER], NO_TOOLS)
    yield from _left_out(layers, ("mcpServers", SERVER, "includeTools"), TOOLS, NO_TOOLS)
    yield from _shut_out(layers, ("mcpServers", SERVER, "excludeTools"), TOOLS, NO_TOOLS)
    yield from _switched_off(_read(house / "mcp-server-enablement.json"), (SERVER, "enabled"), NO_TOOLS)


def opencode(house: Path) -> Iterator[Finding]:
    folders = [*(each for folder in _project() for each in (folder / ".opencode", folder)), house]
    layers = _read(*(folder / file for folder in folders for file in ("opencode.jsonc", "opencode.json")))
    yield from _switched_off(layers, ("mcp", SERVER, "enabled"), NO_TOOLS)
    for table, refusal, consent in (("tools", False, "true"), ("permission", "deny", '"allow"')):
        for path, pattern in dict.fromkeys(_deciding_patterns(layers, table)):
            if layers[path][table][pattern] == refusal:
                detail = f"{table} in {path} turns off {pattern}, {NO_TOOLS}"
                yield Finding(FAILED, detail, f'put `"{SERVER}_*": {consent}` last in that table')


def pi(house: Path, extension: Path) -> Iterator[Finding]:
    folders = [*(folder / ".pi" for folder in _project()), house]
    layers = _read(*(folder / "settings.json" for folder in folders))
    yield from _shut_out(layers, ("extensions",), ["-builtin:mcp"], NO_TOOLS)
    yield from _shut_out(layers, ("extensions",), [f"-{extension}", f"-{extension.relative_to(house)}"], NO_MAIL)
    for path, values in _read(*(folder / "mcp.json" for folder in folders)).items():
        if any(name.replace("-", "_") == SERVER for name in _table(values, "mcpServers")):
            detail = f"{path} has a server {SERVER}, which replaces the one that our extension registers"
            yield Finding(WARNING, detail, "take it out of that file")


def _deciding_patterns(layers: Layers, table: str) -> Iterator[tuple[Path, str]]:
    """For each of our tools, the last pattern that matches it, which is the one that OpenCode obeys."""
    patterns = [(path, pattern) for path in reversed(layers) for pattern in _table(layers[path], table)]
    for tool in TOOLS:
        if matching := [(path, pattern) for path, pattern in patterns if fnmatchcase(f"{SERVER}_{tool}", pattern)]:
            yield matching[-1]


def _marked(path: Path, so: str) -> Iterator[Finding]:
    """Some editors put the mark there. We read past it, and these clients do not."""
    if (files.read_small(str(path)) or b"").startswith(codecs.BOM_UTF8):
        yield Finding(FAILED, f"{path} starts with a byte-order mark, {so}", "save it as UTF-8 without BOM")


def _switched_off(layers: Layers, keys: tuple[str, ...], so: str, *, by: bool = False) -> Iterator[Finding]:
    path = next((path for path, values in layers.items() if value_at(values, *keys) is not None), None)
    if path and value_at(layers[path], *keys) is by:
        yield Finding(FAILED, f"{'.'.join(keys)} is {json.dumps(by)}, {so}", f"take it out of {path}")


def _left_out(layers: Layers, keys: tuple[str, ...], needed: Sequence[str], so: str) -> Iterator[Finding]:
    for path, listed in _lists(layers, *keys)[:1]:
        if missing := ", ".join(json.dumps(name) for name in needed if name not in listed):
            yield Finding(FAILED, f"{'.'.join(keys)} in {path} leaves us out, {so}", f"add `{missing}` to that list")


def _shut_out(layers: Layers, keys: tuple[str, ...], needed: Sequence[str], so: str) -> Iterator[Finding]:
    for path, listed in _lists(layers, *keys):
        if barred := ", ".join(name for name in needed if name in listed):
            yield Finding(FAILED, f"{'.'.join(keys)} in {path} has {barred}, {so}", "take that out of the list")


def _project() -> list[Path]:
    """The working folder, and those above it in its worktree."""
    try:
        folder = Path.cwd()
    except OSError:
        return []
    root = worktree.around(str(folder)).root
    return [each for each in (folder, *folder.parents) if each.is_relative_to(root)]


def _read(*paths: Path | str) -> Layers:
    return {Path(path): read(Path(path)) for path in paths}


def _settings_layers(in_project: str, house: Path) -> Layers:
    project = [folder / in_project / file for folder in _project() for file in ("settings.local.json", "settings.json")]
    return _read(*project, house / "settings.json")


def _lists(layers: Layers, *keys: str) -> list[tuple[Path, list[object]]]:
    return [(path, found) for path, values in layers.items() if isinstance(found := value_at(values, *keys), list)]


def _list_at(values: object, *keys: str) -> list[object]:
    return found if isinstance(found := value_at(values, *keys), list) else []


def _table(values: Json, key: str) -> Json:
    return found if isinstance(found := values.get(key), dict) else {}
