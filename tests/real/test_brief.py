"""What the installer's `mcp --brief` spares real sessions: turns for bookkeeping, and paging."""

from tests.rigs import call, say

from . import plugin, wired
from .exchange import ANSWER, QUESTION, ask_and_answer
from .plugin import ack, cli, send, turn, wait_acked


def assert_no_turn_was_for_bookkeeping(rig, asked, answered):
    assert (len(asked), len(answered)) == (2, 2), [request.new_text for request in asked + answered]
    assert f"> {QUESTION}" in answered[0].new_text and "and acked msg-" in answered[1].new_text
    assert f"> {ANSWER}" in asked[1].new_text and "No ack is needed" in asked[1].new_text
    assert "unacknowledged" not in asked[1].text
    assert [letter["etat"] for letter in cli(rig, "valxos-messenger", "history", who="bo")["messages"]] == [
        "accusée"
    ] * 2


def test_in_claude_code_a_question_takes_four_requests_and_a_long_letter_is_read_with_no_prompt(rig):
    plugin.install(rig)
    ada, bo = (plugin.terminal(rig, cwd=rig.worktree(name)) for name in ("ada", "bo"))
    asked, answered = ask_and_answer(rig, ada, plugin.tool, bo, plugin.tool)
    assert_no_turn_was_for_bookkeeping(rig, asked, answered)
    assert f"mcp__{plugin.SERVER}__list_peers" in asked[0].tools

    def read_the_middle(request):
        return call("Read", file_path=request.find(r'read-only file "([^"]+)"'), offset=1000, limit=3)

    bo.on("LOG-0 ", read_the_middle, ack)
    sent = send(rig, "bo", "".join(f"LOG-{number} all is well\n" for number in range(2000)))
    wait_acked(rig, sent)
    shown = bo.wait_for("LOG-0 ").new_text
    assert "LOG-1999 " in shown and "LOG-1000 " not in shown and bo.seen("LOG-1000 ")

    # Esc before the turn's end: the answer is not acknowledged, and returns.
    bo.on("AGAIN", plugin.reply("SECOND-ANSWER"), say("Told."))
    ada.on("Ask more.", plugin.tool("send", to="bo", body="AGAIN", wait_seconds=600), lambda _: ada.escape(), say("."))
    ada.prompt("Ask more.")
    ada.wait_screen("Interrupted")
    assert "> SECOND-ANSWER" in turn(ada, ack)[0].new_text


def test_in_codex_a_question_takes_four_requests(rig):
    codex = wired.install(rig, "codex")
    ada, bo = (codex.terminal(cwd=rig.worktree(name)) for name in ("ada", "bo"))
    assert_no_turn_was_for_bookkeeping(rig, *ask_and_answer(rig, ada, wired.tool, bo, wired.tool))
