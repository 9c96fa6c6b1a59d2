"""Whose mailbox a Claude Code session reads, whatever happens to it and whatever runs beside it."""

import re

from tests.real.plugin import (
    EAGER,
    RING,
    ack,
    chair_of,
    chairs,
    install,
    result_of,
    send,
    terminal,
    tool,
    turn,
    wait_acked,
)
from tests.rigs import call, isolation, say, shell, wait_until


def assert_one_mailbox(rig, session, chair, stage):
    """The hooks show a letter, the Guichet lists it, and the session's shell lists and acknowledges it."""
    body = f"LETTER-{stage}"
    session.on(
        body,
        tool("inbox", mark_delivered=False),
        shell("valxos-inbox"),
        lambda request: shell("valxos-inbox --ack " + request.find(rf"--- letter (\S+)\n(?:\w.*\n)+> {body}")),
        say(f"CHECKED-{stage}"),
    )
    sent = send(rig, "bo", body)
    session.wait_screen(f"CHECKED-{stage}")
    session.wait_idle()

    hook, guichet, command = session.seen(body)
    assert f"for {chair['chaise']}." in hook.new_text
    assert f"--- letter {sent['msg_id'][:12]}" in guichet.new_text
    assert result_of(command)["self"] == chair["id"]
    assert sent["msg_id"] in [letter["msg_id"] for letter in result_of(command)["messages"]]
    assert wait_acked(rig, sent) == chair["id"]
    assert [each["id"] for each in chairs(rig)] == [chair["id"]]
    assert hook.new_text.count("> LEFT-OPEN\n") == 1, "an open letter is shown anew in a new context"
    return hook.conversation


def test_hooks_guichet_and_shell_stay_one_mailbox_after_clear_compact_and_resume(rig):
    install(rig)
    folder = rig.worktree("bo")
    bo = terminal(rig, cwd=folder)
    chair = chair_of(rig, bo)
    send(rig, chair["chaise"], "LEFT-OPEN", "--priority", "low")
    first = assert_one_mailbox(rig, bo, chair, "AT-FIRST")

    bo.prompt("/clear")
    wait_until(lambda: chair_of(rig, bo)["session_id"] != first, "the new session id")
    bo.wait_idle()
    assert assert_one_mailbox(rig, bo, chair, "CLEARED") != first

    bo.prompt("/compact")
    bo.wait_screen("Compacted")
    bo.wait_idle()
    assert_one_mailbox(rig, bo, chair, "COMPACTED")

    bo.prompt(f"/resume {first}")
    wait_until(lambda: chair_of(rig, bo)["session_id"] == first, "the first session id")
    bo.wait_idle()
    assert assert_one_mailbox(rig, bo, chair, "RESUMED") == first

    bo.quit()
    assert chairs(rig) == []
    restarted = terminal(rig, "--resume", first, cwd=folder)
    assert assert_one_mailbox(rig, restarted, chair, "RESTARTED") == first


def test_the_hooks_of_a_sub_agent_take_nothing(rig):
    install(rig)
    bo = terminal(rig, cwd=rig.worktree("bo"))
    # Low, so that no ring takes it to the parent before the sub-agent's hooks have had their chance.
    bo.on(
        "SUB-TASK",
        lambda _: send(rig, "bo", "FOR-THE-PARENT", "--priority", "low"),
        shell("echo SUB-WORKED"),
        shell("true"),
        say("SUB-IS-DONE"),
    )
    bo.on("PLEASE-DELEGATE", call("Agent", description="Help", prompt="SUB-TASK", subagent_type="general-purpose"))
    bo.prompt("PLEASE-DELEGATE")

    shown = bo.wait_for("FOR-THE-PARENT")

    assert shown.agent is None
    helper = wait_until(lambda: [r for r in bo.seen() if r.agent][2:], "the sub-agent's last request")[0]
    assert "SUB-WORKED" in helper.text
    assert "VALXOS Messenger:" not in helper.text
    assert bo.count("FOR-THE-PARENT") == 1


def test_a_run_nested_in_a_session_is_its_own_chair(rig):
    install(rig)
    bo = terminal(rig, cwd=rig.worktree("bo"))
    outer, seen = chair_of(rig, bo), {}

    def note(key):
        return lambda request: seen.update({key: request})

    bo.on(
        "NESTED-TASK",
        *(note("hook"), lambda _: send(rig, "bo", "FOR-THE-OUTER-ONE")),
        *(tool("inbox"), tool("whoami"), note("guichet")),
        *(shell("valxos-inbox"), note("shell")),
        say("NESTED-RESULT"),
    )

    *_, back, _ = turn(bo, shell("claude -p NESTED-TASK --permission-mode manual --allowedTools Bash"), ack)

    inner = result_of(seen["shell"])["self"]
    assert inner == f"bo#{seen['hook'].conversation}" != outer["id"]
    assert inner.startswith(seen["hook"].find(r"this session: (\S+)\)"))
    assert f"this session: {inner[:11]})" in seen["guichet"].new_text
    assert "FOR-THE-OUTER-ONE" not in seen["shell"].text
    assert "NESTED-RESULT" in back.new_text
    assert bo.seen("FOR-THE-OUTER-ONE") == [back]
    assert [(each["id"], each["session_id"]) for each in chairs(rig)] == [(outer["id"], outer["session_id"])]


