"""The doctor runs the server and the hook as each harness is wired to run them."""

import json
import os
import re
import shlex
import sys
from pathlib import Path

import pytest

from valxos.host.settings import Settings
from valxos.office.office import wall_clock
from valxos.upkeep import doctor, programs

CODEX, CODEX_HOOKS, GEMINI = Path(".codex/config.toml"), Path(".codex/hooks.json"), Path(".gemini/settings.json")
OPENCODE, PLUGIN = Path(".config/opencode/opencode.json"), Path(".config/opencode/plugins/valxos-messenger.js")


def examine(name):
    with doctor.Visit(Settings(), wall_clock) as visit:
        return doctor.examine(visit, [name])


def replace(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def follow(messenger, remedy):
    messenger(*shlex.split(re.search("run `valxos-messenger (.*)`", remedy)[1]))


@pytest.mark.parametrize(
    ("check", "harms"),
    [
        ("guichet", [(CODEX, '"mcp"', '"mpc"'), (GEMINI, '"--brief"', '"--brif"'), (OPENCODE, '"-I"', '"-S"')]),
        (
            "hook",
            [
                (CODEX_HOOKS, '"command": "', '"command": "echo hello; '),
                (GEMINI, "idle.sh", "gone.sh"),
                (PLUGIN, '"opencode"]', '"gemini"]'),
            ],
        ),
    ],
)
@pytest.mark.slow
def test_a_broken_wiring_of_each_harness_is_caught_and_its_remedy_mends_it(messenger, check, harms):
    for name in ("claude", "codex", "gemini", "opencode"):
        messenger("install", "--harness", name)
    for harm in harms:
        replace(*harm)
    *failed, working = examine(check)
    assert working.status == "ok" and working.detail.endswith("(Claude Code)")
    for finding, title in zip(failed, ("Codex", "Gemini CLI", "OpenCode"), strict=True):
        assert finding.status == "failed" and f"({title}: " in finding.detail
        follow(messenger, finding.remedy)
    (mended,) = examine(check)
    assert mended.status == "ok" and mended.detail.endswith("(Claude Code, Codex, Gemini CLI, OpenCode)")


@pytest.mark.slow
def test_a_line_that_starts_from_the_home_is_run_from_there_and_left_to_its_user(messenger, home, monkeypatch):
    (home / "venv").symlink_to(sys.prefix)
    monkeypatch.setattr(sys, "executable", str(home / "venv/bin" / os.path.basename(sys.executable)))
    messenger("install", "--harness", "gemini")
    replace(GEMINI, programs.python()[0], programs.python()[0].replace(str(home), "$HOME"))
    assert [examine(check)[0].status for check in ("guichet", "hook")] == ["ok", "ok"]

    replace(GEMINI, '"mcp"', '"mpc"')
    (broken,) = examine("guichet")
    assert broken.status == "failed" and "take that entry out" in broken.remedy
    GEMINI.write_text(json.dumps({**json.loads(GEMINI.read_text()), "mcpServers": {}}))
    follow(messenger, broken.remedy)
    assert examine("guichet")[0].detail.endswith("answered (Gemini CLI)")


def test_a_harness_that_is_here_and_not_wired_is_listed_as_such(messenger):
    CODEX.parent.mkdir()
    messenger("install", "--harness", "claude")
    (codex,) = (each for each in examine("harnesses") if each.name == "codex")
    assert (codex.status, codex.detail[:9]) == ("ok", "not wired")
    follow(messenger, f"run {codex.detail[codex.detail.index('`') :]}")
    assert not [each for each in examine("harnesses") if "not wired" in each.detail]
