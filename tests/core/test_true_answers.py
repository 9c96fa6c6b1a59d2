"""A wait and a repeated send say what really happened, and the operator's name cannot be taken."""

import pytest

from tests.support import acts
from tests.support.acts import ack, look, post, send
from valxos.host.settings import Settings
from valxos.model.errors import Refusal
from valxos.model.peer import Profile
from valxos.office import Office, routes
from valxos.views.brief import mail as brief
from valxos.views.wire import mail as wire


@pytest.mark.parametrize("keep_open", [True, False])
@pytest.mark.parametrize("way", ["withdrawn", "expired"])
def test_a_reply_that_no_longer_stands_is_no_answer(office, clock, way, keep_open):
    acts.announce(office, "bob")
    question = send(office, "ada", "bob")
    yes = send(office, "bob", body="Yes", reply_to=question.id, keep_open=keep_open, expires_seconds=60)
    assert look(office, "ada", [question]).reason == "answered"
    acts.withdraw(office, "bob", yes.id) if way == "withdrawn" else clock.advance(minutes=2)
    assert (look(office, "ada", [question]).reason, look(office, "ada", [question]).replies) == ("timeout", ())
    send(office, "bob", body="No", reply_to=question.id)
    assert [reply.letter.body for reply in look(office, "ada", [question]).replies] == ["No"]


@pytest.mark.parametrize(
    ("again", "listed"),
    [
        ({}, {}),
        ({"reply_to": "q2"}, {"reply_to": "q2"}),
        ({"reply_to": "nothing"}, {"reply_to": "nothing"}),
        ({"keep_open": True}, {"keep_open": "true"}),
        ({"reply_all": True}, {"reply_all": "true"}),
        ({"expires_seconds": 90}, {"expires": "90s"}),
        ({"replaces": "other"}, {"replaces": "other"}),
        ({"reply_to": None, "broadcast": True}, {"broadcast": "true"}),
        ({"body": "new", "to": "cy", "priority": "low"}, {"body": "new", "recipient": "cy", "priority": "low"}),
    ],
)
def test_a_repeated_id_lists_every_difference(office, again, listed):
    send(office, "ada", "bob,cy", key="q1"), send(office, "cy", "bob", key="q2"), send(office, "bob", "cy", key="other")
    first = {"key": "done", "reply_to": "q1#bob", "expires_seconds": 60}
    post(office, "bob", **first)
    assert wire.posting(post(office, "bob", **first | again)).get("ecarte", {}) == listed


@pytest.mark.parametrize("acknowledged", [True, False])
def test_a_wait_on_a_reader_that_has_died_says_whether_the_letter_will_return(office, session, acknowledged):
    api = session("api")
    reader, question = api.seat(), send(office, "ada", "api")
    if acknowledged:
        ack(office, reader, question)
    api.kill()
    outcome = look(office, "ada", [question])
    for words in (wire.wait_ending(outcome), *brief._ending(outcome)):
        assert ("will not return" in words, "waits for the next" in words) == (acknowledged, not acknowledged)


@pytest.mark.parametrize("name", ["pat", "PAT", "Pat", "FACTEUR"])
def test_the_operators_name_is_reserved_in_any_case(home, session, monkeypatch, name):
    monkeypatch.setenv("VALXOS_WEB_OPERATEUR", "pat")
    with Office(Settings()) as office, pytest.raises(Refusal, match="reserved"):
        acts.register(office, session("api").seat(), name, Profile(), adopt=True)


def test_a_name_that_appears_during_a_send_is_not_suggested_for_itself(office):
    route = office.roster().route("bob")
    for name in ("bob", "bobo"):
        send(office, name, "ada")
    assert routes.of(route).suggest(office.roster(), route) == ["bobo"]
