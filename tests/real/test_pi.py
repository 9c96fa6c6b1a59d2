"""What is particular to pi, and each way in which it could lose mail."""

import json
import re

from tests.rigs import call, pause, say, shell, wait_until

from . import plugin
from .exchange import ANSWER, QUESTION, ask_and_answer
from .plugin import EAGER, RING, chairs, events, listener, send, status, turn, wait_acked
from .test_tasks import HANDOUT
from .wired import ack, findings, install, ring, settle, tool, wake

# What a user might add: a question before a command.
GATE = """
export default function (pi) {
  pi.on("tool_call", async ({ input }, ctx) => {
    if (input.command === "echo risky" && !(await ctx.ui.confirm("MAY-IT-RUN", ""))) return { block: true }
  })
}
"""


def wakeable(rig):
    return install(rig, "pi", "--wake", "pi=always")


def terminal(client, *arguments, **options):
    session = client.terminal(*arguments, **options)
    listener(session.process, "courier")
    return session


def test_pi_asks_claude_code_and_gets_its_answer_in_four_requests(rig):
    client = rig.client("pi")
    plugin.install(rig)  # with no --harness
    assert rig.run("pi", "--version").stdout.strip() == client.version
    ada, bo = terminal(client, cwd=rig.worktree("ada")), plugin.terminal(rig, cwd=rig.worktree("bo"))
    asked, answered = ask_and_answer(rig, ada, tool, bo, plugin.tool)
    assert (len(asked), len(answered)) == (2, 2)
    assert f"> {QUESTION}" in answered[0].new_text and f"> {ANSWER}" in asked[1].new_text
    assert "wait_seconds" in ada.seen()[0].new_text  # the greeting teaches what the server's instructions would
    assert {each["status"] for name in ("pi", "guichet", "hook", "failures") for each in findings(rig, name)} == {"ok"}


def test_it_is_not_woken_until_its_user_allows_that_and_then_before_any_prompt_and_with_its_draft_kept(rig):
    session = terminal(install(rig, "pi"), env=EAGER)
    session.wait_screen("✉ project")
    sent = send(rig, "project", "FIRST-WORDS")
    session.wait_screen("✉ project · 1 unread")
    assert ("bypasses permission prompts" in json.dumps(sent), events(rig, sent, "rung")) == (True, [])
    ring(rig, f"{RING} 1: mail waits. It is attached; if not, call the inbox tool or run valxos-inbox.")
    session.wait_screen("It may not start a turn")
    session.wait_idle()
    assert session.seen() == []

    session.type("HALF-TYPED")
    session.on("FIRST-WORDS", ack, say("DEALT-WITH"))
    rig.run("valxos-messenger", "install", "--harness", "pi", "--wake", "pi=always")
    wait_acked(rig, sent)
    session.wait_screen("DEALT-WITH")
    assert "you are project" in session.seen()[0].new_text
    assert "HALF-TYPED" in session.screen() and "op: FIRST-WORDS" in session.screen()


def test_no_letter_is_lost_in_a_script_a_failed_tool_a_long_result_or_a_compaction(rig):
    client = install(rig, "pi")
    client.settings({"defaultTools": ["+codemode"], "compaction": {"keepRecentTokens": 1}})
    session = terminal(client)

    def post(body):
        return lambda _: send(rig, "project", body, "--priority", "low")

    script = call("codemode", code="await tools.bash({command: 'touch scripted'}); return 'SCRIPT-OVER'")
    _, scripted, _, failed, _ = turn(session, post("IN-A-SCRIPT"), script, ack, post("AT-A-FAULT"), shell("false"), ack)
    assert (session.cwd / "scripted").exists()
    assert "IN-A-SCRIPT" in scripted.new_text and "AT-A-FAULT" in failed.new_text

    def post_many(_):
        for number in range(6):
            post(f"BEGIN-{number} {'語' * 1500} END-{number}")(_)

    result = turn(session, post_many, tool("inbox"))[1].new[0]["content"]
    begun = re.findall(r"BEGIN-(\d)", result)
    assert re.findall(r"BEGIN-(\d) 語{1500} END-\1", result) == begun == [str(n) for n in range(len(begun))] != []

    turn(session, shell("true"), shell("true"))
    assert "BEGIN-0 語" not in turn(session)[0].new_text
    session.submit("/compact")
    session.wait_screen("Compacted")
    after = turn(session)[0].new_text
    assert "you are project" in after and "BEGIN-0 語" in after


