"""Wiring Claude Code: the plugin, its link in the config folder, and the allow rule for its tools."""

import json
import os
import re
import shutil
from fnmatch import fnmatchcase
from pathlib import Path

from ...harnesses.claude import registry
from ...host import files, longletters, paths
from ...host.settings import Settings
from ...model.errors import Refusal
from ...model.record import Json
from .. import changes, programs
from ..changes import Change
from ..configs import Config, json_edit, prune
from ..findings import FAILED, FORCE_INSTALL, INSTALL, OK, WARNING, Finding
from ..ledger import EDITS, LINKS, Ledger
from . import barriers, entries, plugin, statusline
from .base import Wiring

PLUGIN_ID = f"{plugin.NAME}@skills-dir"
_SKIP_SERVERS = "CLAUDE_CODE_SKIP_PLUGIN_MCP_SERVERS"


class Claude(Wiring):
    name, title = "claude", "Claude Code"
    tool_event = "PostToolBatch"

    def __init__(self, *, enable: bool = True, status_line: bool = False) -> None:
        self._status_line = status_line
        self._enable = enable  # a linked plugin is on unless its user has turned it off

    def left_off(self) -> "Claude":
        return Claude(enable=False)

    def with_status_line(self) -> "Claude":
        return Claude(enable=self._enable, status_line=True)

    @staticmethod
    def link(settings: Settings) -> Path:
        return _house(settings) / "skills" / plugin.NAME

    @staticmethod
    def old_link(settings: Settings) -> Path:
        return _house(settings) / "skills" / "cc2cc-v2"

    @staticmethod
    def folder(settings: Settings) -> Path:
        return plugin.folder(settings)

    def wired_server(self, settings: Settings) -> list[str] | None:
        return plugin.declared(plugin.folder(settings), ".mcp.json", "mcpServers", plugin.NAME)

    def wired_hook(self, settings: Settings) -> list[str] | None:
        return plugin.declared(plugin.folder(settings), "hooks/hooks.json", "hooks", self.tool_event, 0, "hooks", 0)

    def program_version(self, settings: Settings) -> str:
        """Read from where it is installed: to run it would let it write to its config."""
        if not (found := shutil.which("claude", path=settings.env.get("PATH", ""))):
            return "unavailable"
        program = Path(os.path.realpath(found))
        manifests = [files.read_object(str(folder / "package.json")) for folder in program.parents[:2]]
        versions = [program.name, program.parent.name, *(each.get("version", "") for each in manifests)]
        return next((each for each in versions if re.fullmatch(r"\d+\.\d+\.\d+\S*", str(each))), "unavailable")

    def is_present(self, settings: Settings) -> bool:
        return True  # the plugin then works from the day that Claude Code is installed

    def install(self, settings: Settings, *, force: bool) -> list[Change]:
        ledger, path, folder = Ledger(settings), Claude.link(settings), plugin.folder(settings)
        if plugin.is_linked_at(path) and plugin.is_current(path):
            linked = Change(what="plugin link", path=str(path), status=changes.UNCHANGED, target=str(path.resolve()))
        else:
            ours = ledger.made_link(path) or plugin.is_linked_at(path)
            linked = changes.link("plugin link", path, folder, force=force, ours=ours)
        if linked.aside:  # beside the link, it would be loaded as a second plugin
            linked = linked.replace(aside=str(ledger.backups / Path(linked.aside).name))
        config = _settings(settings, _house(settings), enable=self._enable and not _other_copies(settings))
        config = statusline.added_to(config, settings, wanted=self._status_line)
        plan = [changes.write_folder("plugin", folder, plugin.render()), linked, config.install(settings)]
        if (servers := _node_servers(_state_file(settings), force=force)).is_outdated():
            plan.append(servers.install(settings))
        if os.path.lexists(old := Claude.old_link(settings)):
            detail = "remove it, or sessions load the old plugin too"
            plan.append(Change(what="old plugin link", path=str(old), status=changes.KEPT, detail=detail))
        return plan

    def uninstall(self, settings: Settings) -> list[Change]:
        """From every config folder, as they share the one plugin."""
        ledger, folder = Ledger(settings), plugin.folder(settings)
        noted = [Path(path) for path in ledger.section(LINKS) if path.endswith(f"/skills/{plugin.NAME}")]
        plan = []
        for path in dict.fromkeys([Claude.link(settings), *noted]):
            plan.append(changes.remove_if("plugin link", path, ours=changes.leads_to(path, folder)))
            config = _settings(settings, path.parent.parent)
            if config.was_edited(settings):  # else the rules are the user's own
                plan.append(config.uninstall(settings))
        states = [Path(path) for path in ledger.section(EDITS) if path.endswith("/.claude.json")]
        plan += [_node_servers(path, force=False).uninstall(settings) for path in states]
        return [*plan, changes.remove_folder("plugin", folder)]

    def next_steps(self, settings: Settings) -> list[str]:
        return [
            "Start `claude` in two projects (restart sessions that are running), and ask one to write to the other.",
            "The allow rule lets a woken session use its mail tools without stalling at a permission prompt.",
        ]

    def checks(self, settings: Settings) -> list[Finding]:
        path, folder = Claude.link(settings), plugin.folder(settings)
        if not (os.path.lexists(path) or folder.exists() or _other_copies(settings)):
            return []
        faults = _plugin_faults(settings) + _settings_faults(settings)
        if plugin.works(folder) and (command := self.wired_server(settings)):
            faults += barriers.claude(_house(settings), _state_file(settings), plugin.SERVER, command)
        return faults or [Finding(OK, f"the plugin is on in {_house(settings)}")]


