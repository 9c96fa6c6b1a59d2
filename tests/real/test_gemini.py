"""What is particular to Gemini CLI, which nothing can wake."""

from tests.rigs import say, shell, wait_until

from .plugin import chairs, listener, send, turn, wait_acked
from .wired import ack, install, tool


def test_it_is_one_chair_across_clear_and_waits_for_mail_as_it_is_taught(rig):
    session = install(rig, "gemini").terminal()
    first, by_tool, by_shell = turn(session, tool("whoami"), shell("valxos-messenger whoami"))
    [chair] = chairs(rig)
    assert "inbox(wait_seconds" in first.text
    assert chair["chaise"] in by_tool.new_text
    assert chair["chaise"] in by_shell.new_text
    assert (chair["wake"]["ok"], chair["wake"]["reason"]) == (False, "no-wake")

    send(rig, chair["chaise"], "BEFORE-CLEAR", "--priority", "low")
    session.submit("/clear")
    wait_until(lambda: chairs(rig)[0]["session_id"] != chair["session_id"], "its new session id")
    session.wait_idle()
    assert "BEFORE-CLEAR" in turn(session, ack)[0].new_text

    session.on("PLEASE-LISTEN", tool("inbox", wait_seconds=50), ack, say("HEARD-IT"))
    session.prompt("PLEASE-LISTEN")
    listener(session.process, "waiter")
    assert wait_acked(rig, send(rig, "project", "WHILE-WAITING")) == chair["id"]
    session.wait_screen("HEARD-IT")
    session.wait_idle()
    session.quit()
    assert chairs(rig) == []
