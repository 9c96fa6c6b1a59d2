"""The MCP server, driven by the SDK's own client."""

import asyncio
import json
import subprocess
from functools import partial

import pytest

from tests.support import acts, run, wait_until
from tests.support.acts import caller, send, status, unread
from tests.support.guichet import data_of
from valxos.guichet import catalogue
from valxos.guichet.tools import Call
from valxos.harnesses import of_client
from valxos.harnesses.base import Harness
from valxos.model.peer import Profile
from valxos.office import Office

NINE = {"whoami", "register", "list_peers", "unregister", "send", "broadcast", "inbox", "history", "ack"}


def text_of(result):
    return "\n".join(block.text for block in result.content)


@pytest.mark.parametrize(("mode", "protocol"), [("auto", "2026-07-28"), ("legacy", "2025-11-25")])
@pytest.mark.slow
def test_the_sdks_client_drives_every_tool_in_both_protocol_generations(office, guichet, mode, protocol):
    bo = guichet(who="bo", mode=mode)
    assert (bo.client.protocol_version, bo.client.server_info.name) == (protocol, "valxos_messenger")
    tools = {tool.name: tool for tool in bo.portal.call(bo.client.list_tools).tools}
    assert tools.keys() == NINE | {"letter", "table", "task", "overlaps"}
    assert {name for name, tool in tools.items() if tool.meta} == {"send", "inbox", "ack"}
    assert {name for name, tool in tools.items() if tool.annotations.read_only_hint} == {
        "whoami",
        "list_peers",
        "history",
    }

    assert bo.call("whoami")["runtime"] == office.paths.root
    assert bo.call("register", id="lint-bot", description="lints")["peer"]["description"] == "lints"
    assert [peer["id"] for peer in bo.call("list_peers")["peers"]] == ["bo", "lint-bot"]
    sent = bo.call("send", to="lint-bot", body="one", priority="high", msg_type="task")
    assert (sent["recipient"], sent["attente"]["motif"]) == ("lint-bot", "chaise-sans-session")
    assert [each["to"] for each in bo.call("broadcast", body="two")["results"]] == ["lint-bot"]
    assert bo.call("unregister", id="lint-bot")["peer"]["status"] == "offline"
    letter = send(office, "ada", "bo", "line one\nline two")
    inbox = bo.raw("inbox")
    assert "> line one\n> line two" in inbox.content[1].text and text_of(inbox).count("line one") == 1
    assert data_of(inbox)["messages"][0]["body"] == letter.body
    assert bo.call("ack", msg_ids=[letter.id[:12]])["message"]["msg_id"] == letter.id
    assert [each["body"] for each in bo.call("history")["messages"]] == [letter.body, "two", "one"]
    assert bo.call("table", action="create", name="team", members=["ada", "cy"])["members"] == ["ada", "cy"]
    assert bo.call("send", to=["table:team", "di"], body="three")["count"] == 3
    again = bo.call("letter", msg_id=sent["msg_id"], action="resend", to="ada")
    assert bo.call("letter", msg_id=again["msg_id"], action="withdraw")["withdrawn"] is True
    assert [each["event"] for each in bo.call("letter", msg_id=sent["msg_id"])["timeline"]] == [
        "posted",
        "withdrawn",
        "resent",
    ]
    bo.call("register", id="bea", adopt=True)
    assert bo.call("whoami")["id"] == "bea"


def test_what_every_session_pays_for_stays_small():
    sizes = {name: len(json.dumps([name, tool.description, tool.schema])) for name, tool in catalogue.TOOLS.items()}
    always = sum(size for name, size in sizes.items() if catalogue.TOOLS[name].always_loaded)
    assert always + len(catalogue.INSTRUCTIONS) <= 3200 and sum(sizes.values()) <= 8000


@pytest.mark.slow
def test_each_refusal_is_an_error_with_a_code_and_stores_nothing(office, guichet, session):
    bo, theirs, chair = guichet(who="bo"), send(office, "ada", "cy"), session("api").seat()
    for tool, arguments, code, words in [
        ("send", {"to": "di", "body": "x", "from": "ada"}, "expediteur-refuse", "you are bo"),
        ("send", {"to": "di", "body": ""}, "corps-manquant", "empty"),
        ("send", {"body": "x"}, "destinataire-manquant", "no recipient"),
        ("send", {"to": "di", "body": "x" * (2**20 + 1)}, "too-large", "1 MiB"),
        ("send", {"to": "di", "body": "x", "priority": "urgent"}, "bad-input", "critical"),
        ("send", {"to": "di", "body": 7}, "bad-input", "string"),
        ("send", {"to": "di", "body": "x", "wait_seconds": 601}, "bad-input", "600"),
        ("send", {"recipient": "di", "body": "x"}, "bad-input", "it takes to"),
        ("send", {"to": "di", "body": "x", "from": "a" * 50_000}, "too-large", "400"),
        ("inbox", {"msg_id": send(office, "ada", "bo").id, "offset": 5}, "bad-input", "past the end"),
        ("inbox", {"self": "ada"}, "releve-refusee", "not ada"),
        ("ack", {"msg_id": theirs.id}, "accuse-refuse-lettre", "addressed to cy"),
        ("ack", {"msg_id": "nothing"}, "lettre-inconnue", "nothing"),
        ("register", {"id": "no spaces"}, "bad-name", "not a name"),
        ("unregister", {"id": chair.id}, "desinscription-refusee", "not been proven dead"),
    ]:
        refusal = bo.refusal(tool, **arguments)
        assert (refusal["refus"], words in refusal["motif"]) == (code, True), refusal
    assert unread(office, "di") == []


