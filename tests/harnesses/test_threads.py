"""Chairs in a process that runs several sessions, and the terminals that show them."""

import json
import socket

import pytest

from tests.support import Guichet, run
from tests.support.guichet import data_of
from valxos.harnesses.base import SESSION_ARGUMENT
from valxos.harnesses.bridged import SOCKET_VARIABLE

DAEMON = ("codex", "app-server", "--managed-daemon")


def converse(daemon, terminal, thread):
    """One turn, typed in this terminal."""
    terminal.type()
    daemon.hook("UserPromptSubmit", thread, prompt="Hello")
    terminal.rest()
    daemon.hook("Stop", thread)


def seated(office):
    return {chair.session.slot: chair for chair in office.roster().everyone() if chair.is_chair}


@pytest.mark.slow
def test_a_thread_has_its_own_terminals_name_and_policy_and_never_the_daemons(office, program):
    first = {"VALXOS_SELF": "first", "VALXOS_WAKE": "always"}
    daemon = program(*DAEMON, env=first)
    terminals = {"t1": program("codex", env=first), "t2": program("codex", env={"CC2CC_SELF": "second"})}
    terminals["t3"] = program("codex", env={"VALXOS_WAKE": "never"})
    for thread, terminal in terminals.items():
        converse(daemon, terminal, thread)
    chairs = seated(office)
    assert [(chairs[thread].lineage, chairs[thread].wake) for thread in terminals] == [
        ("first", "always"),
        ("second", None),
        ("project", "never"),
    ]

    def shell(runner, **env):
        return runner("valxos-messenger", "whoami", env={**first, "CODEX_THREAD_ID": "t2", **env}).json["id"]

    assert shell(daemon.run) == chairs["t2"].id
    assert shell(run) == chairs["t2"].id  # in a sandbox, with no ancestors to see
    assert shell(run, CLAUDE_CODE_SESSION_ID="the-agent-that-started-codex") == chairs["t2"].id
    assert shell(daemon.run, VALXOS_SELF="script") == "script"
    assert "has no chair" in daemon.run("valxos-inbox", env={"CODEX_THREAD_ID": "unknown"}, code=1).err


def test_in_doubt_between_terminals_no_name_is_guessed_and_the_chair_outlives_each_but_the_last(office, program):
    daemon = program(*DAEMON)
    ada, bo = program("codex", env={"VALXOS_SELF": "ada"}), program("codex", env={"VALXOS_WAKE": "never"})
    program("codex", cwd="elsewhere").type()
    ada.type()
    converse(daemon, bo, "t1")
    assert (seated(office)["t1"].lineage, seated(office)["t1"].wake) == ("project", "never")
    bo.kill()
    assert list(seated(office)) == ["t1"]
    ada.kill()
    assert seated(office) == {}


def test_a_prompt_that_reaches_its_hook_late_still_belongs_to_the_terminal_typed_in_last(office, program):
    daemon = program(*DAEMON)
    program("codex", env={"VALXOS_SELF": "earlier"}).type(seconds_ago=45)
    program("codex", env={"VALXOS_SELF": "later"}).type(seconds_ago=20)
    daemon.hook("SessionStart", "t1")
    assert seated(office)["t1"].lineage == "later"


@pytest.mark.slow
def test_a_terminal_leaves_one_thread_for_another_and_comes_back(office, program):
    daemon, terminal, neighbour = program(*DAEMON), program("codex"), program("codex")
    converse(daemon, neighbour, "other")
    converse(daemon, terminal, "old")
    key = seated(office)["old"].key
    converse(daemon, terminal, "new")
    assert set(seated(office)) == {"other", "new"}
    converse(daemon, terminal, "old")
    assert set(seated(office)) == {"other", "old"}
    assert seated(office)["old"].key == key


@pytest.mark.slow
def test_a_thread_that_is_resumed_in_another_terminal_takes_that_ones_wake_policy(office, program):
    daemon, terminal = program(*DAEMON), program("codex", env={"VALXOS_WAKE": "always"})
    converse(daemon, terminal, "t1")
    terminal.kill()
    converse(daemon, program("codex", env={"VALXOS_WAKE": "never"}), "t1")
    assert seated(office)["t1"].wake == "never"


