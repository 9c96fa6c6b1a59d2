"""valxos-messenger install and uninstall."""

import json
import os
import re
import sys
from pathlib import Path

import pytest

from tests.support import run
from valxos.host.settings import Settings
from valxos.model.errors import Refusal
from valxos.upkeep import launchers
from valxos.upkeep.wirings.plugin import ALLOW_RULE

READ_RULE = "Read(~/.valxos-messenger/long-letters/**)"
THEIRS = '{\n// mine\n"hooks": {"Stop": [{"hooks": [{"command": "say"}]}]},\n"permissions": {"allow": ["Read"]}\n}\n'


def statuses(done, what):
    return {change["status"] for change in done.json["changes"] if change["what"] == what}


@pytest.mark.slow
def test_a_new_user_installs_gets_mail_and_uninstalls_without_losing_it(home, snapshot):
    done = run("valxos-messenger", "install").json
    assert (done["ok"], done["mode"], done["doctorVerdict"], done["pluginOk"]) == (True, "install", True, True)
    assert [link["status"] for link in done["cliLinks"]] == ["linked"] * 22
    run(home / ".local/bin/valxos-send", "--to", "bo", "hello", who="cy")
    assert run("valxos-messenger", "uninstall").json["ok"]
    assert snapshot() == {}
    assert run("valxos-inbox", who="bo").json["messages"][0]["body"] == "hello"


def test_others_entries_survive_ours_appear_once_and_the_dry_run_is_the_real_change(home, messenger, snapshot, write):
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").symlink_to(real := write("dotfiles/claude.json", THEIRS))
    write(".local/bin/their-tool", "")
    before = snapshot(office=True)
    dry = messenger("install", "--dry-run", "--systemd").json
    assert snapshot(office=True) == before
    first = messenger("install", "--systemd").json
    assert [{**c, "detail": ""} for c in dry["changes"]] == [{**c, "detail": ""} for c in first["changes"]]
    (diff,) = (change["detail"] for change in dry["changes"] if change["what"] == "allow rule")
    assert diff.splitlines()[1][1:] in real.read_text().splitlines()
    installed = snapshot()
    assert {change["status"] for change in messenger("install", "--systemd").json["changes"]} == {"unchanged"}
    assert real.read_text() == THEIRS.replace('"Read"', f'"Read", "{ALLOW_RULE}", "{READ_RULE}"')
    planned = messenger("uninstall", "--dry-run").json
    assert snapshot() == installed and planned["removed"] == []
    assert messenger("uninstall").json["removed"] == planned["would_remove"]
    assert snapshot() == before
    assert messenger("uninstall", "--text").out == "Nothing is installed.\n"


@pytest.mark.slow
def test_installs_that_run_at_once_can_all_be_undone(messenger, spawn, snapshot):
    installs = [spawn("valxos-messenger", "install") for _ in range(3)]
    assert [each.wait(60) for each in installs] == [0, 0, 0]
    messenger("uninstall")
    assert snapshot() == {}


def test_the_scratch_guard_keeps_the_installer_from_the_default_office(snapshot):
    assert "forbids" in run("valxos-messenger", "install", env={"VALXOS_GARDE_BUREAU": 1}, code=1).err
    assert snapshot(office=True) == {}


def test_an_allow_rule_that_was_the_users_own_stays(messenger, write, snapshot):
    write(".claude/settings.json", {"permissions": {"allow": [ALLOW_RULE]}})
    before = snapshot()
    messenger("install")
    messenger("install", "--uninstall")
    assert snapshot() == before


def test_a_broken_config_does_not_stop_the_rest(home, messenger, write):
    broken = write(".claude/settings.json", "{oops")
    shown = messenger("install", "--text", code=1).out
    assert ALLOW_RULE in shown and "line 1" in shown and broken.read_text() == "{oops"
    assert (home / ".claude/skills/valxos-messenger/.mcp.json").exists() and (home / ".local/bin/facteur").exists()


@pytest.mark.parametrize("name", [".local/bin/facteur", ".claude/skills/valxos-messenger"])
@pytest.mark.parametrize("make", [Path.touch, Path.mkdir, lambda path: path.symlink_to("gone")])
def test_what_is_in_the_way_is_moved_only_by_force_and_comes_back(home, messenger, snapshot, name, make):
    (path := home / name).parent.mkdir(parents=True)
    make(path)
    before = snapshot()
    assert not messenger("install", "--dry-run").json["ok"]
    assert "--force" in messenger("install", code=1).err and snapshot()[name] == before[name]
    messenger("install", "--force")
    assert path.is_symlink() and path.exists() and len(os.listdir(home / ".claude/skills")) == 1
    messenger("uninstall")
    assert snapshot() == before


def test_a_file_where_a_folder_should_be_is_named_and_the_rest_goes_on(home, messenger, write):
    write(".local/bin", "")
    done = messenger("install", code=1)
    assert (statuses(done, "command"), statuses(done, "plugin link")) == ({"failed"}, {"created"})
    assert ".local/bin" in done.err


