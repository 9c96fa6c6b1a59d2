"""What is particular to OpenCode 1 and 2: their modes, their sub-agents, and Esc."""

import pytest

from tests.rigs import say, shell, wait_until

from .plugin import RING, chairs, send, turn
from .wired import chair_of, install, settle, tool

VERSIONS = ["opencode", "opencode2"]


@pytest.mark.parametrize("name", VERSIONS)
def test_a_ring_and_a_held_stop_keep_plan_mode_and_a_draft(rig, name):
    session = install(rig, name).terminal()
    turn(session)
    session.keys(session.client.mode_key)
    session.wait_screen("Plan")
    [planning] = turn(session)
    settle(rig, session)
    session.type("HALF-TYPED")
    session.on("WAKE-IN-PLAN", say("NOT-ACKED"))
    send(rig, "project", "WAKE-IN-PLAN")
    woken, held = session.wait_for("WAKE-IN-PLAN"), session.wait_for("Before you stop")
    settle(rig, session)
    assert [mode_of(request) for request in (session.seen()[0], planning, woken, held)] == ["build", *["plan"] * 3]
    assert "HALF-TYPED" in session.screen()


def mode_of(request):
    """By the last of the reminders that the client gives its model."""
    text = request.text.lower()
    return "plan" if text.rfind("plan mode") > max(text.rfind("plan to build"), text.rfind("no longer in")) else "build"


@pytest.mark.parametrize("name", VERSIONS)
def test_a_sub_agent_takes_no_chair_and_no_mail_and_esc_holds_no_stop(rig, name):
    session = install(rig, name).terminal()
    by_shell = turn(session, shell("valxos-messenger whoami"))[1]
    chair = chair_of(rig, session)
    assert chair["id"] in by_shell.new_text

    def post(_):
        send(rig, "project", "FOR-THE-PARENT", "--priority", "low")

    rig.model.on("SUB-JOB", post, shell("true"), tool("whoami"), say("SUB-DONE"))
    session.on("PLEASE-DELEGATE", session.client.delegate("SUB-JOB"), say("DELEGATED"))
    session.prompt("PLEASE-DELEGATE")
    session.wait_screen("DELEGATED")
    [shown] = rig.model.seen("FOR-THE-PARENT")
    assert "SUB-DONE" in shown.new_text
    assert [
        request
        for request in rig.model.seen(f"You are project (this session: {chair['chaise']}")
        if "PLEASE-DELEGATE" not in request.text
    ]
    assert [each["id"] for each in chairs(rig)] == [chair["id"]]
    settle(rig, session)

    session.on("SLOW-ONE", shell("touch begun; sleep 60"))
    session.prompt("SLOW-ONE")
    wait_until((session.cwd / "begun").exists, "the slow command")
    send(rig, "project", "DURING-THE-PAUSE")
    session.on("DURING-THE-PAUSE", say("SEEN"))
    session.escape()
    session.escape()
    assert RING in session.wait_for("DURING-THE-PAUSE").new_text  # not a held stop, which would undo the Esc