@pytest.mark.slow
def test_a_turn_whose_terminal_has_closed_ends_unheld_and_its_mail_waits_for_the_next_session(office, program):
    daemon, terminal = program(*DAEMON, env={"VALXOS_WAKE": "always"}), program("codex")
    daemon.hook("UserPromptSubmit", "t1", prompt="Hello")
    terminal.kill()
    run("valxos-send", "--to", seated(office)["t1"].id, "--body", "LATE", who="op")
    assert daemon.hook("Stop", "t1") == {}
    assert seated(office) == {}
    program("codex")
    assert "> LATE" in json.dumps(daemon.hook("UserPromptSubmit", "t2", prompt="Hello"))


@pytest.mark.slow
def test_a_thread_under_an_editor_lives_until_it_is_ended(office, program):
    editor, terminal = program("codex", "app-server"), program("codex")
    converse(editor, terminal, "t1")
    terminal.kill()
    assert list(seated(office)) == ["t1"]
    editor.hook("SessionEnd", "t1")
    assert seated(office) == {}


@pytest.mark.parametrize("thread", ["../../escape", "--resume", "é"])
def test_a_thread_id_that_is_no_plain_word_seats_nobody(office, program, thread):
    assert program("codex").hook("SessionStart", thread) == {}
    assert seated(office) == {}


@pytest.mark.slow
def test_one_guichet_tells_threads_apart_on_each_call_and_rings_each(office, program, cleanup, home):
    service, terminals = program("opencode", "serve"), [program("opencode"), program("opencode")]
    plugin = socket.create_server(str(home / "plugin"), family=socket.AF_UNIX)
    cleanup(plugin.close)
    plugin.settimeout(60)
    guichet = Guichet(service.child("valxos-messenger", "mcp"), cwd=service.cwd)
    cleanup(guichet.close)
    for thread, terminal in zip(("t1", "t2"), terminals, strict=True):
        terminal.type()
        for event in ("prompt", "stop"):
            service.hook(event, thread, env={SOCKET_VARIABLE: home / "plugin"})
        terminal.rest()
    chairs = seated(office)
    assert "has no chair" in json.dumps(guichet.refusal("whoami"))
    by_meta = guichet.portal.call(lambda: guichet.client.call_tool("whoami", {}, meta={"ai.opencode/sessionID": "t1"}))
    assert data_of(by_meta)["id"] == chairs["t1"].id
    for sender, reader in (("t1", "t2"), ("t2", "t1")):
        guichet.call("send", to=chairs[reader].id, body=f"FOR-{reader}", **{SESSION_ARGUMENT: sender})
        with plugin.accept()[0] as courier:
            ring = json.loads(courier.recv(4096))
            courier.sendall(b"ok\n")
        assert (ring["session"], "FOR-" in ring["text"]) == (reader, False)
    inbox = json.dumps(guichet.call("inbox", **{SESSION_ARGUMENT: "t1"}))
    assert ("FOR-t1" in inbox, "FOR-t2" in inbox) == (True, False)

    listed = guichet.call("list_peers", **{SESSION_ARGUMENT: "unhooked"})
    assert [peer["wake"]["reason"] for peer in listed["peers"] if peer["id"] == listed["self"]] == ["no-hooks"]


@pytest.mark.slow
def test_opencode_is_not_woken_while_it_approves_everything(office, program):
    terminal = program("opencode", "--auto")
    for event in ("prompt", "stop"):
        terminal.hook(event, "t1")
    assert run("valxos-peers").json["peers"][0]["wake"]["reason"] == "bypass"


def test_an_office_that_codexs_sandbox_shuts_points_to_the_tools_and_the_setting(home):
    (home / "file").touch()
    env = {"VALXOS_MESSENGER_HOME": home / "file/office"}
    assert "writable_roots" not in run("valxos-inbox", env=env, code=1).err
    refusal = run("valxos-inbox", env={**env, "CODEX_THREAD_ID": "t1"}, code=1).err
    assert "MCP tools" in refusal
    assert "sandbox_workspace_write.writable_roots" in refusal
