"""What is particular to Copilot CLI, and each way in which it could lose mail."""

import json
import re
import shlex

from tests.overlaps.agents import Agent
from tests.rigs import call, pause, say, shell, wait_until
from tests.rigs.clients.base import merge_json
from tests.rigs.model.steps import Call
from tests.support.repository import Tree
from valxos.upkeep import programs

from .plugin import EAGER, RING, chairs, events, listener, send, turn, wait_acked
from .test_tasks import HANDOUT
from .wired import SERVER, ack, chair_of, findings, install, ring, settle, tool, wake


def terminal(client, **options):
    session = client.terminal(**options)
    listener(session.process, "courier")
    return session


def test_no_letter_is_lost_in_a_failed_tool_a_long_result_a_sub_agent_claudes_hooks_or_the_ninth_hold(rig):
    client = install(rig, "copilot")
    claudes = [{"hooks": [{"type": "command", "command": f"touch borrowed; {shlex.join(programs.hook('claude'))}"}]}]
    merge_json(rig.project / ".claude/settings.json", {"hooks": dict.fromkeys(("PostToolUse", "Stop"), claudes)})
    session = terminal(client)

    def post(body, priority="low"):
        return lambda _: send(rig, "project", body, "--priority", priority)

    first, failed, _ = turn(session, post("AT-A-FAULT"), call("view", path=str(rig.project / "none")), ack)
    assert "your prose never does" in first.new_text and "AT-A-FAULT" in failed.new_text
    assert (rig.project / "borrowed").exists() and [chair["harness"] for chair in chairs(rig)] == ["copilot"]

    session.on("CHILD-JOB", post("FOR-THE-PARENT"), shell("valxos-messenger whoami"), say("CHILD-OVER"))
    *_, by_the_child, by_the_parent, _ = turn(session, client.delegate("CHILD-JOB"), ack)
    assert chair_of(rig, session)["id"] in by_the_child.new_text and "FOR-THE-PARENT" not in by_the_child.text
    assert "FOR-THE-PARENT" in by_the_parent.new_text

    def next_hold(request):
        number = int(request.find(r"> HOLD-(\d+)"))
        return [ack, *([post(f"HOLD-{number + 1}", "normal")] if number < 10 else []), say(f"HELD-{number}.")]

    session.on("> HOLD-", next_hold, times=None)
    session.on("BEGIN-HOLDING", post("HOLD-1", "normal"), say("HELD-0."))
    session.prompt("BEGIN-HOLDING")
    assert [number for number in range(1, 11) if RING in session.wait_for(f"> HOLD-{number}\n").new_text] == [8]
    session.wait_screen("HELD-10.")
    settle(rig, session)

    # The result of the tool, and what the hook adds to it, each have a limit.
    long_ones = [post(f"BEGIN-{number} {'語' * 1500} END-{number}") for number in range(9)]
    text = turn(session, *long_ones, tool("inbox"))[1].new_text
    assert re.findall(r"BEGIN-(\d) 語{1500} END-\1", text)[:6] == list("012345")
    assert "too large" not in text and "did not fit here" in text and text.endswith("acknowledges too.")
    assert {each["status"] for name in ("copilot", "hook", "failures") for each in findings(rig, name)} == {"ok"}


def test_it_is_woken_from_launch_and_after_esc_but_not_in_allow_all_nor_out_of_sight(rig):
    session = terminal(install(rig, "copilot"), env=EAGER)
    session.type("HALF-TYPED")
    assert "you are project" in wake(rig, session, "project", "FIRST-WORDS").new_text
    assert "HALF-TYPED" in session.screen()
    session.keys("C-u")

    form = {"properties": {"sure": {"type": "boolean"}}}
    session.on("PLEASE-ASK", call("ask_user", message="ARE-YOU-SURE", requestedSchema=form), pause(120))
    session.prompt("PLEASE-ASK")
    assert wait_until(lambda: chairs(rig)[0]["blocked"], "the question to block it")["on"] == "question"
    sent = send(rig, "project", "BEFORE-ESC")
    session.keys("Enter")
    wait_until(lambda: not chairs(rig)[0]["blocked"], "the answer to end it")
    session.wait_for("BEFORE-ESC")  # by a request that gets no answer
    session.keys("C-c")  # as two presses of Esc, which would have to be quick
    wait_until(lambda: chairs(rig)[0]["state"] == "interrupted", "the interrupt to be reported")
    session.on("AFTER-THE-ESC", ack, lambda _: tool("ack", msg_id=sent["msg_id"]), say("BOTH-ACKED"))
    send(rig, "project", "AFTER-THE-ESC")
    wait_acked(rig, sent)
    settle(rig, session)

    session.submit("/allow-all on")
    wait_until(lambda: chairs(rig)[0]["wake"].get("reason") == "bypass", "the mode to be reported")
    session.on("NOT-YET", ack, say("AT-LAST"))
    sent = send(rig, "project", "NOT-YET")
    rig.run("facteur", "--once")
    assert events(rig, sent, "rung") == []
    session.submit("/allow-all off")
    wait_acked(rig, sent)
    settle(rig, session)

    earlier = session.conversation
    session.submit("/new")
    wait_until(lambda: [chair["session_id"] != earlier for chair in chairs(rig)] == [True], "the new session alone")
    session.on("it is a task", say("FORGOT-THE-OUTCOME"))
    session.on("no outcome yet", lambda r: tool("send", reply_to=r.find(HANDOUT), outcome="done", body="ITS-RESULT"))
    rig.run("valxos-messenger", "task", "add", "--to", "project", "A-JOB", env={"VALXOS_SELF": "op"})
    session.wait_screen("FORGOT-THE-OUTCOME")
    wait_until(lambda: "ITS-RESULT" in rig.run("valxos-inbox", env={"VALXOS_SELF": "op"}).stdout, "the outcome")
    assert session.conversation != earlier