def test_two_sessions_of_one_name_see_a_copy_until_one_is_designated(rig):
    install(rig)
    folder = rig.worktree("bo")
    one, two = (terminal(rig, cwd=folder, env=EAGER) for _ in range(2))

    sent = send(rig, "bo", "WHO-TAKES-THIS")

    assert sent["attente"]["motif"] == "lignee-ambigue"
    for session in (one, two):
        (typed,) = turn(session)
        assert session.seen() == [typed]
        assert f"--- copy of letter {sent['msg_id'][:12]}" in typed.new_text
        assert "valxos-chaise designate bo" in typed.new_text
        assert typed.new_text.count("WHO-TAKES-THIS") == 1

    two.on(f"--- letter {sent['msg_id'][:12]}", ack)
    chosen = chair_of(rig, two)
    rig.run("valxos-chaise", "designate", "bo", chosen["chaise"])

    assert wait_acked(rig, sent) == chosen["id"]
    assert two.wait_for(RING).new_text.count("WHO-TAKES-THIS") == 1
    (typed,) = turn(one)
    assert (typed.text.count("WHO-TAKES-THIS"), typed.text.count(RING)) == (1, 0)


def test_background_sessions_take_neither_name_nor_policy_from_their_supervisor(rig):
    install(rig)
    manual = (isolation.CHECKOUT / "docs/harnesses.md").read_text()
    own = re.search(r"^claude --bg (--settings) '(.*?)'", manual, re.MULTILINE).groups()  # they name it cy
    for name, folder, flags in (("ada", "one", ()), ("bo", "two", own)):
        rig.claude.trust(rig.worktree(folder))
        command = (rig.claude.program, "--bg", *flags, "--permission-mode", "manual", f"HELLO-{name}")
        rig.run(*command, cwd=folder, env={"VALXOS_SELF": name, "VALXOS_WAKE": "always"})
        rig.model.wait_for(f"HELLO-{name}")
    assert sorted(chair["lineage"] for chair in chairs(rig)) == ["cy", "one"]
    assert send(rig, "one", "FOR-ONE")["attente"]["motif"] == "background"
    rig.model.on("FOR-TWO", ack)
    assert wait_acked(rig, send(rig, "cy", "FOR-TWO")).startswith("cy#")


def test_peers_follow_a_session_into_its_worktree_and_not_its_shell_into_a_folder(rig):
    install(rig)
    session = terminal(rig)
    turn(session, shell("mkdir sub && cd sub"))
    assert chair_of(rig, session)["project_path"] == str(rig.project)
    turn(session, call("ToolSearch", query="select:EnterWorktree"), call("EnterWorktree", name="docs"))
    moved = chair_of(rig, session)
    assert (moved["lineage"], moved["branch"]) == ("project", "worktree-docs")
    assert moved["project_path"] == str(rig.project / ".claude/worktrees/docs")


def test_a_session_learns_of_a_letter_that_its_sub_agent_has_read_and_acknowledged(rig):
    install(rig)
    bo, sent = terminal(rig, cwd=rig.worktree("bo")), []

    def write_then_fetch(_):
        sent.append(send(rig, "bo", "FOR-THE-PARENT", "--subject", "THE-SUBJECT", "--priority", "low"))
        return tool("inbox")

    bo.on("SUB-TASK", write_then_fetch, lambda _: tool("ack", msg_id=sent[0]["msg_id"]), say("SUB-DONE"))
    task = {"description": "Help", "prompt": "SUB-TASK", "subagent_type": "general-purpose"}
    turn(bo, call("Agent", **task, run_in_background=False))
    wait_until(lambda: sent, "the sub-agent's letter")
    wait_acked(rig, sent[0])
    bo.wait_idle()
    parents = turn(bo, shell("true"))[-1].text
    assert parents.count("THE-SUBJECT") == 1


def test_a_fork_is_a_chair_of_its_own_with_its_own_policy(rig):
    install(rig)
    first = terminal(rig)
    turn(first)
    fork = terminal(rig, "--continue", "--fork-session", env={"VALXOS_SELF": "fork", "VALXOS_WAKE": "never"})
    turn(fork)
    original, forked = chair_of(rig, first), chair_of(rig, fork)
    assert (original["lineage"], original["wake"]["ok"]) == ("project", True)
    assert (forked["lineage"], forked["wake"]["reason"]) == ("fork", "wake-never")
    assert original["session_id"] != forked["session_id"]
