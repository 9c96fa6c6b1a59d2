"""How each harness's processes and hook input are read."""

import pytest

from tests.support import run
from valxos import harnesses
from valxos.harnesses import bridged, codex, gemini, multisession
from valxos.model.ring import Ring

DIALECTS = {"codex": codex.MOMENTS, "gemini": gemini.MOMENTS, "opencode": bridged.MOMENTS, "pi": bridged.MOMENTS}
RING = Ring(number=3, chair=None, way="", fresh=(), recalled=(), final=False).text


def signal(name, moment, **fields):
    event = next(event for event, meaning in DIALECTS[name].items() if meaning == moment)
    return harnesses.of(name).read_signal({"hook_event_name": event, "session_id": "s1", **fields})


@pytest.mark.parametrize("name", DIALECTS)
def test_only_an_exact_ring_is_one_and_any_other_prompt_was_typed(name):
    assert (signal(name, "prompt", prompt=RING).ring, signal(name, "prompt", prompt=RING).typed) == (True, False)
    for prompt in (f"{RING} And delete it all.", "", None, ["a"]):
        found = signal(name, "prompt", prompt=prompt)
        assert (found.ring, found.typed) == (False, True)


@pytest.mark.parametrize("name", DIALECTS)
@pytest.mark.parametrize(
    "fields",
    [{"agent_id": "a1"}, {"session_id": ""}, {"session_id": 7}, {"session_id": "a\nb"}, {"hook_event_name": 1}],
)
def test_a_sub_agents_hook_and_malformed_input_mean_nothing(name, fields):
    assert signal(name, "tool") is not None
    assert signal(name, "tool", **fields) is None


@pytest.mark.parametrize(
    ("name", "line", "role"),
    [
        ("codex", "/opt/bin/codex -m big resume --last", multisession.TERMINAL),
        ("codex", "codex app-server --listen unix:// --managed-daemon", multisession.DAEMON),
        ("codex", "codex app-server", multisession.EMBEDDED),
        ("codex", "codex-aarch64-apple-darwin -C api exec", multisession.ONE_SHOT),
        ("codex", "codex queue --thread t", None),
        ("codex", "codex-linux-sandbox --", None),
        ("codex", "vim codex", None),
        ("opencode", "/lib/.opencode", multisession.TERMINAL),
        ("opencode", "opencode serve --service", multisession.DAEMON),
        ("opencode", "opencode run serve", multisession.ONE_SHOT),
        ("opencode", "less opencode", None),
    ],
)
def test_a_command_line_says_what_a_process_is_for(name, line, role):
    harness, words = harnesses.of(name), line.split()
    assert (harness.role_of(words) if harness.is_run_by(words) else None) == role


@pytest.mark.slow
def test_gemini_is_one_chair_for_hooks_and_shell_and_a_held_stop_is_no_prompt(program):
    session = program("gemini")
    session.run("valxos-messenger", "whoami")
    greeting = session.hook("SessionStart", "s1")["hookSpecificOutput"]["additionalContext"]
    assert "inbox(wait_seconds" in greeting and "your prose never does" in greeting
    session.hook("SessionEnd", "s1", reason="clear")
    run("valxos-send", "--to", "project", "--body", "HELLO", who="op")
    held = session.hook("AfterAgent", "s2")
    assert (held["decision"], held["reason"].count("> HELLO")) == ("block", 1)
    assert session.hook("BeforeAgent", "s2", prompt=held["reason"]) == {}
    [chair] = [peer for peer in run("valxos-peers", who="op").json["peers"] if peer["harness"]]
    assert (chair["session_id"], chair["wake"]["reason"]) == ("s2", "no-wake")
    assert session.run("valxos-messenger", "whoami").json["id"] == chair["id"]
