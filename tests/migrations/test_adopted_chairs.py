"""The Node program never retired a chair by itself. None of those may hold up mail here."""

import os

import pytest

from tests.support import acts
from valxos.store import peers
from valxos.upkeep import legacy


def holder_of(office, address):
    legacy.catch_up(office)
    holder = office.roster().route(address).holder
    return holder and holder.id


@pytest.mark.parametrize("pid", [None, 0, -1, 2**40, "x", 4_000_000, os.getpid(), "its own"], ids=range(8))
def test_a_chair_that_is_not_provably_live_arrives_out_of_service(office, broker, session, pid):
    api = session("api")
    broker.chair("api", "earlier-session", pid=api.pid if pid == "its own" else pid, is_primary=1)
    legacy.catch_up(office)
    assert peers.in_service(office.db) == []
    chair = api.seat(office).chair
    assert holder_of(office, "api") == holder_of(office, "api#earlier-session") == chair.id


def test_a_live_chair_is_the_one_that_its_hooks_find(office, broker, session, home):
    api, other = session("api", house=home / "second house", title="night shift"), session("api")
    broker.chair("api", api.session_id, pid=api.pid, house=str(api.house), is_primary=1)
    broker.chair("api", other.session_id, pid=other.pid)
    broker.letter("m-1", recipient="api", body="To the lineage.")
    broker.letter("m-2", recipient="api@Night Shift", body="To the title.")
    assert holder_of(office, "api") == f"api#{api.session_id}"
    shown = api.hook("UserPromptSubmit", prompt="go")
    assert "To the lineage." in shown and "To the title." in shown
    assert len(peers.everyone(office.db)) == 2
    api.kill()
    assert holder_of(office, "api") == f"api#{other.session_id}"


def test_a_resumed_session_gets_back_its_adopted_chair_and_designation(office, broker, session):
    broker.chair("api", "resumed-session", status="dead", is_primary=1)
    legacy.catch_up(office)
    session("api").seat(office)
    assert session(session_id="resumed-session").seat(office).id == holder_of(office, "api") == "api#resumed-session"


def test_a_session_seated_here_first_also_gets_the_mail_to_its_old_chair(office, broker, session):
    unnamed = session()
    chair = unnamed.seat(office).chair
    broker.chair("laptop", unnamed.session_id, pid=unnamed.pid)
    broker.letter("m-1", recipient=f"laptop#{unnamed.session_id}")
    legacy.catch_up(office)
    assert [peer.id for peer in peers.everyone(office.db)] == [chair.id]
    assert [letter.id for letter, _ in office.roster().mail_of(chair)] == ["m-1"]


def test_the_later_designation_wins_on_whichever_side_it_was_made(office, broker, session):
    one, two = session("api"), session("api")
    broker.chair("api", one.session_id, pid=one.pid, is_primary=1)
    broker.chair("api", two.session_id, pid=two.pid)
    assert holder_of(office, "api") == f"api#{one.session_id}"
    acts.designate(office, "me", "api", two.session_id)
    broker.sql("UPDATE peers SET description = 'still at work'")
    assert holder_of(office, "api") == f"api#{two.session_id}"
    broker.sql("UPDATE peers SET is_primary = 0")
    assert holder_of(office, "api") == f"api#{two.session_id}"
    broker.sql("UPDATE peers SET is_primary = 1 WHERE pid = ?", (one.pid,))
    assert holder_of(office, "api") == f"api#{one.session_id}"


def test_a_card_follows_a_later_retirement_there_but_not_a_harvest(office, broker):
    broker.add("peers", id="codex", lineage="codex", instance_session_id="thread-1", pid=4_000_000)
    assert holder_of(office, "codex") == "codex"
    broker.sql("UPDATE peers SET status = 'dead'")
    assert holder_of(office, "codex") == "codex"
    broker.sql("UPDATE peers SET status = 'offline'")
    assert holder_of(office, "codex") is None
