"""A long backlog costs a hook or a courier no more than a shorter one, and no letter in it is passed over."""

import re

import pytest

from tests.support import acts
from tests.support.acts import ack, hook, send
from tests.support.cost import steps
from valxos import harnesses
from valxos.facteur.idle_cache import IdleCache
from valxos.model.letter import Letter
from valxos.office.wake import rings, turns
from valxos.store import foremost, letters


@pytest.fixture
def api(office, session):
    started = session("api")
    hook(office, started, "SessionStart")
    return started


@pytest.fixture
def narrow(monkeypatch):
    """So that a few dozen letters are a long backlog."""
    monkeypatch.setattr(foremost, "WINDOW", 5)
    monkeypatch.setattr(foremost, "NEWEST", 2)
    monkeypatch.setattr(foremost, "MOST_COUNTED", 20)
    monkeypatch.setattr(turns, "LETTERS_LIMIT", 3)


def pile(office, name, number, **fields):
    with office.write() as write:
        for each in range(number):
            facts = {"sender": "ada", "recipient": "api", "address": "api", "thread": name, "created_at": write.now}
            letters.add(write.db, Letter(id=f"{name}{each}", body=f"{name}{each}", **facts, **fields))
    return [f"{name}{each}" for each in range(number)]


def bodies(office, session):
    """Those that tool hooks attach, until they have no more."""
    found = []
    while new := re.findall("\n> (.*)", hook(office, session, "PostToolBatch")):
        found += new
    return found


def begin(office, session, event, **fields):
    signal = harnesses.of("claude").read_signal(session.payload(event, **fields))
    chair = session.seat().chair
    office.db.begin()
    with pytest.MonkeyPatch.context() as patch:  # undone afterwards, so that each measure starts alike
        patch.setattr(office.db, "begin", lambda patience: None)
        patch.setattr(office.db, "commit", office.db.rollback)
        with office.write() as write:
            turns.begin(write, chair, signal)


@pytest.mark.parametrize("priority", ["low", "normal", "critical"])
def test_three_times_the_backlog_costs_hooks_couriers_and_markers_no_more(office, api, priority):
    chair = api.seat().chair
    looks = {
        "start": lambda: begin(office, api, "SessionStart"),
        "tool": lambda: begin(office, api, "PostToolBatch"),
        "stop": lambda: begin(office, api, "Stop"),
        "courier": lambda: rings._timed(office.roster(), chair, rings.Courier(role="guichet")),
        "marker": lambda: turns.keep_marker(office, chair),
        "rest": lambda: IdleCache(office).state(office.roster(), chair),
    }
    pile(office, "first", 1_100, priority=priority)
    before = {name: steps(office, look) for name, look in looks.items()}
    pile(office, "then", 2_200, priority=priority)
    assert [name for name, look in looks.items() if steps(office, look) > 1.05 * before[name]] == []


def test_every_letter_of_a_long_backlog_is_shown_once_with_live_and_urgent_mail_first(office, api, narrow):
    expired = pile(office, "expired", 8, priority="critical", expires_at=office.now())
    low, normal = pile(office, "low", 8, priority="low"), pile(office, "normal", 30)
    urgent = pile(office, "urgent", 8, priority="high")
    assert bodies(office, api) == urgent + normal + low + expired


def test_a_fresh_context_is_given_all_of_a_long_backlog_again(office, api, narrow):
    sent = pile(office, "n", 30)
    bodies(office, api)
    assert "Waiting for you: at least" in hook(office, api, "SessionStart", source="clear")
    assert bodies(office, api) == sent


def test_a_count_that_stops_short_says_so(office, api, narrow):
    pile(office, "n", 40)
    assert "at least 19 more letters did not fit" in hook(office, api, "PostToolBatch")


def test_a_withdrawal_in_the_middle_of_a_long_backlog_is_told(office, api, narrow, clock):
    sent = pile(office, "n", 30)
    bodies(office, api)
    clock.advance(1)
    acts.withdraw(office, "ada", sent[15])
    assert re.findall(r"- (\w+) .*WITHDRAWN", hook(office, api, "PostToolBatch")) == [sent[15]]


def test_a_new_letter_behind_a_long_backlog_that_was_shown_is_due_for_a_ring(office, api, narrow):
    pile(office, "n", 30)
    bodies(office, api)
    new, roster = send(office, "bob", "api"), office.roster()
    timed = rings._timed(roster, api.seat().chair, rings.Courier(role="guichet"))
    assert [letter.id for at, (letter, _) in timed if at <= roster.now] == [new.id]


def test_the_letters_out_of_view_are_recalled_once_the_first_are_acknowledged(office, api, narrow, clock):
    sent = set(pile(office, "n", 30))
    bodies(office, api)
    clock.advance(minutes=11)
    while recalled := re.findall(r"\n- (n\d+) ", hook(office, api, "PostToolBatch")):
        ack(office, api.seat(), *recalled)
        sent -= set(recalled)
    assert sent == set()
