"""What the person sees, on real screens."""

import re

import pytest

from tests.rigs import call, say, shell, wait_until
from tests.rigs.terminal import Terminal
from tests.support import Session

from . import plugin, wired
from .plugin import EAGER, chairs, send, status, turn


def blocked(rig):
    """What the one chair is blocked at."""
    return chairs(rig)[0]["blocked"]


def words(session):
    return " ".join(session.screen().split())


def ask(rig, session, prompt, sign, *steps):
    """Have the model do something for which its client asks the user, and wait until the office knows."""
    session.on(prompt, *steps)
    session.prompt(prompt)
    session.wait_screen(sign)
    return wait_until(lambda: blocked(rig), "the chair to be blocked")


def test_claude_code_draws_letters_waits_mail_and_the_status_line_at_no_cost_to_the_model(rig):
    rig.claude.settings({"statusLine": {"type": "command", "command": "echo MY-OWN-LINE"}})
    rig.run("valxos-messenger", "install", "--statusline", "--operator", "ada")
    bo = plugin.terminal(rig, cwd=rig.worktree("bo"), env=EAGER)
    bo.wait_screen("✉ bo")
    bo.wait_screen("MY-OWN-LINE")

    bo.on("FIRST-WORDS", plugin.ack)
    sent = send(rig, "bo", f"FIRST-WORDS \x1b[31m\n{'filler ' * 40} LAST-WORDS", who="ada")
    plugin.wait_acked(rig, sent, who="ada")
    bo.wait_idle()
    assert "✉ ada: FIRST-WORDS \\x1b[31m filler" in words(bo)
    assert "LAST-WORDS" not in words(bo)
    assert "bears the operator's name" in bo.wait_for("FIRST-WORDS").new_text

    bo.on("PLEASE-ASK", plugin.tool("send", to="operator", body="MAY-I", wait_seconds=50), plugin.ack, say("ASKED"))
    bo.prompt("PLEASE-ASK")
    bo.wait_screen("Waiting for operator")
    [question] = plugin.cli(rig, "valxos-inbox", who="ada")["messages"]
    plugin.cli(rig, "valxos-send", "--reply-to", question["msg_id"], "YOU-MAY", who="ada")
    bo.wait_screen("ASKED")
    bo.wait_idle()

    quiet = send(rig, "bo", "FOR-LATER", "--priority", "low")
    send(rig, "operator", "BETWEEN-OTHERS")
    bo.wait_screen("✉ bo · 1 unread · needs you: 1 letter")
    requests = len(bo.seen())
    bo.submit("/mail")
    bo.wait_screen("op → operator BETWEEN-OTHERS")
    assert "1 session: 1 idle" in words(bo) and "Open mail: 1 for ada, 1 for bo" in words(bo)
    assert (len(bo.seen()), status(rig, quiet)["stage"]) == (requests, "waiting")
    [last] = turn(bo)[:1]
    assert "FOR-LATER" in last.new_text
    assert "write to operator" in last.text
    assert [text for text in ("BETWEEN-OTHERS", "✉", "Waiting for operator") if text in last.text] == []


def test_claude_code_is_blocked_at_a_prompt_or_a_question_until_its_user_answers(rig):
    rig.claude.settings({})
    rig.run("valxos-messenger", "install", "--notify", "sh -c 'cat >> told'")
    told = rig.home / "told"
    bo = plugin.terminal(rig, env={**EAGER, "VALXOS_NOTIFY_AFTER_MS": "0"})

    def write(name):
        return call("Write", file_path=str(rig.root / name), content="x")

    assert ask(rig, bo, "APPROVED", "Do you want", write("one"), say("APPROVED-OVER"))["on"] == "permission"
    wait_until(lambda: blocked(rig)["tool"] == "Write", "the hook to name the tool")
    assert chairs(rig)[0]["state"] == "busy"
    wait_until(lambda: '"title": "Blocked: project"' in told.read_text(), "a notification")
    bo.keys("Enter")
    bo.wait_screen("APPROVED-OVER")
    assert blocked(rig) is None
    bo.wait_idle()

    options = [{"label": label, "description": label} for label in ("Tea", "Coffee")]
    question = {"question": "Which drink?", "header": "Drink", "options": options, "multiSelect": False}
    for prompt, step, sign, kind in (
        ("REFUSED", write("two"), "Do you want", "permission"),
        ("QUESTIONED", call("AskUserQuestion", questions=[question]), "Which drink?", "question"),
    ):
        assert ask(rig, bo, prompt, sign, step)["on"] == kind
        bo.escape()
        wait_until(lambda: blocked(rig) is None, "Esc to end it")
        bo.wait_idle()