@pytest.mark.slow
def test_every_result_is_within_budget_and_the_rest_is_one_call_away(office, guichet):
    bo = guichet(who="bo")

    def call(tool, **arguments):
        result = bo.raw(tool, **arguments)
        assert not result.is_error and len(text_of(result).encode()) <= 16_000
        return data_of(result)

    letters = [send(office, "ada", "bo", f"{n} " + "é" * 2500) for n in range(20)]
    page = call("inbox")
    assert (
        [status(office, each).letter.stage for each in letters].count("delivered") == page["count"] == 20 - page["more"]
    )
    read = page["messages"]
    while "after" in page:
        read += (page := call("inbox", after=page["after"]))["messages"]
    assert [each["body"] for each in read] == [each.body for each in letters]

    huge = send(office, "ada", "bo", "".join(f"{n}\x1b😀\n" for n in range(9000)))
    (part,) = call("inbox", after=letters[-1].seq)["messages"]
    text = part["body"]
    while "next_offset" in part:
        assert status(office, huge).letter.stage == "waiting"
        (part,) = call("inbox", msg_id=huge.id, offset=part["next_offset"])["messages"]
        text += part["body"]
    assert (text, status(office, huge).letter.stage) == (huge.body, "delivered")

    seqs, page = [], {"before": 999}
    while page.get("before"):
        page = call("history", before=page["before"])
        seqs += [each["seq"] for each in page["messages"]]
    assert seqs == list(range(21, 0, -1))

    for n in range(150):
        acts.register(office, caller("ada"), f"peer-{n}", Profile(description="d" * 100))
    names, page = [], {"next_offset": 0}
    while "next_offset" in page:
        page = call("list_peers", offset=page["next_offset"])
        names += [each["id"] for each in page["peers"]]
    assert len(set(names)) == 152
    long_names = [f"name-{n}@{'é' * 300}" for n in range(100)]
    assert call("table", action="create", name="wide", members=long_names)["more"]
    assert call("table")["tables"][0]["more"] and call("send", to="table:wide", body="x", wait_seconds=0.01)["sent"]
    assert call("broadcast", body="all")["count"] == 151 and call("whoami")["id"] == "bo"


@pytest.mark.slow
def test_a_wait_holds_no_lock_lets_other_calls_go_on_and_can_be_cancelled(office, guichet):
    ada = guichet(who="ada")

    def waiting():
        return office.roster().bells.is_listening("waiter", "name-ada")

    asking = ada.begin("send", to="bo", body="question", wait_seconds=600, msg_id="q1")
    wait_until(waiting, "the wait")
    assert ada.call("whoami")["id"] == "ada"
    asking.cancel()
    wait_until(lambda: not waiting(), "the wait to end")
    asking = ada.begin("send", to="bo", body="question", wait_seconds=600, msg_id="q1")
    wait_until(waiting, "the wait")
    send(office, "bo", reply_to="q1", body="answer")
    assert data_of(asking.result(60))["reply"]["body"] == "answer"
    timed_out = ada.call("send", to="bo", body="again", wait_seconds=0.01)
    assert (timed_out["reply"], timed_out["wait"]["reason"]) == (None, "timeout")
    reading = ada.begin("inbox", wait_seconds=600, after=timed_out["seq"])
    send(office, "cy", "ada", "news")
    assert [each["body"] for each in data_of(reading.result(60))["messages"]] == ["news"]


@pytest.mark.slow
def test_a_long_wait_reports_progress(guichet):
    ada, reports = guichet(who="ada"), []

    async def note(progress, total, message):
        reports.append(total)

    call = partial(ada.client.call_tool, "inbox", {"wait_seconds": 600}, progress_callback=note)
    waiting = ada.portal.start_task_soon(call)
    assert wait_until(lambda: reports, "progress") == [600]
    waiting.cancel()


@pytest.mark.slow
def test_it_exits_when_its_client_does_even_in_the_middle_of_a_wait(office, spawn):
    server = spawn("valxos-messenger", "mcp", who="ada", stdin=subprocess.PIPE)
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
    for message in (
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "inbox", "arguments": {"wait_seconds": 600}}},
    ):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
    wait_until(lambda: office.roster().bells.is_listening("waiter", "name-ada"), "the wait")
    server.stdin.close()
    assert server.wait(30) == 0


@pytest.mark.slow
def test_with_a_damaged_office_it_starts_and_each_call_says_why(home, guichet):
    run("valxos-send", "--to", "bo", "hi")
    (home / ".valxos-messenger/office.db").write_text("damaged" * 999)
    assert "office.db" in guichet(who="bo").refusal("inbox")["motif"]


def test_a_locked_office_never_makes_a_stored_letter_look_unsent(office):
    async def ask():
        arguments = {"to": "bo", "body": "question", "wait_seconds": 60, "msg_id": "q1"}
        asking = asyncio.create_task(Call(acts.clerk(impatient, "ada"), arguments, None, Harness.result_budget).send())
        await asyncio.sleep(0)
        send(office, "bo", reply_to="q1", body="answer")
        with office.write():
            return await asking

    with Office(office.settings, patience=0.01) as impatient:
        result = asyncio.run(ask()).data
    assert (result["sent"], result["reply"]["body"]) == (True, "answer")


@pytest.mark.parametrize(("client", "letters"), [("codex-mcp-client", 2), ("claude-code", 3), ("a-script", 3)])
def test_a_result_keeps_to_the_budget_of_its_client(office, client, letters):
    for _ in range(4):
        acts.send(office, "ada", "bo", "語" * 1400)
    budget = of_client(client).result_budget
    result = asyncio.run(Call(acts.clerk(office, "bo"), {}, None, budget).inbox())
    assert len("".join(result.texts).encode()) <= budget.most
    assert len(result.shown.whole) == letters