def _house(settings: Settings) -> Path:
    return Path(registry.own_house(settings))


def _state_file(settings: Settings) -> Path:
    """Where `claude mcp add --scope user` writes."""
    custom = settings.env.get("CLAUDE_CONFIG_DIR", "").strip()
    return (_house(settings) if custom else Path(paths.home(settings.env))) / ".claude.json"


def _read_rule(settings: Settings) -> str:
    """For the files of long letters, and nothing else in the office. An absolute rule takes two slashes."""
    folder, home = longletters.folder_of(settings.paths), paths.home(settings.env).rstrip("/")
    pattern = f"~{folder.removeprefix(home)}" if folder.startswith(f"{home}/") else f"/{folder}"
    return "Read({}/**)".format(re.sub(r"[][*?\\]", r"\\\g<0>", pattern))


def _is_read_rule(rule: object) -> bool:
    return isinstance(rule, str) and rule.startswith("Read(") and rule.endswith(f"/{longletters.FOLDER}/**)")


def _user_wrote_allow_rule(settings: Settings, path: Path) -> bool:
    """Whether the file had it before our first edit."""
    note = Ledger(settings).get(EDITS, path)
    before = path if note is None else note["written"] and note["backup"]
    return bool(before) and f'"{plugin.ALLOW_RULE}"' in changes.text_of(Path(before))


def _settings(settings: Settings, house: Path, *, enable: bool = False) -> Config:
    def add(config: Json) -> None:
        allowed = config.setdefault("permissions", {}).setdefault("allow", [])
        for rule in (plugin.ALLOW_RULE, _read_rule(settings)):
            if rule not in allowed:
                allowed.append(rule)
        if enable and config.get("enabledPlugins", {}).get(PLUGIN_ID) is False:
            config["enabledPlugins"][PLUGIN_ID] = True

    def remove(config: Json) -> None:
        statusline.remove(config)
        allowed = config.get("permissions", {}).get("allow", [])
        tools_rule = () if _user_wrote_allow_rule(settings, house / "settings.json") else (plugin.ALLOW_RULE,)
        for rule in [rule for rule in allowed if rule in tools_rule or _is_read_rule(rule)]:
            allowed.remove(rule)
            prune(config, "permissions", "allow")

    return Config(what="allow rule", path=house / "settings.json", add=json_edit(add), remove=json_edit(remove))


def _node_servers(path: Path, *, force: bool) -> Config:
    """The plugin takes the place of an entry that runs the Node program's server."""

    def take_out(config: Json) -> None:
        tables = [scope.get("mcpServers", {}) for scope in (config, *config.get("projects", {}).values())]
        for servers, key, entry in [(table, *item) for table in tables for item in table.items()]:
            if programs.is_the_node_program(entry) and "valxos" in f"{key} {entry}".lower():
                if not force:
                    raise Refusal("conflict", f"its server {key} is the Node program's: add --force to take it out")
                del servers[key]

    def add(text: str) -> str:
        return json_edit(take_out)(text) if programs.is_the_node_program(text) else text  # the file can be huge

    return Config(what="old MCP server", path=path, add=add, remove=lambda text: text)


def _setting(settings: Settings, key: str) -> object:
    try:
        folder = os.getcwd()
    except OSError:
        folder = None
    return registry.setting(key, str(_house(settings)), folder)


