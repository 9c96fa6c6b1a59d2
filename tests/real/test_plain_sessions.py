"""The real Claude Code with no plugin: letters, native answers, receipts, and the postmaster folder."""

import json

import pytest

from tests.rigs import call, wait_until
from tests.support.postmaster import Outbox

OPERATOR = {"VALXOS_SELF": "op"}
BYPASS = ("--permission-mode", "bypassPermissions")


def answers_natively(session, trigger, answer):
    address = []

    def load_the_tool(request):
        address.append(request.find(r'<cross-session-message from="(uds:[^"]+)"'))
        return call("ToolSearch", query="select:SendMessage")

    session.on(trigger, load_the_tool, lambda _: call("SendMessage", to=address[0], message=answer))


def cli(rig, *command):
    return json.loads(rig.run(*command, env=OPERATOR).stdout)


def address_of(rig, session):
    return next(each["address"] for each in cli(rig, "valxos-peers", "--plain")["peers"] if each["pid"] == session.pid)


def test_a_letter_wakes_a_plain_session_and_its_native_answer_ends_the_wait(rig):
    session = rig.claude.terminal()
    answers_natively(session, "THE-QUESTION", "THE-ANSWER\nsecond line")
    rig.start("facteur")
    sent = cli(rig, "valxos-send", "--to", address_of(rig, session), "--body", "THE-QUESTION", "--wait", "60")
    assert sent["reply"]["body"] == "THE-ANSWER\nsecond line"
    assert session.count("> THE-QUESTION") == 1
    assert cli(rig, "valxos-messenger", "status", sent["msg_id"])["etat"] == "accusée"


def test_a_native_answer_to_a_ring_becomes_a_letter_to_the_sender(rig):
    rig.claude.settings({})
    rig.run("valxos-messenger", "install")
    rig.start("facteur")
    session = rig.claude.terminal(env={"VALXOS_SELF": "api"})
    wait_until(lambda: list(rig.home.glob(".valxos-messenger/run/bells/courier~chair*")), "its Guichet")
    answers_natively(session, "THE-QUESTION", "THE-ANSWER")
    sent = cli(rig, "valxos-send", "--to", "api", "--body", "THE-QUESTION", "--wait", "60")
    assert (sent["reply"]["body"], sent["reply"]["sender"][:4]) == ("THE-ANSWER", "api#")


@pytest.mark.parametrize(
    ("arguments", "settings", "receipt"),
    [(BYPASS, {}, "held"), ((), {"crossSessionInbound": "refuse"}, "refused")],
)
def test_the_clients_receipt_is_in_the_timeline(rig, arguments, settings, receipt):
    rig.claude.settings(settings)
    session = rig.claude.terminal(*arguments)
    rig.start("facteur")
    sent = cli(rig, "valxos-send", "--to", address_of(rig, session), "--body", "THE-QUESTION")

    def status():
        return cli(rig, "valxos-messenger", "status", sent["msg_id"])

    wait_until(lambda: receipt in [event.get("status") for event in status()["timeline"]], "the receipt")
    assert status()["attente"]["motif"] == f"client-{receipt}"
    assert session.count("THE-QUESTION") == 0


def test_a_letter_at_the_size_limit_arrives_cut_rather_than_not_at_all(rig):
    session = rig.claude.terminal()
    rig.start("facteur")
    body = "THE-START " + "é\n" * 349_000
    rig.run("valxos-send", "--to", address_of(rig, session), "--body-file", "-", input=body, env=OPERATOR)
    assert "It was cut at" in session.wait_for("THE-START").new_text


def test_an_outbox_file_is_delivered_and_its_answer_is_logged_and_passed_on(rig):
    asker, helper = (rig.claude.terminal(cwd=rig.worktree(name)) for name in ("asker", "helper"))
    answers_natively(helper, "THE-QUESTION", "THE-ANSWER")
    outbox, asker_id = Outbox(), asker.record()["sessionId"]
    entry = outbox.drop(helper.record()["sessionId"], helper.socket, "THE-QUESTION", reply_to_session_id=asker_id)
    rig.start("facteur", "--postmaster")
    assert outbox.result(entry)["outcome"] == "delivered"
    assert "answered script:" in asker.wait_for("> THE-ANSWER").new_text
    (reply,) = wait_until(lambda: outbox.every("replies"), "the logged answer")
    assert (reply["body"], reply["senders"], reply["forwarded"]) == ("THE-ANSWER", ["script"], [asker_id])
