"""Each setting that keeps us out of a harness is named, with its file, until it is taken out."""

import pytest

from valxos.harnesses.claude import registry
from valxos.host.settings import Settings
from valxos.upkeep.wirings import WIRINGS, barriers

OURS = "valxos_messenger"
PLUGINS = "plugin:valxos-messenger:valxos-messenger"
BARRIERS = [
    ("claude", "api/.claude/settings.local.json", {"allowedMcpServers": []}, "allowedMcpServers"),
    ("claude", "api/.claude/settings.json", {"deniedMcpServers": [{"serverName": PLUGINS}]}, "deniedMcpServers"),
    ("claude", "etc/managed-settings.d/10-mcp.json", {"allowedMcpServers": [{"serverName": "x"}]}, "allowedMcp"),
    ("claude", "etc/managed-mcp.json", {"mcpServers": {}}, "every plugin's server"),
    ("codex", "api/.codex/config.toml", "features.hooks = false", "features.hooks"),
    ("codex", "api/.codex/config.toml", f'mcp_servers.{OURS}.enabled_tools = ["send"]', '"inbox", "ack"'),
    ("codex", "api/.codex/config.toml", f'mcp_servers.{OURS}.disabled_tools = ["ack"]', "disabled_tools"),
    ("codex", "etc/requirements.toml", 'mcp_servers.docs.identity.command = "docs"', "mcp_servers"),
    ("codex", "etc/requirements.toml", "allow_managed_hooks_only = true", "allow_managed_hooks_only"),
    ("copilot", "api/.github/copilot/settings.json", {"disableAllHooks": True}, "disableAllHooks is true"),
    ("copilot", ".copilot/settings.json", {"disabledMcpServers": [OURS]}, "disabledMcpServers"),
    ("gemini", "api/src/.gemini/settings.json", {"mcp": {"excluded": [OURS]}}, "mcp.excluded"),
    ("gemini", "api/src/.gemini/settings.json", {"hooksConfig": {"disabled": ["valxos-messenger"]}}, "disabled"),
    ("gemini", ".gemini/mcp-server-enablement.json", {OURS: {"enabled": False}}, "enabled"),
    ("gemini", "etc/settings.json", {"mcp": {"allowed": ["github"]}}, "mcp.allowed"),
    ("opencode", "api/opencode.jsonc", f'// mine\n{{"mcp": {{"{OURS}": {{"enabled": false}}}}}}', "enabled"),
    ("opencode", "api/.opencode/opencode.json", {"tools": {"valxos*": False}}, "valxos*"),
    ("pi", "api/.pi/settings.json", {"extensions": ["-builtin:mcp"]}, "-builtin:mcp"),
    ("pi", ".pi/agent/settings.json", {"extensions": ["-extensions/valxos-messenger.js"]}, "shown no mail"),
]


@pytest.fixture
def failures(home, messenger, monkeypatch):
    """Of one harness, as seen from a folder inside a repository."""
    monkeypatch.setattr(registry, "MANAGED_FOLDERS", [str(home / "etc")])
    monkeypatch.setattr(barriers, "CODEX_SYSTEM", home / "etc")
    monkeypatch.setattr(barriers, "GEMINI_SYSTEM", [home / "etc/settings.json"])
    messenger("install", "--harness", "claude,codex,copilot,gemini,opencode,pi")
    for folder in ("api/.git", "api/src"):
        (home / folder).mkdir(parents=True)
    monkeypatch.chdir(home / "api/src")
    return lambda name: [f"{f.detail} {f.remedy}" for f in WIRINGS[name].checks(Settings()) if f.status == "failed"]


def test_each_barrier_is_named_with_its_file(failures, write):
    for harness, file, content, words in BARRIERS:
        path = write(file, content)
        (found,) = failures(harness)
        assert words in found and str(path) in found
        path.unlink()
        assert failures(harness) == []


@pytest.mark.parametrize("odd", ["[]", "{", '{"mcp": 1, "tools": [], "permission": "ask", "allowedMcpServers": 1}'])
def test_a_projects_file_of_any_other_shape_is_no_barrier(failures, write, odd):
    for harness, file, *_ in BARRIERS:
        if file.startswith("api/"):
            write(file, odd)
            assert failures(harness) == []
