"""What the hooks attach, and that they never get in a session's way."""

import json
import os
import re
import signal
import subprocess

import psutil
import pytest

from tests.support import acts, run, wait_until
from tests.support.acts import ack, caller, hook, send, status, turn
from valxos.harnesses.claude import ClaudeCode
from valxos.harnesses.codex import Codex
from valxos.host import failures, idle
from valxos.office.wake import turns
from valxos.upkeep import programs

IDLE = ("/bin/sh", programs.PACKAGE / "hooks/idle.sh", "echo", "FULL")


@pytest.fixture
def api(office, session):
    started = session("api")
    hook(office, started, "SessionStart")
    return started


def tool(office, session):
    return hook(office, session, "PostToolBatch")


def test_session_start_says_who_you_are_who_is_here_and_what_waits_but_no_body(office, session):
    letter = send(office, "ada", "api", "BODY", priority="high")
    text = session("api").hook("SessionStart", source="startup")
    assert all(words in text for words in ("you are api", "Also here: ada", "1 letter (1 urgent) from ada"))
    assert "BODY" not in text and status(office, letter).letter.stage == "waiting"


@pytest.mark.slow
def test_a_letter_that_is_never_acknowledged_is_shown_once_recalled_sparingly_and_holds_two_stops(office, api, clock):
    send(office, "ada", "api")
    assert "> hello" in hook(office, api, "Stop")
    recalled, held = [], 1
    for minute in range(1, 201):
        clock.advance(minutes=1)
        text = tool(office, api)
        assert "> hello" not in text
        recalled += [minute] if text else []
        held += minute % 10 == 0 and bool(hook(office, api, "Stop"))
    assert (recalled, held) == ([10, 50, 110, 170], 2)


def test_reminders_come_after_10_20_40_and_then_every_60_minutes(office, api, clock):
    send(office, "ada", "api", priority="low")
    told = [minute for minute in range(0, 200, 10) if (tool(office, api), clock.advance(minutes=10))[0]]
    assert told == [0, 10, 30, 70, 130, 190]


def test_a_showing_that_nothing_confirms_is_repeated(office, api):
    send(office, "ada", "api")
    prompts = [hook(office, api, "UserPromptSubmit", prompt="then Esc") for _ in range(2)]
    assert all("> hello" in text for text in prompts)
    assert [tool(office, api), hook(office, api, "UserPromptSubmit", prompt="next")] == ["", ""]


@pytest.mark.parametrize("source", ["compact", "clear", "resume"])
def test_a_letter_is_shown_again_in_a_fresh_context(office, api, source):
    send(office, "ada", "api")
    turn(office, api)
    hook(office, api, "SessionStart", source=source)
    assert turn(office, api).count("> hello") == 1


def test_a_compaction_in_mid_turn_brings_the_letter_back_at_once(office, api):
    send(office, "ada", "api")
    tool(office, api), tool(office, api)
    assert "> hello" in hook(office, api, "SessionStart", source="compact")


def test_an_urgent_letter_behind_twenty_low_ones_holds_the_stop_and_comes_first(office, api):
    for _ in range(20):
        send(office, "ada", "api", priority="low")
    assert hook(office, api, "Stop") == ""
    send(office, "ada", "api", "URGENT", priority="critical")
    assert re.findall("> (.*)", hook(office, api, "Stop"))[0] == "URGENT"


def test_fifty_letters_to_a_busy_session_are_one_notice(office, api):
    for number in range(50):
        send(office, "ada", "api", f"n{number}")
    assert (tool(office, api).count("\n> n"), tool(office, api)) == (50, "")


@pytest.mark.parametrize("body", ["x" * 5000, "😀" * 2500, "\0" * 1500, "\n." * 1200], ids=len)
def test_what_does_not_fit_is_announced_and_not_marked_shown(office, api, body):
    letters = [send(office, "ada", "api", body) for _ in range(20)]
    text = tool(office, api)
    assert len(text.encode("utf-16-le")) <= 2 * 9000 and "19 more letters did not fit" in text
    assert [status(office, each).letter.stage for each in letters] == ["delivered"] + ["waiting"] * 19
    assert letters[1].id[:12] in tool(office, api)


