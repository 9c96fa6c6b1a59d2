"""One scenario, with the same outcomes by command, by MCP, by web route and in Python."""

import pytest

from tests.client.ways import Command, Python, Refused, Route, Tool
from tests.support import acts
from tests.support.acts import post, send, unread
from valxos.host.settings import Settings
from valxos.office import Office
from valxos.store import letters


@pytest.fixture
def office():
    with Office(Settings()) as office:  # on the real clock, as the doors are
        yield office


@pytest.fixture
def ada(request, cleanup):
    way = request.param()
    cleanup(way.close)
    return way


def refusal(act, *arguments, **options):
    with pytest.raises(Refused) as refused:
        act(*arguments, **options)
    return str(refused.value)


@pytest.mark.parametrize("ada", [Command, Tool, Route, Python], indirect=True)
def test_every_way_in_gives_the_same_outcomes(office, ada):
    # A name that has only read is in service, and gets a broadcast.
    assert ada.inbox() == []
    (broadcast,) = post(office, "bo", body="to all", broadcast=True).letters
    assert (ada.inbox(), ada.peers()) == (["to all"], ["ada", "bo"])
    assert ada.stage(broadcast.letter.id) == "delivered"

    # A name that was unregistered may still acknowledge, and twice.
    acts.unregister(office, "bo", "ada")
    ada.ack(broadcast.letter.id), ada.ack(broadcast.letter.id)
    assert (ada.stage(broadcast.letter.id), ada.inbox(), ada.peers()) == ("acked", [], ["ada", "bo"])

    # Words are taken in any case, and a repeat makes no twin.
    for replayed in (False, True):
        sent = ada.send("one", to="bo", msg_id="m1", priority="HIGH", type="Task")
        assert sent == ("m1", "chaise-sans-session", replayed)
    stored = letters.by_id(office.db, "m1")
    assert (stored.priority, stored.type, unread(office, "bo")) == ("high", "task", ["one"])
    assert ada.send("lost", to="nobody", msg_id="m2") == ("m2", "destinataire-inconnu", False)

    # A reply acknowledges.
    question = send(office, "bo", "ada", "ready?")
    ada.send("yes", reply_to=question.id)
    assert (ada.stage(question.id), ada.history("bo")) == ("acked", ["yes", "ready?", "one", "to all"])

    ada.withdraw("m2")
    assert letters.by_id(office.db, "m2").withdrawn_at
    acts.ack(office, "bo", "m1")
    assert refusal(ada.withdraw, "m1") == "already-acknowledged"
    assert refusal(ada.ack, "m2") == "accuse-refuse-lettre"
    assert refusal(ada.ack, "missing") == refusal(ada.stage, "missing") == "lettre-inconnue"
    assert refusal(ada.send, "x", to="bo", priority="loud") == "bad-input"
    assert refusal(ada.send, "x", to="table:none") == "unknown-table"


@pytest.mark.parametrize("ada", [Command, Tool, Python], indirect=True)
def test_a_wait_of_nothing_looks_once(office, ada):
    assert ada.ask("bo", "ready?", "q", 0) == ("timeout", None)
    send(office, "bo", reply_to="q", body="yes")
    assert ada.ask("bo", "ready?", "q", 0) == ("answered", "yes")


@pytest.mark.parametrize("ada", [Command, Tool, Python], indirect=True)
def test_a_look_under_an_old_name_takes_no_mail_back_from_its_forward(office, ada):
    acts.forward(office, "bo", "ada", "cy")
    send(office, "bo", "ada", "moved on")
    assert (ada.inbox(), unread(office, "cy")) == ([], ["moved on"])
