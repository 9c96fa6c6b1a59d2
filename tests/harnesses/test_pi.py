"""Wiring pi, and reading its hooks. The real one is driven in tests/real."""

import json

import pytest

from tests.support import run
from valxos import harnesses
from valxos.host.settings import Settings
from valxos.upkeep import programs
from valxos.upkeep.wirings import WIRINGS

EXTENSION = "extensions/valxos-messenger.js"


def install(*flags, **options):
    return run("valxos-messenger", "install", "--harness", "pi", *flags, **options).json


def checks():

    return [(each.status, each.detail) for each in WIRINGS["pi"].checks(Settings())]


@pytest.mark.slow
def test_the_installer_and_the_doctor_say_that_it_is_not_woken_and_offer_the_setting(home):
    assert checks() == []
    (offer,) = (step for step in install()["next_steps"] if "never asks permission" in step)
    ((status, detail),) = checks()
    assert status == "ok" and "--wake pi=always" in detail and "--wake pi=always" in offer
    assert "never asks permission" not in str(install("--wake", "pi=always")["next_steps"]) + str(checks())

    (home / ".pi/agent/mcp.json").write_text("\ufeff" + json.dumps({"mcpServers": {"valxos-messenger": {}}}))
    assert [(status, "replaces" in detail) for status, detail in checks()] == [("warning", True)]


@pytest.mark.slow
def test_an_older_extension_is_a_warning_another_installations_a_fault_and_a_strangers_file_is_kept(home):
    install()
    right = (file := home / ".pi/agent" / EXTENSION).read_text()
    for text, status in ((right + "// older", "warning"), (right.replace(programs.python()[0], "/gone"), "failed")):
        file.write_text(text)
        assert [each for each, _ in checks()] == [status]
    file.write_text("// mine")
    assert "conflict" in [change["status"] for change in install(code=1)["changes"]]
    install("--force")
    assert file.read_text() == right
    run("valxos-messenger", "uninstall")
    assert file.read_text() == "// mine"


@pytest.mark.slow
def test_an_uninstall_finds_the_folder_that_another_shell_named_and_leaves_nothing(home):
    install(env={"PI_CODING_AGENT_DIR": "~/other pi"})
    assert (home / "other pi" / EXTENSION).exists()
    run("valxos-messenger", "uninstall")
    assert not (home / "other pi").exists() and not (home / ".local/share/valxos-messenger").exists()


def test_a_turn_that_another_extension_starts_was_not_typed_and_a_path_is_read_as_pi_reads_it(home):
    pi, call = harnesses.of("pi"), {"session_id": "s1", "cwd": "/work"}
    assert not pi.read_signal({**call, "hook_event_name": "prompt", "by": "custom", "prompt": "Go on."}).typed
    for given, meant in (("a.py", "/work/a.py"), ("@a.py", "/work/a.py"), ("~/a.py", f"{home}/a.py")):
        assert pi.read_edit({**call, "hook_event_name": "after", "tool_input": {"path": given}})[1].paths == (meant,)
    assert pi.read_edit({**call, "hook_event_name": "after", "tool_input": {"path": 7}}) is None
