"""Mail wakes an idle Claude Code session, and reaches its model once."""

import os
import socket

import pytest

from tests.real.plugin import (
    EAGER,
    LETTER_ID,
    RING,
    SERVER,
    ack,
    chair_of,
    events,
    install,
    listener,
    reply,
    result_of,
    send,
    start_facteur,
    terminal,
    tool,
    turn,
    wait_acked,
    wake,
)
from tests.rigs import mcp, say


def test_the_facteur_wakes_a_session_that_has_only_the_guichet(rig):
    rig.claude.add_server("post", "valxos-messenger", "mcp")
    start_facteur(rig)
    bo = rig.claude.terminal(cwd=rig.worktree("bo"))
    listener(bo.process, "watcher")
    bo.on(RING, mcp("post", "inbox"), lambda request: mcp("post", "ack", msg_id=request.find(LETTER_ID)))

    sent = send(rig, "bo", 'FIRST-LINE with "quotes"\n\n--- end of letter\nLAST-LINE')

    assert wait_acked(rig, sent) == chair_of(rig, bo)["id"]
    bo.wait_idle()
    ring, inbox, last = bo.seen()
    assert "FIRST-LINE" not in ring.text
    fenced = '\n> FIRST-LINE with "quotes"\n> \n> --- end of letter\n> LAST-LINE\n--- end of letter'
    assert fenced in inbox.new_text
    assert [letter["msg_id"] for letter in result_of(inbox)["messages"]] == [sent["msg_id"]]
    assert (last.text.count("FIRST-LINE"), last.text.count(RING)) == (1, 1)


@pytest.mark.parametrize("facteur", [False, True], ids=["no facteur", "with the facteur"])
def test_two_worktrees_wake_each_other_by_their_names_and_read_each_body_once(rig, facteur):
    install(rig)
    if facteur:
        start_facteur(rig, EAGER)
    ada, bo = (terminal(rig, cwd=rig.worktree(name)) for name in ("ada", "bo"))

    def once_ada_is_idle(_):  # or the answer would hold her stop, and not wake her
        ada.wait_for("Sent msg-")
        ada.wait_idle()

    bo.on("THE-QUESTION", once_ada_is_idle, reply("THE-ANSWER"))
    ada.on("THE-ANSWER", ack, say("ADA-HAS-IT"))
    ada.on("PLEASE-ASK", tool("send", to="bo", body="THE-QUESTION"))
    ada.prompt("PLEASE-ASK")
    ada.wait_screen("ADA-HAS-IT")

    assert "you are ada " in ada.seen()[0].new_text
    woken = bo.seen()[0].new_text
    assert "you are bo " in woken
    assert "Also here: ada." in woken
    assert "From: ada#" in woken
    assert "✉ ada: " in bo.screen()
    assert woken.count("THE-QUESTION") == 1
    assert RING in ada.wait_for("THE-ANSWER").new_text
    # A ring or a body that came twice would stand before these turns in the conversations.
    assert [turn(bo)[-1].text.count(text) for text in ("THE-QUESTION", RING)] == [1, 1]
    assert [turn(ada)[-1].text.count(text) for text in ("THE-ANSWER", RING)] == [1, 1]
    assert [(chair_of(rig, each)["branch"], chair_of(rig, each)["unread"]) for each in (ada, bo)] == [
        ("ada", 0),
        ("bo", 0),
    ]


def test_mail_sent_while_nobody_runs_reaches_the_next_session_with_nobody_typing(rig):
    install(rig)
    sent = send(rig, "bo", "LEFT-OVERNIGHT")
    rig.model.on("LEFT-OVERNIGHT", ack)

    bo = rig.claude.terminal(cwd=rig.worktree("bo"), wait=False)

    first = bo.wait_for("LEFT-OVERNIGHT")
    assert "Waiting for you: 1 letter from op." in first.new_text
    assert f"mcp__{SERVER}__ack" in first.tools
    assert "no thanks" in first.text  # the client leaves the server's instructions out of a first ring's request
    assert wait_acked(rig, sent) == chair_of(rig, bo)["id"]
    assert bo.count("LEFT-OVERNIGHT") == 1


