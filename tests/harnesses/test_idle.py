"""The script that spares a tool call Python, where one process holds several sessions."""

import json

import pytest

from tests.support import run
from tests.support.acts import send
from valxos.office.wake import turns
from valxos.upkeep import programs

SCRIPT = (programs.PACKAGE / "hooks/idle-shared.sh").read_text()


@pytest.fixture
def daemon(office, program):
    """It has two threads in mid-turn."""
    started = program("codex", "app-server")
    for thread in ("t1", "t2"):
        started.hook("UserPromptSubmit", thread, prompt="Work.")
    vouch(office)
    return started


def vouch(office):
    for chair in office.roster().chairs():
        turns.keep_marker(office, chair)


def starts_python(daemon, thread, **fields):
    """If it does, that must be given the whole input."""
    payload = json.dumps({"session_id": thread, **fields}, separators=(",", ":"), ensure_ascii=False)
    as_its_child = SCRIPT.replace("$PPID", str(daemon.process.pid))  # a stand-in's commands are its grandchildren
    passed_on = run("/bin/sh", "-c", as_its_child, "sh", "cat", stdin=payload).out
    assert passed_on in ("", payload)
    return bool(passed_on)


@pytest.mark.slow
def test_only_the_session_that_has_mail_starts_python_whatever_its_tool_returned(office, daemon):
    assert [starts_python(daemon, thread) for thread in ("t1", "t2", "t", "t11")] == [False, False, True, True]
    send(office, "ada", next(chair.id for chair in office.roster().chairs() if chair.session.slot == "t1"))
    assert starts_python(daemon, "t1")
    vouch(office)  # a new sender voids every marker
    result = {"session_id": "t2", "text": "100%s \\n $HOME `x` é\n" * 20_000}
    assert [starts_python(daemon, thread, tool_response=result) for thread in ("t1", "t2")] == [True, False]


@pytest.mark.slow
def test_the_hook_still_ends_a_dialog_and_tells_of_a_turn_that_no_prompt_began(office, daemon):
    for event in ("PermissionRequest", "Stop"):
        daemon.hook(event, "t1")
        vouch(office)
        assert starts_python(daemon, "t1")
        daemon.hook("PostToolUse", "t1")
        vouch(office)
        assert not starts_python(daemon, "t1")
