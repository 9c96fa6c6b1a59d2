"""The user decides whether mail may start a turn in a Claude Code session."""

import json
import os

import pytest

from tests.real.plugin import (
    EAGER,
    RING,
    chair_of,
    events,
    install,
    listener,
    send,
    terminal,
    tool,
    turn,
    wait_acked,
    wake,
)

BYPASS = ("--permission-mode", "bypassPermissions")


def ack_all(*letters):
    return tool("ack", msg_ids=[sent["msg_id"] for sent in letters])


@pytest.mark.parametrize("way", ["socket", "monitor"])
def test_mail_starts_no_turn_in_a_bypass_session_even_before_its_mode_is_known(rig, way):
    install(rig)
    bo = terminal(rig, *BYPASS, cwd=rig.worktree("bo"), env=EAGER)
    listener(bo.process, "monitor")
    if way == "monitor":
        os.unlink(bo.socket)

    first = send(rig, "bo", "MODE-UNKNOWN")
    bo.wait_screen("crossSessionInbound")
    assert "Original prompt" not in bo.screen()
    second = send(rig, "bo", "MODE-KNOWN")

    assert second["attente"]["motif"] == chair_of(rig, bo)["wake"]["reason"] == "bypass"
    assert "VALXOS_WAKE" in second["attente"]["message"]
    typed, _ = turn(bo, ack_all(first, second))
    assert bo.seen()[0] is typed
    assert [typed.text.count(text) for text in ("MODE-UNKNOWN", "MODE-KNOWN", RING)] == [1, 1, 0]
    assert [ring["way"] for ring in events(rig, first, "rung")] == [way]
    assert events(rig, second, "rung") == []


@pytest.mark.parametrize(
    ("settings", "env"),
    [({"crossSessionInbound": "accept"}, {}), ({}, {"VALXOS_WAKE": "always"})],
    ids=["accept", "always"],
)
def test_a_bypass_session_is_woken_if_its_user_allows_it(rig, settings, env):
    install(rig, **settings)
    bo = terminal(rig, *BYPASS, cwd=rig.worktree("bo"), env=env)

    for body in ("MODE-UNKNOWN", "MODE-KNOWN"):
        sent, request = wake(rig, bo, "bo", body)
        assert "attente" not in sent
        assert (request.new_text.count(RING), bo.count(body)) == (1, 1)


@pytest.mark.parametrize("inbound", ["hold", "refuse"])
def test_hold_and_refuse_stop_rings_and_monitor_lines_whatever_valxos_wake_says(rig, inbound):
    install(rig, crossSessionInbound=inbound)
    bo = terminal(rig, cwd=rig.worktree("bo"), env=EAGER | {"VALXOS_WAKE": "always"})
    listener(bo.process, "monitor")

    first = send(rig, "bo", "WITH-A-SOCKET")
    assert first["attente"]["motif"] == chair_of(rig, bo)["wake"]["reason"] == f"inbound-{inbound}"
    typed, _ = turn(bo, ack_all(first))
    os.unlink(bo.socket)
    second = send(rig, "bo", "WITH-A-MONITOR")
    typed_again, last = turn(bo, ack_all(second))

    assert "> WITH-A-SOCKET\n" in typed.new_text
    assert "> WITH-A-MONITOR\n" in typed_again.new_text
    assert RING not in last.text
    assert events(rig, first, "rung") == events(rig, second, "rung") == []

    third = send(rig, "bo", "HELD-UNTIL-ALLOWED")
    bo.on("HELD-UNTIL-ALLOWED", ack_all(third))
    rig.claude.settings({"crossSessionInbound": "accept"})
    wait_acked(rig, third)


def test_plan_mode_counts_as_bypass_where_that_is_available_and_a_repository_cannot_allow_waking(rig):
    install(rig)
    folder = rig.worktree("bo")
    (folder / ".claude").mkdir()
    cloned = {"crossSessionInbound": "accept", "env": {"VALXOS_WAKE": "always"}}
    (folder / ".claude/settings.json").write_text(json.dumps(cloned))
    bo = terminal(rig, "--allow-dangerously-skip-permissions", "--permission-mode", "plan", cwd=folder, env=EAGER)
    planner = terminal(rig, "--permission-mode", "plan", cwd=rig.worktree("planner"))

    send(rig, "bo", "MODE-UNKNOWN")
    bo.wait_screen("crossSessionInbound")
    assert send(rig, "bo", "MODE-KNOWN")["attente"]["motif"] == "bypass"
    send(rig, "planner", "ONLY-PLANNING")
    planner.wait_for("ONLY-PLANNING")
    rig.claude.settings({"crossSessionInbound": "refuse"})
    assert chair_of(rig, bo)["wake"]["reason"] == "inbound-refuse"
    assert bo.seen() == []
