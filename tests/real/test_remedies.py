"""What keeps us out of a real client is named, and what we tell its user to do lets us in."""

import contextlib
import json
import re
import tomllib

import pytest

from tests.rigs import say, shell, wait_until
from tests.rigs.clients.base import merge_json
from tests.support import BIN
from valxos.host.settings import Settings
from valxos.upkeep.wirings import WIRINGS

from . import plugin, wired
from .wired import SERVER


def has_our_tools(client):
    request = client.once("LIST-TOOLS").seen()[-1]
    return any("valxos" in tool for tool in request.tools)


def failures(rig, name):
    """The doctor's one check, without its slow ones."""
    with contextlib.chdir(rig.project):
        return [each for each in WIRINGS[name].checks(Settings()) if each.status == "failed"]


def quoted(text):
    return re.findall("`(.*?)`", text)


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text if isinstance(text, str) else json.dumps(text))
    return path


def claude_connects(rig):
    """Its first request may go before its servers are up, so that would prove nothing."""
    rig.claude.trust(rig.project)
    listing = rig.run(rig.claude.program, "mcp", "list", env=rig.claude.environment("list"), timeout=180).stdout
    return any("valxos" in line and "Connected" in line for line in listing.splitlines())


def test_claude_codes_list_of_allowed_servers(rig):
    plugin.install(rig, allowedMcpServers=[{"serverName": "github"}])
    assert not claude_connects(rig)
    (entry,) = quoted(failures(rig, "claude")[0].remedy)
    rig.claude.settings({"allowedMcpServers": [json.loads(entry)]})
    assert claude_connects(rig) and not failures(rig, "claude")


def test_a_projects_settings_keep_us_out_of_claude_code(rig):
    plugin.install(rig)
    name = "plugin:valxos-messenger:valxos-messenger"
    server = json.loads((plugin.plugin_folder(rig) / ".mcp.json").read_text())["mcpServers"]["valxos-messenger"]
    denied = {"deniedMcpServers": [{"serverCommand": [server["command"], *server["args"]]}]}
    path = put(rig.project / ".claude/settings.json", denied)
    assert str(path) in failures(rig, "claude")[0].detail and not claude_connects(rig)
    path.unlink()
    merge_json(rig.home / ".claude.json", {"projects": {str(rig.project): {"disabledMcpServers": [name]}}})
    assert "/mcp" in failures(rig, "claude")[0].remedy and not claude_connects(rig)


def test_a_projects_config_keeps_us_out_of_codex(rig):
    codex = wired.install(rig, "codex")
    path = put(rig.project / ".codex/config.toml", f"[mcp_servers.{SERVER}]\nenabled = false\n")
    assert str(path) in failures(rig, "codex")[0].remedy and not has_our_tools(codex)
    put(path, "")
    assert has_our_tools(codex)


@pytest.mark.parametrize(("name", "file"), [("codex", ".codex/hooks.json"), ("gemini", ".gemini/settings.json")])
def test_a_byte_order_mark_that_the_client_cannot_read(rig, name, file):
    client, path = wired.install(rig, name), rig.home / file
    text = path.read_text().replace("\n", "\r\n")
    path.write_bytes(text.encode("utf-8-sig"))
    assert "without BOM" in failures(rig, name)[0].remedy
    path.write_bytes(text.encode())
    plugin.turn(client.terminal())
    assert not failures(rig, name) and len(plugin.chairs(rig)) == 1


def test_a_projects_list_of_allowed_servers_keeps_us_out_of_gemini(rig):
    gemini = wired.install(rig, "gemini")
    path = put(rig.project / ".gemini/settings.json", {"mcp": {"allowed": ["github"]}})
    assert not has_our_tools(gemini)
    merge_json(path, {"mcp": {"allowed": [json.loads(*quoted(failures(rig, "gemini")[0].remedy))]}})
    assert has_our_tools(gemini)


def test_a_projects_permissions_keep_us_out_of_opencode(rig):
    opencode = wired.install(rig, "opencode")
    path = put(rig.project / "opencode.json", {"permission": {"*": "deny", "bash": "allow"}})
    assert not has_our_tools(opencode)
    merge_json(path, {"permission": json.loads("{" + quoted(failures(rig, "opencode")[0].remedy)[0] + "}")})
    assert has_our_tools(opencode) and not failures(rig, "opencode")


def send_from_its_shell(rig, client):
    """Gives what the command said."""
    number = len(rig.sessions)
    rig.model.on(f"SEND-{number}", shell(f"{BIN}/valxos-send --to bo FROM-INSIDE --text"), say("DONE"))
    return client.once(f"SEND-{number}").seen()[-1].new_text


def letters_for_bo(rig):
    return plugin.cli(rig, "valxos-inbox", who="bo")["count"]


@pytest.mark.parametrize(
    "chosen",
    [
        {"sandbox_mode": "workspace-write"},
        {"default_permissions": ":workspace"},
        {"default_permissions": "mine", "permissions": {"mine": {"extends": ":workspace"}}},
    ],
    ids=["older settings", "built-in profile", "own profile"],
)
def test_the_remedy_for_codexs_sandbox_works(rig, chosen):
    codex = wired.install(rig, "codex")
    codex.settings(chosen)
    said = send_from_its_shell(rig, codex)
    assert "Codex's sandbox" in said and letters_for_bo(rig) == 0
    codex.settings(tomllib.loads("\n".join(quoted(said.partition("have the user")[2]))))
    send_from_its_shell(rig, codex)
    assert letters_for_bo(rig) == 1


def test_the_remedy_for_claude_codes_sandbox_works(rig):
    plugin.install(rig, sandbox={"enabled": True, "failIfUnavailable": True, "enableWeakerNestedSandbox": True})
    said = send_from_its_shell(rig, rig.claude)
    assert "Claude Code's sandbox" in said and letters_for_bo(rig) == 0
    rig.claude.settings(json.loads(quoted(said.partition("have the user")[2])[0]))
    send_from_its_shell(rig, rig.claude)
    assert letters_for_bo(rig) == 1


def test_whoever_writes_to_an_sdks_host_is_told_how_it_gets_mail(rig):
    plugin.install(rig)
    sdk = {"CLAUDE_CODE_ENTRYPOINT": "sdk-py"}
    rig.claude.streaming(env=sdk)
    wait_until(lambda: plugin.chairs(rig), "its chair")
    sent = plugin.send(rig, "project", "FOR-THE-HOST")
    advised = dict(re.findall(r"(VALXOS_\w+)=(\w+)", sent["attente"]["message"]))
    rig.model.on("FOR-THE-HOST", plugin.ack)
    rig.claude.streaming(env=sdk | advised).prompt("START")
    plugin.wait_acked(rig, sent)
    rig.model.on("WHILE-IDLE", plugin.ack)
    plugin.wait_acked(rig, plugin.send(rig, "project", "WHILE-IDLE"))