@pytest.mark.parametrize("character", ["x", "\x1b", "\U000e0041"], ids=ascii)
def test_a_letter_that_can_never_fit_is_begun_once_and_hides_no_other(office, api, character):
    huge = send(office, "ada", "api", character * (2**18), subject="\x01" * 500, priority="high")
    send(office, "ada", "api", "SMALL")
    first = tool(office, api)
    assert len(first) <= 9000 and f'inbox(msg_id="{huge.id[:12]}", offset=' in first
    assert "> SMALL" in first + tool(office, api)
    assert (tool(office, api), status(office, huge).letter.stage) == ("", "waiting")


def test_a_withdrawal_is_told_to_a_reader_who_has_seen_the_letter(office, api, clock):
    letter = send(office, "ada", "api")
    turn(office, api)
    clock.advance(1)
    acts.withdraw(office, caller("ada"), letter.id)
    assert ("WITHDRAWN" in tool(office, api), tool(office, api)) == (True, "")


def test_a_sub_agent_takes_nothing_and_its_inbox_call_hides_nothing_from_its_parent(office, api):
    letter = send(office, "ada", "api")
    assert api.hook_output("PostToolBatch", agent_id="a1") == {}
    assert status(office, letter).letter.stage == "waiting"
    api.run("valxos-inbox")
    assert (letter.id[:12] in tool(office, api), tool(office, api)) == (True, "")


@pytest.mark.parametrize(
    "stdin",
    [b"", b'{"hook_event_name": "Stop", "sess', b"[1]", b"\xff\xfe", b'{"a":' * 100_000 + b"}", b'{"session_id": 7}'],
    ids=["empty", "cut", "list", "binary", "deep", "odd"],
)
def test_bad_input_binds_nobody_and_shows_nothing(office, session, stdin):
    send(office, "ada", "api")
    api = session("api")
    assert run(*api.child(*programs.hook("claude")), env=api.hook_env(), stdin=stdin).json == {}
    assert [peer.id for peer in office.roster().everyone()] == ["ada"]


@pytest.mark.parametrize("whole", [True, False])
@pytest.mark.slow
def test_a_stdin_that_stays_open_does_not_hang_the_hook(office, api, spawn, whole):
    send(office, "ada", "api")
    process = spawn(*api.child(*programs.hook("claude")), env=api.hook_env(), stdin=subprocess.PIPE)
    payload = json.dumps(api.payload("PostToolBatch", tool_calls=["}" * 200_000]))
    print(payload if whole else payload[:50], file=process.stdin, flush=True)
    assert (process.wait(30), "> hello" in process.stdout.read()) == (0, whole)


@pytest.mark.slow
def test_a_locked_office_shows_mail_unrecorded_lets_a_stop_pass_and_is_logged(office, api):
    letter = send(office, "ada", "api")
    with office.write():
        assert ("> hello" in api.hook("PostToolBatch"), api.hook_output("Stop")) == (True, {})
    assert status(office, letter).letter.stage == "waiting"
    assert [f"process {os.getpid()}" in each["error"] for each in failures.since(office.paths, 0)] == [True, True]


@pytest.mark.slow
def test_a_broken_office_never_blocks_the_session(session, home):
    api = session("api")
    api.hook("SessionStart")
    (home / ".valxos-messenger/office.db").write_text("damaged" * 999)
    assert api.hook_output("Stop") == {}
    assert "office.db" in (home / ".valxos-messenger/logs/failures.log").read_text()
    run(*programs.hook("claude"), env={"VALXOS_MESSENGER_HOME": "relative"}, code=1)


def starts_python(session):
    return "FULL" in run(*session.child(*IDLE), env=session.hook_env()).out


@pytest.mark.slow
def test_the_idle_hook_starts_no_python_until_something_is_due_or_its_guichet_dies(office, session, guichet):
    api = session("api", env={"VALXOS_REDELIVER_AFTER_MS": "1500"})
    api.hook("UserPromptSubmit", prompt="work")
    api.register(status="busy")
    assert starts_python(api)
    guichet(api)
    wait_until(lambda: not starts_python(api), "the marker")
    sent = run("valxos-send", "--to", "api", "hello").json
    assert starts_python(api) and "> hello" in api.hook("PostToolBatch")
    assert starts_python(api)  # the showing is still to be confirmed
    wait_until(lambda: starts_python(api) and sent["msg_id"][:12] in api.hook("PostToolBatch"), "the reminder")
    api.run("valxos-inbox", "--ack", sent["msg_id"])
    wait_until(lambda: not starts_python(api), "the marker")
    (server,) = psutil.Process(api.pid).children()
    server.send_signal(signal.SIGKILL)
    wait_until(lambda: starts_python(api), "the Guichet to be missed")


