"""The rendered plugin, as Claude Code loads and ends it."""

import pytest

from tests.real.plugin import chairs, install, listener, ours, plugin_folder, terminal, wake
from tests.rigs import wait_until


def test_the_plugin_and_its_marketplace_pass_strict_validation(rig):
    install(rig)
    folder = plugin_folder(rig)
    for target in (folder, folder / ".claude-plugin/plugin.json", folder / ".claude-plugin/marketplace.json"):
        assert "Validation passed" in rig.run("claude", "plugin", "validate", "--strict", target).stdout


@pytest.mark.parametrize("linked", [False, True], ids=["instead of the link", "beside the link"])
def test_the_plugin_installs_from_its_folder_as_a_marketplace_and_runs_once(rig, linked):
    install(rig)
    folder = plugin_folder(rig)
    if not linked:
        (rig.claude.config / "skills/valxos-messenger").unlink()
    rig.run("claude", "plugin", "marketplace", "add", folder)
    rig.run("claude", "plugin", "install", "valxos-messenger@valxos-messenger")
    bo = terminal(rig, cwd=rig.worktree("bo"))

    wake(rig, bo, "bo", "FROM-THE-MARKETPLACE")

    assert (bo.count("you are bo "), bo.count("FROM-THE-MARKETPLACE")) == (1, 1)
    assert set(ours()) == {listener(bo.process, "courier"), listener(bo.process, "monitor")}
    for skill in ("messaging", "chaise"):
        assert f"valxos-messenger-{skill}" in bo.seen()[-1].text


@pytest.mark.parametrize("ending", ["quit", "kill"])
def test_the_guichet_and_the_monitor_end_with_their_session(rig, ending):
    install(rig)
    bo = terminal(rig, cwd=rig.worktree("bo"))
    assert {listener(bo.process, "courier"), listener(bo.process, "monitor")} == set(ours())

    getattr(bo, ending)()

    wait_until(lambda: not ours(), "our processes to end")
    assert chairs(rig) == []
