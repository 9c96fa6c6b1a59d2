"""Posting, reading and acknowledging."""

import pytest

from tests.support import acts, run
from tests.support.acts import ack, caller, post, send, status, unread
from valxos.model.errors import BadInput, Refusal


@pytest.mark.slow
def test_a_letter_is_listed_on_every_call_until_its_reader_acknowledges_it():
    sent = run("valxos-send", "--to", "bo", "--body", "hi", who="ada").json
    assert (sent["sent"], sent["from"], sent["to"], sent["seq"]) == (True, "ada", "bo", 1)
    for _ in range(2):
        (letter,) = run("valxos-inbox", who="bo").json["messages"]
        assert (letter["msg_id"], letter["body"], letter["etat"]) == (sent["msg_id"], "hi", "reçue")
    for stranger in ("ada", "cy"):
        refusal = run("valxos-inbox", "--ack", sent["msg_id"], who=stranger, code=1).json
        assert (refusal["acked"], refusal["refus"], refusal["signataire"]) == (False, "accuse-refuse-lettre", stranger)
    first = run("cc2cc-inbox", "--ack", sent["msg_id"], who="bo").json
    assert run("valxos-inbox", "--ack", sent["msg_id"], who="bo").json["acked_at"] == first["acked_at"]
    assert run("valxos-inbox", who="bo").json["count"] == 0


def test_an_inbox_says_how_many_more_wait_and_how_many_of_those_are_urgent(office):
    for priority in ["high", "low", "normal", "critical", "high", "low"]:
        send(office, "ada", "bo", priority=priority)
    first = run("valxos-inbox", "--limit", "2", who="bo").json
    assert (first["count"], first["more"], first["more_urgent"]) == (2, 4, 2)
    rest = run("valxos-inbox", "--after", first["after"], "--mark-delivered", "no", who="bo").json
    assert [(each["seq"], each["etat"]) for each in rest["messages"]] == [(n, "en attente") for n in (3, 4, 5, 6)]


def test_an_empty_inbox_names_the_office_and_the_identity(home):
    assert run("valxos-inbox", who="bo").json["office"] == f"{home}/.valxos-messenger"
    assert "No mail for bo (named by VALXOS_SELF) in" in run("valxos-inbox", "--text", who="bo").out


@pytest.mark.parametrize(
    ("command", "code"),
    [
        (("valxos-send", "--to", "cy", "hi", "--from", "bo"), "expediteur-refuse"),
        (("valxos-inbox", "--self", "bo"), "releve-refusee"),
        (("valxos-inbox", "--ack", "any", "--self", "bo"), "accuse-refuse"),
    ],
)
def test_claiming_another_name_is_refused(office, command, code):
    refusal = run(*command, who="ada", code=1).json
    assert [refusal[key] for key in ("refus", "declare", "derivee", "origine")] == [code, "bo", "ada", "VALXOS_SELF"]
    assert unread(office, "cy") == []


def test_a_retry_under_one_key_makes_no_twin_and_reports_what_differed(office):
    run("valxos-send", "--to", "bo", "first", "--msg-id", "k1", who="ada")
    again = run("valxos-send", "--to", "cy", "second", "--msg-id", "k1", who="ada").json
    assert (again["msg_id"], again["to"], again["rejeu"]["demande"]) == ("k1", "bo", "cy")
    assert again["ecarte"] == {"body": "second", "recipient": "cy"}
    assert (unread(office, "bo"), unread(office, "cy")) == (["first"], [])


@pytest.mark.parametrize("second_sender", ["cy", "bo"])
def test_a_key_that_another_sender_used_loses_no_letter_and_still_makes_no_twin(office, second_sender):
    send(office, "ada", "bo", key="k1")
    first, retry = (post(office, second_sender, "di", "mine", key="k1") for _ in range(2))
    assert (first.key_taken, retry.replayed) == ("k1", True)
    assert first.letters[0].letter.id == retry.letters[0].letter.id != "k1"
    assert unread(office, "di") == ["mine"]


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"body": "é" * (512 * 1024) + "x"}, "1 MiB"),
        ({"body": " \n"}, "empty"),
        ({"body": "\udc80"}, "UTF-8"),
        ({"subject": "s" * 501}, "500"),
        ({"to": "n" * 65}, "64"),
        ({"to": "a\x1bb"}, "not an address"),
        ({"to": ",".join(f"n{n}" for n in range(101))}, "100"),
        ({"key": "k" * 201}, "200"),
        ({"thread": "t" * 201}, "200"),
        ({"priority": "urgent"}, "low, normal, high or critical"),
        ({"type": "memo"}, "unknown type"),
    ],
)
def test_past_a_limit_the_refusal_names_it_and_nothing_is_stored(office, fields, words):
    with pytest.raises(BadInput, match=words):
        post(office, "ada", **{"to": "bo", **fields})
    assert office.db.value("SELECT count(*) FROM letters") == 0


def test_several_letters_are_acknowledged_together_or_not_at_all(office):
    mine = [send(office, "ada", "bo", str(n)) for n in range(2)]
    with pytest.raises(Refusal, match="none of the letters"):
        ack(office, "bo", *mine, send(office, "ada", "cy"))
    assert unread(office, "bo") == ["0", "1"]
    run("valxos-inbox", "--ack", mine[0].id[:12], mine[1].id[4:12], who="bo")
    assert unread(office, "bo") == []


def test_a_prefix_must_be_unique_among_the_callers_own_letters(office):
    for key, to in (("task-10", "bo"), ("task-11", "bo"), ("task-20", "bo"), ("task-21", "cy")):
        send(office, "ada", to, key=key)
    with pytest.raises(Refusal, match="several letters start with task-1"):
        ack(office, "bo", "task-1")
    assert [letter.id for letter in ack(office, "bo", "task-2")] == ["task-20"]
    assert run("valxos-inbox", "--ack", "nothing", who="bo", code=1).json["refus"] == "lettre-inconnue"


def test_a_retired_card_acknowledges_and_is_then_back_in_service(office):
    letter = send(office, "bo", "bo")
    acts.unregister(office, caller("ada"), "bo")
    with pytest.raises(Refusal):
        ack(office, "bo", "missing")
    assert office.roster().everyone() == []
    assert ack(office, "bo", letter)[0].stage == "acked"
    assert [peer.id for peer in office.roster().everyone()] == ["bo"]


def test_a_letter_is_overdue_after_four_hours_and_is_still_listed(office, clock):
    letter = send(office, "ada", "bo")
    clock.advance(hours=3.9)
    assert not status(office, letter).overdue
    clock.advance(hours=0.1)
    assert status(office, letter).overdue
    assert acts.collect(office, caller("bo")).letters[0].letter.id == letter.id
