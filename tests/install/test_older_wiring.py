"""After an upgrade, wiring that still works is a warning, and `install` ends it."""

import pytest

from valxos.harnesses import codex, gemini
from valxos.host.settings import Settings
from valxos.upkeep import programs
from valxos.upkeep.wirings import WIRINGS, opencode, plugin


@pytest.mark.parametrize("harness", ["claude", "codex", "gemini", "opencode"])
def test_wiring_that_is_older_and_works_is_a_warning_until_the_next_install(messenger, monkeypatch, harness):
    messenger("install", "--harness", harness)
    command, files, script = programs.messenger, plugin.render, opencode.render
    monkeypatch.setattr(programs, "messenger", lambda *words: command(*words, "--new"))
    monkeypatch.setattr(plugin, "render", lambda: {**files(), "commands/new.md": "New."})
    monkeypatch.setattr(opencode, "render", lambda: script() + "// new")
    for module in (codex, gemini):
        monkeypatch.setitem(module.MOMENTS, "NewEvent", "stop")

    found = WIRINGS[harness].checks(Settings())
    assert {(each.status, "something new" in each.detail) for each in found} == {("warning", True)}
    messenger("install", "--harness", harness)
    assert not [each for each in WIRINGS[harness].checks(Settings()) if "something new" in each.detail]