def _table(settings: Settings, key: str) -> Json:
    return found if isinstance(found := _setting(settings, key), dict) else {}


def _other_copies(settings: Settings) -> list[str]:
    """Those that `/plugin install` has turned on."""
    enabled = [name for name, on in _table(settings, "enabledPlugins").items() if on]
    return [name for name in enabled if name.partition("@")[0] == plugin.NAME and name != PLUGIN_ID]


def _plugin_faults(settings: Settings) -> list[Finding]:
    path, folder, others = Claude.link(settings), plugin.folder(settings), _other_copies(settings)
    if plugin.is_linked_at(path) and path.exists():
        folder = path.resolve()
    linked, turned_off = changes.leads_to(path, folder), _table(settings, "enabledPlugins").get(PLUGIN_ID) is False
    twins = [*others, *([PLUGIN_ID] if linked and not turned_off else [])]
    twins += [str(each) for each in path.parent.glob("*") if each != path and _is_a_copy(each)]
    faults = []
    if not linked and not others:
        taken = os.path.lexists(path)
        remedy = FORCE_INSTALL if taken else INSTALL
        faults.append(Finding(FAILED, f"{path} {'does not lead to our plugin' if taken else 'is missing'}", remedy))
    elif turned_off and not others:
        faults.append(Finding(FAILED, "the plugin is turned off", f"run `claude plugin enable {PLUGIN_ID}`"))
    if linked and not plugin.works(folder):
        faults.append(Finding(FAILED, f"{folder} is damaged, or was written by another installation", INSTALL))
    elif linked and not plugin.is_current(folder):
        faults.append(entries.something_new(folder, INSTALL))
    if len(twins) > 1:
        faults.append(
            Finding(FAILED, f"sessions load several copies: {', '.join(twins)}", "keep one, and remove the rest")
        )
    if _node_servers(state := _state_file(settings), force=True).is_outdated():
        faults.append(Finding(FAILED, f"{state} runs the Node program's server", FORCE_INSTALL))
    return faults


def _is_a_copy(folder: Path) -> bool:
    manifest = changes.text_of(folder / ".claude-plugin/plugin.json")
    return any(f'"{name}"' in manifest for name in (plugin.NAME, "cc2cc-v2"))


def _names_us(rule: object) -> bool:
    """Whether a permission rule covers a tool that no session can do without."""
    tools = [plugin.ALLOW_RULE, *(f"{plugin.ALLOW_RULE}__{tool}" for tool in barriers.TOOLS)]
    return isinstance(rule, str) and any(fnmatchcase(tool, rule) for tool in tools)


def _settings_faults(settings: Settings) -> list[Finding]:
    config, faults = _settings(settings, _house(settings)), []
    try:
        own = json.loads(changes.text_of(config.path).strip() or "{}")  # with a comment, the client skips all of it
    except (ValueError, RecursionError) as error:
        return [Finding(FAILED, f"{config.path} is not valid JSON ({error})", f"mend it, then {INSTALL}")]
    if plugin.ALLOW_RULE not in str(entries.value_at(own, "permissions", "allow")):
        detail = f"{config.path} has no allow rule, so a woken session stalls at a prompt"
        faults.append(Finding(WARNING, detail, INSTALL))
    elif not config.is_installed():
        faults.append(
            Finding(WARNING, f"install has something new for {config.path}: a rule for long letters", INSTALL)
        )
    for kind, status in (("deny", FAILED), ("ask", WARNING)):
        lists = entries.value_at(own, "permissions", kind), _table(settings, "permissions").get(kind)
        rules = [each for listed in lists if isinstance(listed, list) for each in listed if _names_us(each)]
        if rules:
            detail = f"permissions.{kind} has {rules[0]}, which outranks the allow rule"
            faults.append(Finding(status, detail, "take it out"))
    skip = str(settings.env.get(_SKIP_SERVERS) or _table(settings, "env").get(_SKIP_SERVERS, ""))
    if skip.strip().lower() not in ("", "0", "false", "no", "off"):
        faults.append(Finding(FAILED, f"{_SKIP_SERVERS} is set, {barriers.NO_TOOLS}", "unset it"))
    for key in ("disableAllHooks", "allowManagedHooksOnly"):
        if _setting(settings, key) is True:
            faults.append(Finding(FAILED, f"{key} is on, {barriers.NO_MAIL}", "take it out of the settings"))
    return faults