def test_its_users_own_hooks_drown_no_letter_and_a_ring_that_esc_drops_at_a_permission_prompt_loses_none(rig):
    client = install(rig, "copilot")
    client.allowed = ("--allow-all-paths",)
    own = [{"type": "command", "exec": "echo", "args": [json.dumps({"additionalContext": "THE-USERS-OWN"})]}]
    hooks = {"version": 1, "hooks": {"UserPromptSubmit": own, "PostToolUse": own}}
    for file in ("a", "z"):  # before ours, and after
        merge_json(rig.home / f".copilot/hooks/{file}.json", hooks)
    session = terminal(client, env=EAGER)
    assert "Before you stop" in wake(rig, session, "project", "AFTER-A-RING").new_text

    send(rig, "project", "AFTER-A-PROMPT", "--priority", "low")
    prompted, worked, _ = turn(session, tool("whoami"), ack)
    assert ("THE-USERS-OWN" in prompted.new_text, "AFTER-A-PROMPT" in prompted.new_text) == (True, False)
    assert "THE-USERS-OWN" in worked.new_text and "AFTER-A-PROMPT" in worked.new_text

    session.on("REFUSED", shell("touch $(echo risky)"))
    session.prompt("REFUSED")
    session.wait_screen("Do you want to run")
    session.on("BEHIND-THE-PROMPT", ack)
    sent = send(rig, "project", "BEHIND-THE-PROMPT")
    ring(rig, "A-QUEUED-RING")
    session.escape()
    wait_acked(rig, sent)
    assert (session.count("BEHIND-THE-PROMPT"), session.count("A-QUEUED-RING")) == (1, 0)


def test_a_pasted_block_works_as_before_and_keeps_its_name_once_wired(rig):
    client, office = rig.client("copilot"), {"VALXOS_MESSENGER_HOME": str(rig.home / "elsewhere")}
    client.settings({"experimental": False})
    command, *arguments = programs.messenger("mcp", "--brief")
    block = {"command": command, "args": arguments, "env": {"VALXOS_SELF": "copilot", **office}}
    merge_json(client.servers, {"mcpServers": {SERVER: {**block, "type": "local", "tools": ["*"]}}})
    rig.env.update(office)
    send(rig, "copilot", "FOR-THE-CARD")
    rig.model.on("READ-IT", tool("inbox"), ack, tool("whoami"))
    *_, last = client.once("READ-IT", f"--allow-tool={SERVER}", env=dict.fromkeys(office, "")).seen()
    assert "FOR-THE-CARD" in last.text and "copilot" in last.new_text and "copilot#" not in last.text

    steps = json.loads(rig.run("valxos-messenger", "install", "--harness", "copilot").stdout)["next_steps"]
    assert any("copilot config experimental true" in step for step in steps)
    sent = send(rig, "copilot", "FOR-THE-CHAIR")
    session = client.terminal(env=dict.fromkeys(office, ""))
    assert "FOR-THE-CHAIR" in turn(session, ack)[0].new_text
    assert wait_acked(rig, sent).startswith("copilot#")
    assert [chair["wake"]["reason"] for chair in chairs(rig)] == ["no-wake"]
    session.kill()
    assert chairs(rig) == []

    rig.run("copilot", "config", "experimental", "true")
    assert ["experimental" in finding["detail"] for finding in findings(rig, "copilot")] == [False]


def test_a_patch_and_a_sub_agents_new_file_are_edits_too_and_a_tool_that_its_user_denies_stays_denied(rig, session):
    client, side = install(rig, "copilot"), Tree(rig.worktree("side"))
    Agent(session("bob", cwd=side.root), side).session.run("valxos-messenger", "reserve", "*.py", "--note", "MY-NOTE")
    rig.model.on("PATCH-IT", Call("apply_patch", "*** Begin Patch\n*** Add File: new.py\n+x\n*** End Patch"))
    rig.model.on("HAND-IT-ON", client.delegate("CREATE-IT"), tool("send", to="bob", body="FORBIDDEN"))
    rig.model.on("CREATE-IT", call("create", path=str(rig.project / "new.py"), file_text="x"))
    assert client.once("PATCH-IT", env={"COPILOT_MODEL": "gpt-5.4"}).count("MY-NOTE") == 1
    run = client.once("HAND-IT-ON", f"--deny-tool={SERVER}(send)")
    assert (run.count("MY-NOTE"), "denied" in run.seen()[-1].new_text) == (1, True)
    assert not (rig.project / "new.py").exists()