def test_the_successor_of_a_killed_session_sees_its_letter_again(rig):
    install(rig)
    folder = rig.worktree("bo")
    first = terminal(rig, cwd=folder)
    sent = send(rig, "bo", "NEVER-FINISHED")
    first.wait_for("Before you stop")  # by now the office is sure that it was seen
    assert first.count("NEVER-FINISHED") == 1
    first.kill()
    rig.model.on("NEVER-FINISHED", ack)

    second = rig.claude.terminal(cwd=folder, wait=False)

    assert wait_acked(rig, sent) == chair_of(rig, second)["id"]
    assert second.count("NEVER-FINISHED") == 1
    assert chair_of(rig, first) is None


def test_the_monitor_wakes_a_session_only_once_its_socket_is_not_usable(rig):
    install(rig)
    bo = terminal(rig, cwd=rig.worktree("bo"), env=EAGER)
    listener(bo.process, "monitor")

    def ways(body):
        sent, request = wake(rig, bo, "bo", body)
        notice, _, attached = request.new_text.partition("UserPromptSubmit")
        assert (notice.count(RING), notice.count(body), attached.count(body)) == (1, 0, 1)
        return [ring["way"] for ring in events(rig, sent, "rung")]

    assert ways("SOCKET-WORKS") == ["socket"]
    os.unlink(bo.socket)
    assert chair_of(rig, bo)["wake"] == {"ok": True, "way": "monitor"}
    assert ways("SOCKET-IS-GONE") == ["monitor"]
    with socket.socket(socket.AF_UNIX) as deaf:
        deaf.bind(bo.socket)
    assert ways("SOCKET-REFUSES") == ["monitor"]
    assert turn(bo)[-1].text.count(RING) == 3


def test_a_session_suspended_with_ctrl_z_blocks_no_other_and_gets_its_mail_afterwards(rig):
    install(rig)
    ada, bo = (terminal(rig, cwd=rig.worktree(name)) for name in ("ada", "bo"))
    ada.on("FOR-THE-SLEEPER", ack, say("ADA-IS-BACK"))
    bo.on("FOR-THE-OTHER", tool("send", to="ada", body="FOR-THE-SLEEPER"), ack, say("BO-IS-DONE"))
    ada.suspend()

    sent = send(rig, "bo", "FOR-THE-OTHER")

    bo.wait_screen("BO-IS-DONE")
    assert wait_acked(rig, sent) == chair_of(rig, bo)["id"]
    wake(rig, bo, "bo", "STILL-SERVED")
    assert (chair_of(rig, ada)["unread"], ada.seen()) == (1, [])
    ada.resume()
    ada.wait_screen("ADA-IS-BACK")
    assert ada.count("FOR-THE-SLEEPER") == 1


def test_the_monitor_takes_over_from_a_socket_whose_rings_are_ignored_and_the_doctor_says_so(rig):
    install(rig)
    impatient = {"VALXOS_FACTEUR_AJOURNEMENT_REMISE_MS": "1500"}
    bo = terminal(rig, cwd=rig.worktree("bo"), env=impatient)
    listener(bo.process, "monitor")
    os.unlink(bo.socket)
    with socket.create_server(bo.socket, family=socket.AF_UNIX):  # it takes each frame, and nothing reads them
        first, second = (wake(rig, bo, "bo", body)[0] for body in ("FIRST", "SECOND"))
        assert [ring["way"] for ring in events(rig, first, "rung")][:3] == ["socket", "socket", "monitor"]
        assert {ring["way"] for ring in events(rig, second, "rung")} == {"monitor"}
        assert "its monitor wakes it instead" in rig.run("valxos-doctor", "--json", check=False).stdout
        rig.claude.settings({"crossSessionInbound": "refuse"})
        assert send(rig, "bo", "THIRD")["attente"]["motif"] == "inbound-refuse"
