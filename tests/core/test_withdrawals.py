"""Withdrawn mail stays on record, and out of the way."""

from contextlib import closing

import pytest

from tests.support import acts
from tests.support.acts import ack, hook, send, status, turn, unread
from valxos.office.wake import turns
from valxos.store.inspection import Inspection
from valxos.views import reasons


def withdrawn(office, number, to="api", **fields):
    sent = [send(office, "ada", to, "STALE", **fields) for _ in range(number)]
    for letter in sent:
        acts.withdraw(office, "ada", letter.id)
    return sent


def counts(office):
    return next((each.unread, each.overdue) for each in acts.colleagues(office) if each.peer.lineage == "api")


@pytest.mark.parametrize("number", [1, 120])
def test_letters_withdrawn_unseen_are_one_line_and_one_call_acknowledges_them(office, session, clock, number):
    stale, api = withdrawn(office, number, priority="high"), session("api")
    clock.advance(hours=5)
    greeting = hook(office, api, "SessionStart")
    assert "Waiting for you" not in greeting and "withdrawn unseen" in greeting
    assert (turn(office, api), counts(office), acts.stuck(office)) == ("", (0, 0), [])
    assert turns._next_mention(office.roster(), api.seat().chair) is None

    send(office, "ada", "api", "REAL")
    text = hook(office, api, "PostToolBatch")
    assert "> REAL" in text and "STALE" not in text and "did not fit" not in text
    assert text.count(f"{number} letter{'s' * (number > 1)} withdrawn unseen") == 1
    assert (unread(office, api.seat()), counts(office)) == (["STALE"] * number + ["REAL"], (1, 0))

    assert api.run("valxos-inbox", "--ack", "withdrawn").json["msg_ids"] == [letter.id for letter in stale]
    assert (unread(office, api.seat()), status(office, stale[0]).letter.body) == (["REAL"], "STALE")


@pytest.mark.slow
def test_a_models_inbox_gives_live_mail_and_one_line(office, guichet):
    withdrawn(office, 25)
    send(office, "ada", "api", "REAL")
    tools = guichet(command=("valxos-messenger", "mcp", "--brief"), who="api")
    text = tools.raw("inbox").content[0].text
    assert "> REAL" in text and "25 letters withdrawn unseen" in text and "STALE" not in text and " more (" not in text
    assert not tools.raw("ack", msg_id="withdrawn").is_error
    assert unread(office, "api") == ["REAL"]


def test_that_call_leaves_a_withdrawal_of_which_its_reader_has_yet_to_hear(office, session, clock):
    api, read = session("api"), send(office, "ada", "api", "READ")
    turn(office, api)
    clock.advance(1)
    acts.withdraw(office, "ada", read.id)
    (unseen,) = withdrawn(office, 1)
    assert [letter.id for letter in ack(office, api.seat(), "withdrawn")] == [unseen.id]
    assert "WITHDRAWN" in hook(office, api, "PostToolBatch")


def test_a_letter_whose_id_is_that_word_is_acknowledged_only_once_it_has_been_shown(office, session):
    api, (stale,) = session("api"), withdrawn(office, 1)
    send(office, "ada", "api", key="withdrawn")
    assert [letter.id for letter in ack(office, api.seat(), "withdrawn")] == [stale.id]
    withdrawn(office, 1), turn(office, api)
    assert [letter.id for letter in ack(office, api.seat(), "withdrawn")] == ["withdrawn"]


def test_a_sibling_gets_no_copy_of_a_withdrawn_letter(office, session):
    first, second = session("api"), session("api")
    first.seat(), second.seat()
    withdrawn(office, 1)
    assert turn(office, second) == ""


@pytest.mark.parametrize("way", ["resent", "withdrawn", "expired"])
def test_a_letter_that_no_longer_stands_is_overdue_nowhere(office, clock, way):
    clock.advance(hours=-5)
    letter = send(office, "ada", "tpyo", expires_seconds=18_000 if way == "expired" else None)
    clock.advance(hours=4.5)
    acts.review(office)  # its sender's notices grow old too
    assert status(office, letter).overdue and acts.stuck(office)[0].overdue == 1
    clock.advance(hours=0.5)
    if way == "resent":
        acts.resend(office, "ada", letter.id, "ada")
    if way == "withdrawn":
        acts.withdraw(office, "ada", letter.id)
    assert not status(office, letter).overdue and acts.stuck(office) == []
    with closing(Inspection(office.paths)) as doctors_view:
        assert doctors_view.overdue(office.now(), office.rules) == []
    assert [each.overdue for each in acts.colleagues(office)] == [0]


def test_a_timeline_does_not_pass_a_withdrawn_reply_off_as_the_answer(office):
    question = send(office, "ada", "bo")
    acts.withdraw(office, "bo", send(office, "bo", body="Yes", reply_to=question.id, keep_open=True).id)
    send(office, "bo", body="No", reply_to=question.id)
    told = [reasons.happening(event) for event in status(office, question).timeline if event.kind == "answered"]
    assert [line.endswith("withdrawn") for line in told] == [True, False]


@pytest.mark.slow
def test_a_model_is_not_asked_to_answer_a_withdrawn_letter(office, guichet):
    tools, letter = guichet(command=("valxos-messenger", "mcp", "--brief"), who="api"), send(office, "ada", "api")
    assert "Answer it" in tools.raw("inbox").content[0].text
    acts.withdraw(office, "ada", letter.id)
    assert tools.raw("inbox").content[0].text.endswith("no answer is wanted.")
    assert not tools.raw("ack", msg_id="withdrawn").is_error
    assert "no withdrawn letter is left" in tools.raw("ack", msg_id="withdrawn").content[0].text