def slow_command(rig, session):
    """A command that needs approval, and then runs until the test lets it end."""
    command = f"until [ -e {rig.root}/gate ]; do sleep 0.1; done; touch $(echo {rig.root})/ran"
    if session.client.name == "codex":
        return call(
            "exec_command",
            cmd=command,
            sandbox_permissions="require_escalated",
            justification="May I?",
            yield_time_ms=500,
        )
    return shell(command)


@pytest.mark.parametrize(
    ("name", "sign"),
    [
        ("codex", "Would you like to run"),
        ("copilot", "Do you want to run"),
        ("gemini", "Allow execution"),
        ("opencode", "Permission required"),
        ("opencode2", "Permission required"),
    ],
)
def test_the_other_clients_are_blocked_at_a_prompt_and_no_longer_after_approval_or_esc(rig, name, sign):
    client = wired.install(rig, name)
    if client.command == "opencode":
        client.settings({"permission": {"bash": "ask"}})
    elif name == "copilot":
        client.allowed = ("--allow-all-paths",)
    session = client.terminal()
    turn(session)
    send(rig, "project", "ON-THE-SCREEN", "--priority", "low")
    assert ask(rig, session, "APPROVED", sign, slow_command(rig, session), say("APPROVED-OVER"))["on"] == "permission"
    if name not in ("copilot", "opencode2"):  # whose hooks cannot draw
        assert "op: ON-THE-SCREEN" in session.screen()
    session.keys("Enter")
    if name != "gemini":  # which gives no sign until the command has ended
        wait_until(lambda: blocked(rig) is None, "the approval to end it")
    (rig.root / "gate").touch()
    session.wait_screen("APPROVED-OVER")
    assert blocked(rig) is None
    session.wait_idle()

    ask(rig, session, "REFUSED", sign, slow_command(rig, session))
    session.escape()
    wait_until(lambda: blocked(rig) is None, "Esc to end it")


def test_watch_follows_the_office_in_a_wide_terminal_and_a_narrow_one_and_gives_the_screen_back(rig, cleanup):
    api = Session("api")
    cleanup(api.kill)
    api.hook("SessionStart")
    rig.run("valxos-messenger", "install", "--operator", "ada")
    send(rig, "operator", "Before it began")
    terminal = Terminal(rig.root / "tmux.sock", "watch", rig.env)
    terminal.type("valxos-inbox; valxos-messenger watch\r")
    terminal.wait_screen("1 session: 1 idle")
    assert "op → operator Before it began" in terminal.screen()

    api.register(status="waiting", waitingFor="permission prompt")
    api.hook("PermissionRequest", tool_name="Bash")
    sent = send(rig, "api", f"\x1b[2J日本語 {'word ' * 100}")
    send(rig, "nobody", "Lost")
    for text in ("at a permission prompt for Bash", "\\x1b[2J日本語 word", "nobody has the name nobody"):
        terminal.wait_screen(text)
    assert f"{sent['msg_id'][:12]} op → api" in terminal.screen()

    terminal.resize(40, 16)
    wait_until(lambda: re.search(r"(?m)^[\d:]+ op → api .*…", terminal.screen()), "a redraw, with no room for ids")
    lines = terminal.screen().split("\n")
    assert (lines[0].rstrip(), lines[1].split()[1]) == ("1 session: 1 blocked", "blocked")

    terminal.resize(160, 60)
    terminal.keys("C-c")
    wait_until(lambda: "Traffic" not in terminal.screen(), "the shell's screen")
    assert "1 letter for the operator: VALXOS_SELF=ada valxos-inbox" in terminal.screen()
    assert status(rig, sent)["stage"] == "waiting"
