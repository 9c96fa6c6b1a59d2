"""What needs a person, and that each remedy frees it."""

import pytest

from tests.support import acts, run, tasks
from tests.web.doors import post
from valxos.model.delivery import Delivery
from valxos.model.reasons import Reason
from valxos.model.reports import Blocker
from valxos.office import routes
from valxos.store import pending, rings


def summary(office):
    return [(each.blocker.code, each.blocker.name, each.count) for each in acts.stuck(office)]


def test_mail_that_only_awaits_its_reader_needs_nobody_until_it_is_overdue(office, clock):
    acts.announce(office, "bo")
    post(office, "cy", "bo")
    post(office, "cy", "bo", expires_seconds=60)
    assert summary(office) == []
    clock.advance(hours=4)
    post(office, "cy", "bo")
    (concern,) = acts.stuck(office)
    assert (concern.stuck, concern.count, concern.overdue, concern.remedies) == (False, 1, 1, ("resend", "withdraw"))


@pytest.mark.parametrize(
    ("route", "fields", "delivered"),
    [("forward", {"old": "reveiwer", "new": "reviewer"}, 1), ("resend", {"to": "reviewer"}, 1), ("withdraw", {}, 0)],
)
def test_each_remedy_frees_a_misaddressed_letter(door, office, route, fields, delivered):
    acts.announce(office, "reviewer")
    letter = post(office, "bo", "reveiwer")
    (concern,) = door.get("/api/desk").json["concerns"]
    assert (concern["code"], concern["suggestions"]) == ("unknown", ["reviewer"]) and route in concern["remedies"]
    assert door.post(f"/api/{route}", msg_id=letter.id, **fields).status == 200
    assert summary(office) == []
    assert run("valxos-inbox", who="reviewer").json["count"] == delivered


def test_a_designation_frees_ambiguous_mail(door, office, session):
    chairs = [session("api").seat().chair.short_id for _ in range(2)]
    post(office, "bo", "api")
    post(office, "cy", "API")
    (concern,) = door.get("/api/desk").json["concerns"]
    assert (concern["count"], concern["candidates"], concern["remedies"][0]) == (2, chairs, "designate")
    door.post("/api/designate", lineage="api", chair=chairs[1])
    assert summary(office) == [("no-courier", chairs[1], 2)]


def test_a_braked_sender_and_a_letter_out_of_rings_are_told_apart(office, session):
    chair = session("api").seat().chair
    spent = post(office, "bo", "api")
    post(office, "bo", "api", priority="low")
    post(office, "chatty", "api")
    with office.write() as write:
        pending.save(write.db, chair, [(spent, Delivery(state="seen", told_at=write.now, reminder_rings=2))])
        for _ in range(office.rules.brake_rings):
            rings.finish(write.db, rings.claim(write.db, chair, "socket", ["chatty"], write.now), rings.RUNG, write.now)
    assert summary(office) == [("out-of-rings", chair.short_id, 1), ("braked", chair.short_id, 1)]


def test_a_session_that_holds_outside_messages_needs_attention(office, session):
    api = session("api")
    (api.house / "settings.json").write_text('{"crossSessionInbound": "hold"}')
    chair = api.seat().chair
    post(office, "bo", "api")
    assert summary(office) == [("inbound-hold", chair.short_id, 1)]


def test_a_reason_that_is_new_counts_even_for_one_letter_among_its_like(office, monkeypatch):
    _, odd, _ = (post(office, "bo", "far/api") for _ in range(3))
    with office.write() as write:
        write.record("receipt", None, odd, status="novel")
    novel = Blocker(code=Reason.LINK_REFUSED, name="far/api")
    monkeypatch.setattr(routes, "why_waiting", lambda _, letter: novel if letter.seq == odd.seq else None)
    assert [letter.id for each in acts.stuck(office) for letter in each.letters] == [odd.id]


def test_a_letter_to_a_session_that_is_not_there_cannot_be_forwarded(office):
    post(office, "bo", "session:1234abcd")
    (concern,) = acts.stuck(office)
    assert (concern.blocker.code, concern.remedies) == ("no-session", ("resend", "withdraw"))


def test_a_task_that_nobody_can_take_needs_attention(office, door):
    task = tasks.add(office, to="any:typo", subject="<b>Fix it</b>")
    (listed,) = door.get("/api/desk").json["stuck_tasks"]
    assert (listed["task_id"], listed["subject"]) == (task, "<b>Fix it</b>") and "task cancel" in listed["remedy"]
