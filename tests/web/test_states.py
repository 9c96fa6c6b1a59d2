"""The open page follows each session's state, though a change of state writes no event."""

import json
import time

import pytest

from valxos.web.routes import live


@pytest.fixture(autouse=True)
def no_slow_timer(monkeypatch):
    monkeypatch.setattr(live, "LOOK_SECONDS", 3600)
    monkeypatch.setattr(live, "SLOWEST_LOOK_SECONDS", 3600)


@pytest.mark.slow
def test_the_stream_tells_of_a_turn_a_dialog_an_esc_and_a_kill(door, stream, session):
    api = session("api")
    api.hook("SessionStart")
    events = stream(door, "/api/live")

    def until(*wanted):
        limit = time.monotonic() + 40
        for line in events.lines:  # a keep-alive ends each wait
            assert time.monotonic() < limit, f"never {wanted}"
            if line.startswith("data: {"):
                chairs = [each for each in json.loads(line[6:])["people"] if each["chair"]]
                if tuple((each["state"], bool(each["blocked"])) for each in chairs) == wanted:
                    return
        pytest.fail("the stream ended")

    until(("idle", False))
    api.register(status="busy")
    api.hook("UserPromptSubmit", prompt="Go on")
    until(("busy", False))
    api.register(status="waiting", waitingFor="permission prompt")
    api.hook("PermissionRequest", tool_name="Bash")
    until(("busy", True))
    api.register(status="idle")
    api.hook("Stop")
    until(("idle", False))
    api.register(status="busy")
    api.hook("UserPromptSubmit", prompt="Go on")
    until(("busy", False))
    time.sleep(3)  # until the last bell has been served
    api.register(status="idle")  # Esc, which runs no hook
    until(("interrupted", False))
    api.kill()
    until()


@pytest.mark.real
def test_the_page_says_what_a_session_is_blocked_at(page, expect, session):
    api = session("api")
    api.hook("SessionStart")
    api.hook("UserPromptSubmit", prompt="Go on")
    api.register(status="waiting", waitingFor="permission prompt")
    api.hook("PermissionRequest", tool_name="Bash")
    expect(page.locator("#rail-people")).to_contain_text("blocked at a permission prompt for Bash")
