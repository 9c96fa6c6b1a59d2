"""What is particular to Codex: its daemon, its queue and its sandbox."""

from tests.rigs import pause, say, shell, wait_until
from tests.support import BIN

from . import plugin
from .plugin import EAGER, LETTER_ID, RING, chairs, cli, events, send, turn
from .wired import chair_of, findings, install, settle, tool, wake


def test_two_sessions_in_one_folder_share_a_guichet_and_never_read_each_others_mail(rig):
    codex = install(rig, "codex")
    assert "trust" in findings(rig, "codex")[0]["remedy"]
    ada, bo = codex.terminal(), codex.terminal()
    assert [finding["status"] for finding in findings(rig, "codex")] == ["ok"]
    for session in (ada, bo):
        turn(session, tool("whoami"))
    addresses = {session: chair_of(rig, session)["chaise"] for session in (ada, bo)}
    assert len({chair["pid"] for chair in chairs(rig)}) == len(plugin.ours()) == 1

    secret = send(rig, addresses[ada], "ONLY-FOR-ADA", "--priority", "low")
    send(rig, addresses[bo], "ONLY-FOR-BO", "--priority", "low")
    assert "ONLY-FOR-BO" in turn(bo, tool("inbox"), tool("ack", msg_id=secret["msg_id"]))[1].new_text
    assert events(rig, secret, "acknowledged") == []
    assert "ONLY-FOR-ADA" in turn(ada, tool("inbox"))[1].new_text
    wake(rig, bo, addresses[bo], "WAKE-BO")
    assert (bo.count("ONLY-FOR-ADA"), ada.count("ONLY-FOR-BO"), ada.count("WAKE-BO"), ada.count(RING)) == (0, 0, 0, 0)


def test_each_terminal_keeps_its_own_name_and_wake_policy_under_the_first_ones_daemon(rig):
    codex = install(rig, "codex")
    first = codex.terminal(cwd=rig.worktree("one"), env={"VALXOS_SELF": "first", "VALXOS_WAKE": "never", **EAGER})
    second = codex.terminal(cwd=rig.worktree("two"))
    for session in (first, second):
        turn(session)
    assert [chair_of(rig, session)["lineage"] for session in (first, second)] == ["first", "two"]
    unrung = send(rig, "first", "NOT-NOW")
    wake(rig, second, "two", "WAKE-SECOND")
    assert (events(rig, unrung, "rung"), first.count("NOT-NOW")) == ([], 0)

    refused = turn(second, shell(f"{BIN}/valxos-inbox"))[1].new_text
    assert "MCP tools" in refused
    assert "sandbox_workspace_write.writable_roots" in refused
    codex.settings({"sandbox_workspace_write": {"writable_roots": [str(rig.home / ".valxos-messenger")]}})
    third = codex.terminal(cwd=rig.worktree("three"))
    assert chair_of_shell(third) == chair_of(rig, third)["id"]


def chair_of_shell(session):
    return turn(session, shell(f"{BIN}/valxos-messenger whoami"))[1].find(r'"([\w-]+#[\w-]{16,})"')


def test_nothing_is_queued_after_esc_or_while_prompts_are_bypassed(rig):
    codex = install(rig, "codex")
    session = codex.terminal(env={"VALXOS_SELF": "halted"})
    bold = codex.terminal("--dangerously-bypass-approvals-and-sandbox", cwd=rig.worktree("bold"))
    turn(bold)
    session.on("SLOW-ONE", pause(60))
    session.prompt("SLOW-ONE")
    session.wait_for("SLOW-ONE")
    session.escape()
    session.wait_idle()
    sent = [send(rig, "halted", "AFTER-ESC"), send(rig, "bold", "FOR-THE-BOLD")]
    rig.run("facteur", "--once")
    assert [events(rig, each, "rung") for each in sent] == [[], []]
    halted = chair_of(rig, session)
    assert (halted["state"], halted["wake"]["ok"], halted["wake"]["reason"]) == ("interrupted", False, "interrupted")
    assert sent[0]["attente"]["motif"] == "interrupted"
    assert chair_of(rig, bold)["wake"]["reason"] == "bypass"
    session.prompt("GO-ON")
    assert "AFTER-ESC" in session.wait_for("GO-ON").new_text
    settle(rig, session)
    assert chair_of(rig, session)["wake"]["ok"]


def test_a_session_with_no_daemon_is_woken_and_has_one_ring_outstanding(rig):
    session = install(rig, "codex").terminal("--no-daemon")
    turn(session)
    session.suspend()
    sent = [send(rig, "project", body) for body in ("FIRST-LETTER", "SECOND-LETTER")]
    impatient = {"VALXOS_FACTEUR_AJOURNEMENT_REMISE_MS": "1", "VALXOS_FACTEUR_AJOURNEMENT_MAX_MS": "1"}

    def rings():
        rig.run("facteur", "--once", env=impatient)
        return len(events(rig, sent[0], "rung"))

    wait_until(rings, "a ring")
    assert [rings(), rings()] == [1, 1]
    assert cli(rig, "valxos-peers")["peers"][-1]["wake"]["reason"] == "ring-queued"
    session.resume()
    assert "SECOND-LETTER" in session.wait_for("FIRST-LETTER").new_text
    settle(rig, session)
    assert session.count(RING) == 1


def test_behind_a_wrapper_a_terminal_keeps_its_name_and_policy_and_its_chair_ends_with_it(rig):
    codex = install(rig, "codex")
    (rig.bin / "codex-raw").symlink_to(codex.executable())
    codex.program.unlink()
    codex.program.write_text(f'#!/bin/sh\nexec {rig.bin}/codex-raw "$@"\n')
    codex.program.chmod(0o755)
    ada = codex.terminal(env={"VALXOS_SELF": "ada", "VALXOS_WAKE": "never"})
    bo = codex.terminal("--no-daemon", cwd=rig.worktree("two"), env={"VALXOS_SELF": "bo"})
    turn(ada)
    assert "this session: bo#" in turn(bo, tool("whoami"))[1].new_text
    assert send(rig, "ada", "MUST-NOT-WAKE")["attente"]["motif"] == "wake-never"
    wake(rig, bo, "bo", "WAKE-BO")
    ada.quit()
    assert [chair["lineage"] for chair in chairs(rig)] == ["bo"]
    assert rig.model.count("MUST-NOT-WAKE") == 0


def test_claude_code_asks_codex_and_gets_the_answer(rig):
    plugin.install(rig)
    codex = install(rig, "codex").terminal(cwd=rig.worktree("reviewer"))
    turn(codex)
    codex.on(
        "IS-IT-SOUND", lambda request: tool("send", reply_to=request.find(LETTER_ID), body="IT-IS-SOUND"), say(".")
    )
    claude = plugin.terminal(rig, cwd=rig.worktree("writer"))
    answered = turn(claude, plugin.tool("send", to="reviewer", body="IS-IT-SOUND", wait_seconds=50))[1]
    assert "IT-IS-SOUND" in answered.new_text
    assert "From: writer#" in codex.wait_for("IS-IT-SOUND").new_text
