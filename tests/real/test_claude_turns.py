"""Mail that meets a Claude Code session in the middle of a turn."""

import json
import sys
import threading
import time

import pytest

from tests.real.plugin import (
    EAGER,
    RING,
    ack,
    chair_of,
    events,
    install,
    listener,
    plugin_folder,
    send,
    status,
    terminal,
    turn,
    wait_acked,
)
from tests.rigs import say, shell, wait_until
from valxos.harnesses.claude import QUEUED_AFTER


@pytest.fixture
def bo(rig):
    install(rig)
    return terminal(rig, cwd=rig.worktree("bo"), env=EAGER)


def test_mail_sent_while_a_tool_runs_shows_with_its_result_even_if_it_fails(rig, bo):
    for code in (0, 3):
        body, started, gate = f"MID-TURN-{code}", rig.root / f"started-{code}", rig.root / f"gate-{code}"
        command = f"touch {started}; until [ -e {gate} ]; do sleep 0.05; done; echo TOOL-ENDED-{code}; exit {code}"
        bo.on(f"PLEASE-WORK-{code}", shell(command), ack)
        bo.prompt(f"PLEASE-WORK-{code}")
        wait_until(started.exists, "the tool to start")

        sent = send(rig, "bo", body)
        assert chair_of(rig, bo)["state"] == "busy"
        gate.touch()

        after = bo.wait_for(f"TOOL-ENDED-{code}")
        assert ('"is_error": true' in json.dumps(after.new)) == bool(code)
        assert f"> {body}\n" in after.new_text
        wait_acked(rig, sent)
        bo.wait_idle()
    assert [turn(bo)[-1].text.count(text) for text in ("MID-TURN-0", "MID-TURN-3", RING)] == [1, 1, 0]


def test_mail_is_not_lost_with_a_queued_prompt_that_its_user_takes_back(rig, bo):
    started, gate = rig.root / "started", rig.root / "gate"
    bo.on("PLEASE-WORK", shell(f"touch {started}; until [ -e {gate} ]; do sleep 0.05; done; echo TOOL-ENDED"), ack)
    bo.prompt("PLEASE-WORK")
    wait_until(started.exists, "the tool to start")
    time.sleep(QUEUED_AFTER / 1000)
    send(rig, "bo", "MID-TURN")
    bo.prompt("SECOND-THOUGHT")
    bo.wait_screen("SECOND-THOUGHT")
    time.sleep(1)  # for its hook, which leaves no trace
    bo.keys("Up")
    bo.keys("C-u")
    gate.touch()
    assert bo.wait_for("TOOL-ENDED").text.count("> MID-TURN") == 1


def test_mail_sent_during_the_last_answer_holds_the_stop_and_at_most_twice(rig, bo):
    _, shown, recalled = turn(bo, lambda _: send(rig, "bo", "JUST-IN-TIME", "--subject", "THE-SUBJECT"))

    assert "> JUST-IN-TIME\n" in shown.new_text
    assert "still unacknowledged" in recalled.new_text
    assert "THE-SUBJECT" in recalled.new_text
    assert "problem" not in bo.screen()
    (later,) = turn(bo)
    assert (later.text.count("JUST-IN-TIME"), later.text.count(RING)) == (1, 0)


def test_low_mail_neither_rings_nor_holds_a_stop_and_comes_with_the_next_turn(rig, bo):
    low = []
    (only,) = turn(bo, lambda _: low.append(send(rig, "bo", "LOW-AT-THE-STOP", "--priority", "low")))
    low.append(send(rig, "bo", "LOW-WHILE-IDLE", "--priority", "low"))
    assert bo.seen() == [only]

    sent = send(rig, "bo", "WORTH-A-RING")

    woken = bo.wait_for("WORTH-A-RING")
    assert bo.seen()[1] is woken
    assert woken.new_text.index("WORTH-A-RING") < woken.new_text.index("LOW-AT-THE-STOP")
    assert "LOW-WHILE-IDLE" in woken.new_text
    bo.wait_for("Before you stop")
    bo.wait_idle()
    assert len(events(rig, sent, "rung")) == 1
    for letter in low:
        assert not {"rung", "stop-held"} & {event["event"] for event in status(rig, letter)["timeline"]}


def interrupt_at(session, text, start):
    """Press Esc while the model is answering the request that shows `text`."""
    pressed = threading.Event()
    session.on(text, lambda _: pressed.wait(60), say("TOO-LATE"))
    start()
    session.wait_for(text)
    session.escape()
    session.wait_idle()
    pressed.set()
    session.keys("C-u")  # the client puts the interrupted prompt back in its input


def test_a_letter_dropped_by_esc_is_shown_again(rig, bo):
    sent = send(rig, "bo", "DROPPED-BY-ESC", "--priority", "low")
    interrupt_at(bo, "DROPPED-BY-ESC", lambda: bo.prompt("ON-SECOND-THOUGHTS"))

    again, _ = turn(bo, ack)

    assert again.text.count("DROPPED-BY-ESC") == 1
    wait_acked(rig, sent)


def test_after_esc_no_ring_is_repeated_until_the_user_types(rig):
    install(rig)
    reminders_at_once = {"VALXOS_REDELIVER_AFTER_MS": "200"}
    bo = terminal(rig, cwd=rig.worktree("bo"), env=EAGER | reminders_at_once)
    interrupt_at(bo, "RUNG-THEN-ESC", lambda: send(rig, "bo", "RUNG-THEN-ESC"))
    wait_until(lambda: chair_of(rig, bo)["state"] == "interrupted", "the office to notice")

    again, _ = turn(bo, ack)

    assert bo.seen()[1] is again
    assert "> RUNG-THEN-ESC\n" in again.new_text
    assert chair_of(rig, bo)["unread"] == 0


def test_the_after_tool_hook_starts_python_only_when_its_guichet_cannot_vouch(rig):
    install(rig)
    starts, counter, hooks = rig.root / "starts", rig.bin / "counted-python", plugin_folder(rig) / "hooks/hooks.json"
    counter.write_text(f'#!/bin/sh\nprintf . >>{starts}\nexec {sys.executable} "$@"\n')
    counter.chmod(0o755)
    hooks.write_text(hooks.read_text().replace(sys.executable, str(counter)))
    bo = terminal(rig, cwd=rig.worktree("bo"))
    marker, counts = rig.home / f".valxos-messenger/run/idle/{bo.pid}", []

    def tools(number):
        return [
            lambda _: starts.write_text(""),
            *[shell("true")] * number,
            lambda _: counts.append(len(starts.read_text())),
        ]

    def vouched(_):
        wait_until(marker.exists, "the idle marker")

    def kill_the_guichet(_):
        guichet = listener(bo.process, "courier")
        guichet.kill()
        wait_until(lambda: not guichet.is_running(), "the Guichet to end")

    turn(
        bo,
        *(vouched, tools(5)),
        *(lambda _: send(rig, "bo", "PAST-THE-MARKER"), tools(1), ack),
        *(vouched, tools(5)),
        *(kill_the_guichet, tools(2)),
        *(lambda _: send(rig, "bo", "WITH-NO-GUICHET", "--priority", "low"), tools(1)),
    )

    assert counts == [0, 1, 0, 2, 1]
    assert (bo.count("PAST-THE-MARKER"), bo.count("WITH-NO-GUICHET")) == (1, 1)