def test_a_letter_that_comes_while_the_marker_is_being_set_is_not_hidden(office, api, monkeypatch):
    is_marked = idle.is_marked

    def interloper(*arguments):  # between the Guichet's read and its write
        with office.reopened() as other:
            send(other, "ada", "api")
        return is_marked(*arguments)

    monkeypatch.setattr(idle, "is_marked", interloper)
    turns.keep_marker(office, api.seat().chair)
    assert starts_python(api)


@pytest.mark.parametrize("change", ["post", "sibling-ends", "forward", "new-session-id"])
def test_the_marker_is_void_before_whatever_makes_mail_due_is_committed(office, api, session, monkeypatch, change):
    sibling = session("api").seat() if change == "sibling-ends" else None
    ack(office, api.seat(), send(office, "ada", api.seat().id))
    turns.keep_marker(office, api.seat().chair)
    assert not starts_python(api)
    commit, seen = office.db.commit, []
    monkeypatch.setattr(office.db, "commit", lambda: (seen.append(starts_python(api)), commit()))
    {
        "post": lambda: send(office, "ada", "api"),
        "sibling-ends": lambda: acts.unregister(office, sibling, sibling.id),
        "forward": lambda: acts.forward(office, "op", "old", "api", always=False),
        "new-session-id": lambda: (api.register(sessionId="after-clear"), seen.append(starts_python(api))),
    }[change]()
    assert seen == [True]


@pytest.mark.parametrize("budget", [ClaudeCode.hook_budget, Codex.hook_budget])
def test_no_header_however_long_once_escaped_can_stall_a_hook(office, api, monkeypatch, budget):
    monkeypatch.setattr(ClaudeCode, "hook_budget", budget)
    question = send(office, "api", "ada", key="😀" * 200)
    send(office, "ada", reply_to=question.id, body="x" * 50_000, subject="\U000e0041" * 500, key="😁" * 200)
    send(office, "ada", "api", "SMALL")
    assert "> SMALL" in tool(office, api) + tool(office, api)


def test_a_budget_in_bytes_holds_for_wide_characters_and_the_rest_comes_later(office, api, monkeypatch):
    monkeypatch.setattr(ClaudeCode, "hook_budget", Codex.hook_budget)
    for _ in range(4):
        send(office, "ada", "api", "語" * 1400)
    texts = [tool(office, api) for _ in range(4)]
    assert max(len(text.encode()) for text in texts) <= Codex.hook_budget.most
    assert "".join(texts).count("語" * 1400) == 4


def test_a_dropped_showing_is_not_confirmed_by_a_turn_that_had_no_room_for_it(office, api):
    send(office, "ada", "api", "DROPPED" * 700)
    hook(office, api, "UserPromptSubmit", prompt="then Esc")
    send(office, "ada", "api", "URGENT" * 800, priority="high")
    assert "DROPPED" not in hook(office, api, "UserPromptSubmit", prompt="next")
    assert "> DROPPED" in tool(office, api)


def test_every_withdrawal_is_named_however_many_there_are(office, api, clock):
    letters = [send(office, "ada", "api") for _ in range(20)]
    turn(office, api)
    clock.advance(1)
    for letter in letters:
        acts.withdraw(office, caller("ada"), letter.id)
    assert [tool(office, api).count("WITHDRAWN") for _ in range(3)] == [15, 5, 0]


@pytest.mark.slow
def test_a_letter_is_not_attached_to_a_prompt_that_is_only_queued(office, api):
    api.hook("UserPromptSubmit", prompt="work")
    api.register(status="busy", statusUpdatedAt=office.now() - 60_000)
    send(office, "ada", "api", "BODY")
    assert api.hook("UserPromptSubmit", prompt="and then") == ""
    assert "> BODY" in api.hook("PostToolBatch")
    assert api.hook("UserPromptSubmit", prompt="and this") + api.hook("PostToolBatch") == ""


def test_a_letter_fetched_by_a_call_that_was_given_up_comes_whole_with_the_next_prompt(office, api):
    hook(office, api, "UserPromptSubmit", prompt="listen")
    send(office, "ada", "api", "BODY")
    api.run("valxos-inbox")
    assert "> BODY" in hook(office, api, "UserPromptSubmit", prompt="after Esc")