def test_esc_holds_no_stop_marks_nothing_and_drops_no_ring_and_a_dialog_blocks(rig):
    client = wakeable(rig)
    (client.house / "extensions/gate.js").write_text(GATE)
    session = terminal(client, env=EAGER)
    session.on("SLOW-ONE", shell("touch begun; sleep 60"))
    session.prompt("SLOW-ONE")
    wait_until((session.cwd / "begun").exists, "the slow command")
    sent = send(rig, "project", "DURING-THE-TOOL")
    session.on("DURING-THE-TOOL", ack, say("SEEN"))
    session.escape()
    assert RING in session.wait_for("DURING-THE-TOOL").new_text  # not a held stop, which would undo the Esc
    wait_acked(rig, sent)
    assert [event["via"] for event in events(rig, sent, "shown")] == ["prompt hook"]
    settle(rig, session)

    session.on("SLOW-TWO", pause(60))
    session.prompt("SLOW-TWO")
    session.wait_for("SLOW-TWO")
    ring(rig, "RUNG-WHILE-BUSY")
    session.escape()
    session.wait_for("RUNG-WHILE-BUSY")
    settle(rig, session)

    for prompt, key in (("APPROVED", "Enter"), ("REFUSED", "Escape")):
        session.on(prompt, shell("echo risky"), say(f"{prompt}-OVER"))
        session.prompt(prompt)
        session.wait_screen("MAY-IT-RUN")
        assert wait_until(lambda: chairs(rig)[0]["blocked"], "the chair to be blocked")["on"] == "permission"
        session.keys(key)
        session.wait_screen(f"{prompt}-OVER")
        assert chairs(rig)[0]["blocked"] is None
        settle(rig, session)


def test_a_chair_outlives_reload_and_kill_and_is_told_from_a_twin_and_from_a_run_that_it_starts(rig):
    client = wakeable(rig)
    session = terminal(client, env={"VALXOS_SELF": "ada"})
    (chair,) = chairs(rig)

    def post(_):
        send(rig, "ada", "FOR-THE-PARENT", "--priority", "low")

    rig.model.on("SUB-JOB", post, shell("true"), say("SUB-DONE"))
    delegate = shell("pi --no-session -p SUB-JOB </dev/null")
    _, by_shell, by_mcp, *_, back, _ = turn(session, shell("valxos-messenger whoami"), tool("whoami"), delegate, ack)
    assert chair["id"] in by_shell.new_text and chair["chaise"] in by_mcp.new_text
    assert rig.model.seen("FOR-THE-PARENT") == [back] and "SUB-DONE" in back.new_text

    session.submit("/reload")
    session.wait_screen("Reloaded")
    wake(rig, session, "ada", "AFTER-RELOAD")

    # Ids begin with the time, so those of one minute begin alike.
    twin = terminal(client, "--session-id", chair["session_id"][:-12] + "0" * 12, env={"VALXOS_SELF": "ada"})
    for each in (twin, session):
        wake(rig, each, plugin.chair_of(rig, each)["chaise"], f"FOR-{each}")
    twin.close()
    twin.wait_exit()

    session.kill()  # it leaves its socket behind
    sent = send(rig, "ada", "AFTER-THE-KILL")
    assert (chairs(rig), status(rig, sent)["stage"]) == ([], "waiting")
    rig.model.on("AFTER-THE-KILL", ack)
    plugin.start_facteur(rig, EAGER)  # it rings while pi is still starting
    client.terminal("--session", chair["session_id"])
    assert wait_acked(rig, sent) == chair["id"]
    assert "mcp__valxos_messenger__ack" in rig.model.wait_for("AFTER-THE-KILL").tools
    assert [each["status"] for each in findings(rig, "failures")] == ["ok"]


def test_after_an_api_error_it_draws_a_held_stop_takes_a_task_and_is_asked_for_the_outcome(rig):
    client = wakeable(rig)
    client.settings({"retry": {"enabled": False}})
    session = terminal(client, env={"VALXOS_SELF": "crew", **EAGER})
    rig.model.outage.set()
    session.prompt("DOOMED")
    session.wait_screen("THE-MODEL-IS-DOWN")
    rig.model.outage.clear()
    settle(rig, session)

    session.on("HELD", lambda _: send(rig, "crew", "**AS** [TYPED](x)"), say("STOPPING"))
    session.on("[TYPED]", ack)
    session.prompt("HELD")
    session.wait_screen("> **AS** [TYPED](x)")  # not as Markdown
    settle(rig, session)

    session.on("it is a task", say("ALL-DONE"))
    session.on("no outcome yet", lambda asked: tool("send", reply_to=asked.find(HANDOUT), outcome="done", body="MADE"))
    plugin.cli(rig, "valxos-messenger", "task", "add", "--to", "crew", "THE-JOB")

    def tasks():
        return plugin.cli(rig, "valxos-messenger", "task", "list")["tasks"]

    wait_until(lambda: [each["state"] for each in tasks()] == ["done"], "the task to be done")
    assert session.count("> THE-JOB") == 1