def test_the_node_program_is_recognised_and_taken_over_by_force(home, messenger, snapshot, node_program):
    before = snapshot()
    assert len(messenger("uninstall").json["kept"]) == 3 and snapshot() == before
    blocked = [c for c in messenger("install", "--launchd", code=1).json["changes"] if c["status"] == "conflict"]
    assert len(blocked) == 4 and all("Node program" in change["detail"] for change in blocked)
    messenger("install", "--launchd", "--force")
    assert list(json.loads((home / ".claude.json").read_text())["mcpServers"]) == ["other"]
    assert not (home / ".local/bin/valxos-send").resolve().is_relative_to(node_program)
    assert Settings().operator == "grace"
    messenger("uninstall")
    assert snapshot() == before


@pytest.mark.parametrize("mark", ["pipx_metadata.json", "uv-receipt.toml"])
def test_the_links_of_pipx_and_uv_are_left_alone(home, messenger, write, snapshot, mark):
    write(f"tools/valxos/{mark}", "")
    write(".local/bin/other", "")
    (home / ".local/bin/facteur").symlink_to(write("tools/valxos/bin/facteur", ""))
    (home / ".local/bin/valxos-send").symlink_to(launchers.source_folder() / "valxos-send")
    before = snapshot()
    assert statuses(messenger("install", "--force"), "command") == {"created", "kept", "unchanged"}
    messenger("uninstall")
    assert snapshot() == before


def test_our_links_follow_an_installation_that_has_moved(home, messenger, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(launchers, "source_folder", lambda: home / "gone")
        messenger("install")
    assert statuses(messenger("install"), "command") == {"changed"}
    assert os.access(home / ".local/bin/facteur", os.X_OK)


def test_a_copy_in_a_cache_wires_nothing_and_names_the_lasting_install(home, messenger, write, monkeypatch, snapshot):
    write("tmp/uv/CACHEDIR.TAG", "")
    monkeypatch.setattr(sys, "prefix", str(home / "tmp/uv/archive-v0/x"))
    with pytest.raises(Refusal, match=r"uv tool install .* or `pipx install"):
        messenger("install")
    assert snapshot(office=True) == {}


def test_the_policy_and_the_operator_are_kept_in_the_office(messenger, write):
    web = write(".valxos-messenger/web.env", "\ufeff# mine\r\nexport VALXOS_WEB_PORT='9000'\r\n")
    assert "bypasses permission prompts" in messenger("install").json["next_steps"][-1]
    assert (Settings().wake, Settings().operator) == ("auto", "ada")
    assert "is never" in messenger("install", "--wake", "Never", "--operator=grace").json["next_steps"][-1]
    messenger("install")
    assert (Settings().wake, Settings().operator, Settings().get("WEB_PORT")) == ("never", "grace", "9000")
    assert "# mine" in web.read_text()


def test_the_operator_does_not_take_a_name_that_sessions_bear(messenger, session):
    session("ada").seat()
    messenger("install")
    assert Settings().operator == "ada-operator"


def test_a_plugin_that_was_turned_off_is_turned_on_unless_no_enable_is_given(messenger, write):
    settings = write(".claude/settings.json", {"enabledPlugins": {"valxos-messenger@skills-dir": False}})
    messenger("install", "--no-enable")
    assert "false" in settings.read_text()
    messenger("install")
    assert "false" not in settings.read_text()


def test_an_uninstall_leaves_no_dangling_plugin_in_another_config_folder(home, messenger, snapshot, monkeypatch):
    messenger("install")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "work claude"))
    messenger("install")
    assert (home / "work claude/skills/valxos-messenger").exists()
    messenger("uninstall")
    assert snapshot() == {}


def test_one_harness_is_wired_and_unwired_alone(home, messenger):
    assert messenger("install", "--harness", "gemini").json["harnesses"] == ["gemini"]
    assert not (home / ".claude").exists()
    assert {"claude", "gemini"} <= set(messenger("install").json["harnesses"])
    messenger("uninstall", "--harness=gemini")
    assert not (home / ".gemini").exists()
    assert (home / ".claude/skills/valxos-messenger").exists() and (home / ".local/bin/facteur").exists()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--wake sometimes", "auto, always or never"),
        ("--harness emacs", "takes claude"),
        ("--operator=a/b", "is not a name"),
        ("--launchd-unload", "uninstall"),
        ("--launchd --systemd", "choose one"),
    ],
)
def test_a_bad_flag_is_one_line_and_changes_nothing(snapshot, flags, cause):
    done = run("valxos-messenger", "install", *flags.split(), code=2)
    assert cause in done.err and done.err.count("\n") == 1 and snapshot(office=True) == {}


def test_the_manual_names_every_flag():
    page = (Path(__file__).parents[2] / "docs/install.md").read_text()
    flags = set(re.findall(r"--[a-z-]+", run("valxos-messenger", "install", "--help").out))
    flags -= {"--help", "--version", "--text"}
    assert flags <= set(re.findall(r"--[a-z-]+", page))
