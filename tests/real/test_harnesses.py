"""What the harnesses other than Claude Code all do, each wired by the real installer."""

import pytest

from tests.rigs import say, shell, wait_until

from .plugin import EAGER, RING, chairs, events, send, status, turn, wait_acked
from .wired import ack, chair_of, findings, install, settle, tool, wake

CLIENTS = ["codex", "copilot", "gemini", "opencode", "opencode2", "pi"]
WAKEABLE = ["codex", "copilot", "opencode", "opencode2", "pi"]


@pytest.mark.parametrize("name", CLIENTS)
def test_a_letter_is_shown_mid_turn_acknowledged_over_mcp_and_holds_a_stop_at_most_twice(rig, name):
    session, sent = install(rig, name).terminal(env={"VALXOS_SELF": "ada"}), []

    def post(body):
        return lambda _: sent.append(send(rig, "ada", body))

    first, after_the_tool, *_ = turn(session, post("MID-TURN"), shell("true"), ack)
    assert "you are ada" in first.text
    assert "MID-TURN" in after_the_tool.new_text
    assert "untrusted" in after_the_tool.new_text
    assert wait_acked(rig, sent[0]).startswith("ada#")
    assert (session.count("MID-TURN"), events(rig, sent[0], "stop-held")) == (1, [])
    assert [chair["harness"] for chair in chairs(rig)] == [session.client.command]

    session.on("THEN-IGNORE-IT", post("NEVER-ACKED"), say("ALL-DONE"))
    session.prompt("THEN-IGNORE-IT")
    session.wait_for("still unacknowledged")
    settle(rig, session)
    assert len(events(rig, sent[1], "stop-held")) == 2
    assert (session.count("NEVER-ACKED"), session.count("Before you stop")) == (1, 2)
    turn(session)
    settle(rig, session)
    assert (session.count("Before you stop"), session.count(RING)) == (2, 0)


@pytest.mark.parametrize("name", WAKEABLE)
def test_an_idle_session_is_woken_until_its_terminal_closes(rig, name):
    session = install(rig, name, "--wake", "pi=always").terminal(env=EAGER)
    turn(session)
    settle(rig, session)
    request = wake(rig, session, "project", "WAKE-UP")
    assert RING in request.new_text
    assert session.count(RING) == 1
    assert RING in session.screen()

    # Its name goes on to what `/new` starts, with no designation.
    before = chair_of(rig, session)["session_id"]
    session.client.begin_afresh(session)
    wait_until(lambda: "DEALT-WITH" not in session.screen(), "a fresh screen")
    session.wait_idle()
    turn(session)
    settle(rig, session)
    assert [chair["session_id"] != before for chair in chairs(rig)] == [True]
    assert wake(rig, session, "project", "AFTER-NEW").conversation == session.conversation

    session.quit()
    sent = send(rig, "project", "TOO-LATE")
    rig.run("facteur", "--once")
    assert (chairs(rig), events(rig, sent, "rung")) == ([], [])

    heir = session.client.terminal(env={"VALXOS_WAKE": "never"})  # some could be woken before any prompt
    assert "TOO-LATE" in turn(heir, ack)[0].new_text
    assert len(rig.model.seen("TOO-LATE")) == 1


@pytest.mark.parametrize("name", CLIENTS)
def test_a_one_shot_run_reads_its_mail_and_keeps_its_result(rig, name):
    client = install(rig, name)
    sent = send(rig, "batch", "FOR-THE-RUN")
    rig.model.on("ONE-SHOT", tool("send", to="op", body="FROM-THE-RUN"), say("THE-RESULT"))
    run = client.once("ONE-SHOT", env={"VALXOS_SELF": "batch"})
    assert (run.returncode, run.count("FOR-THE-RUN")) == (0, 1)
    assert "THE-RESULT" in run.stdout
    assert "batch#" in rig.run("valxos-inbox", env={"VALXOS_SELF": "op"}).stdout
    wait_until(lambda: not chairs(rig), "its chair to be retired")
    assert not {"stop-held", "rung", "acknowledged"} & {event["event"] for event in status(rig, sent)["timeline"]}


@pytest.mark.parametrize("name", ["codex", "gemini"])
def test_a_shell_that_greets_gets_no_letter_marked_as_shown_and_the_doctor_says_why(rig, name):
    client, greeting = install(rig, name), rig.home / "greeting"
    greeting.write_text("echo Welcome back\n")
    rig.env.update(SHLVL="1", BASH_ENV=str(greeting))  # with no SHLVL, bash takes a hook for a remote command
    session, sent = client.terminal(), []

    def write_then_work(_):
        sent.append(send(rig, "project", "THE-LETTER", "--priority", "low"))
        return shell("true")

    turn(session)
    turn(session, write_then_work)
    assert (session.count("THE-LETTER"), events(rig, sent[0], "shown")) == (0, [])
    (finding,) = findings(rig, name)
    assert (finding["status"], str(greeting) in finding["detail"], ">&2" in finding["remedy"]) == ("failed", True, True)
    greeting.write_text("echo Welcome back >&2\n")
    assert "THE-LETTER" in turn(session)[0].new_text
    assert [finding["status"] for finding in findings(rig, name)] == ["ok"]
