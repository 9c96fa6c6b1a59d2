"""A chair that waits for its user, as its colleagues meet it. tests/real/test_person.py has the real clients."""

import json
import time
from functools import partial

import pytest

import valxos
from tests.support import acts, run, wait_until
from valxos import harnesses
from valxos.host import bell
from valxos.model.dialog import Dialog
from valxos.views.text import iso

WORDS = "is blocked at a permission prompt for Bash"


@pytest.fixture
def api(office, session):
    """In a turn, and at a permission prompt."""
    api = session("api")
    acts.hook(office, api, "SessionStart")
    acts.hook(office, api, "UserPromptSubmit", prompt="Go on")
    api.register(status="waiting", waitingFor="permission prompt", statusUpdatedAt=office.now())
    acts.hook(office, api, "PermissionRequest", tool_name="Bash", agent_id="a-sub-agent")
    return api


@pytest.mark.slow
def test_peers_a_send_a_wait_and_status_say_so_and_keep_their_released_values(office, api):
    expected = {"on": "permission", "tool": "Bash", "since": iso(office.now())}
    [peer] = run("valxos-peers").json["peers"]
    assert (peer["state"], peer["blocked"]) == ("busy", expected)
    assert valxos.Client("web").peers()[0].blocked.tool == "Bash"

    with bell.Listener(office.paths, bell.COURIER, bell.EVERYTHING):
        sent = run("valxos-send", "--to", "api", "Ready?", "--wait", "0", who="web", code=4).json
        status = run("valxos-messenger", "status", sent["msg_id"], who="web").json
    assert ("attente" in sent, status["attente"]["motif"]) == (False, "busy")
    for told in (sent["blocked"], sent["wait"]["blocked"][0], status["blocked"]):
        assert told.items() > expected.items() and WORDS in told["message"]

    api.register(status="busy")
    assert acts.colleagues(office)[0].reach.blocked is None


def test_a_dialog_of_an_unknown_kind_blocks_only_a_turn(office, api):
    api.register(waitingFor="something new")
    assert acts.colleagues(office)[0].reach.blocked.kind == "question"
    acts.hook(office, api, "Stop")
    assert acts.colleagues(office)[0].reach.blocked is None


@pytest.mark.parametrize("flags", [(), ("--brief",)], ids=["json", "brief"])
@pytest.mark.slow
def test_a_model_is_told_of_it_and_of_the_operators_name_in_either_mode(office, operator, api, guichet, flags):
    web, progress = guichet(command=("valxos-messenger", "mcp", *flags), who="web"), []

    def text(tool, **arguments):
        return "\n".join(part.text for part in web.raw(tool, **arguments).content)

    async def note(done, whole, message):
        progress.append(message)

    assert "permission" in text("list_peers")
    assert WORDS in text("send", to="api", body="One", msg_id="one")
    assert WORDS in text("letter", msg_id="one")
    assert WORDS in text("send", to="api", body="Two", wait_seconds=0.01)

    asking = {"to": "api", "body": "Three", "msg_id": "three", "wait_seconds": 600}
    call = web.portal.start_task_soon(partial(web.client.call_tool, "send", asking, progress_callback=note))
    assert wait_until(lambda: progress, "progress")[0] == f"Waiting for api; api#{api.session_id[:8]} {WORDS}"
    api.register(status="busy")
    wait_until(lambda: progress[-1] == "Waiting for api", "the progress to follow")
    acts.send(office, operator, reply_to="three")
    answer = "\n".join(part.text for part in call.result(60).content)
    assert "bears the operator's name" in answer and "no proof" in answer


def test_each_change_of_state_rings_the_bell(office, api):
    with bell.Listener(office.paths, bell.WATCHER, bell.EVERYTHING) as listener:
        for event in ("PostToolBatch", "Stop", "UserPromptSubmit", "PermissionRequest"):
            acts.hook(office, api, event, prompt="Go on")
            assert listener.drain(), event


def test_a_codex_dialog_ends_with_a_later_result_in_its_log_and_with_nothing_else(home):
    log, now = home / "log", int(time.time() * 1000)
    dialog = Dialog(kind="permission", since=now, transcript=str(log))

    def is_open_after(*entries):
        lines = [{"timestamp": iso(at), "type": "response_item", "payload": {"type": kind}} for at, kind in entries]
        log.write_text("".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines))
        return harnesses.of("codex").open_dialog(None, dialog) is not None

    assert is_open_after((now - 5, "function_call_output"), (now + 5, "item_completed"))
    assert not is_open_after((now + 5, "function_call_output"), (now + 6, "token_count"))


def test_the_screen_shows_the_first_letters_and_counts_the_rest(office, session):
    api = session("api")
    api.seat()
    for number in range(7):
        acts.send(office, "web", "api", f"{number}\n\x1b" + "x" * 300, subject="Hi" if number else None)
    lines = api.hook_output("UserPromptSubmit", prompt="Go on")["systemMessage"].split("\n")
    assert (lines[0], lines[1][:13], lines[5:]) == (
        f"✉ web: 0 \\x1b{'x' * 196}…",
        "✉ web: [Hi] 1",
        ["and 2 more letters"],
    )
