"""Freeing many letters at once, undoing a remedy, and what the timeline says of it."""

import pytest

from tests.support import acts, run
from tests.web.doors import card, post
from valxos.client import team
from valxos.model.operator_view import Heap

OPERATOR = {"VALXOS_WEB_OPERATEUR": "ada"}


def heap(door, name):
    (concern,) = (each for each in door.get("/api/desk").json["concerns"] if each["name"] == name)
    return {key: concern[key] for key in ("name", "code", "through")}


def timeline(letter, who="bo"):
    return [each["text"] for each in run("valxos-messenger", "status", letter.id, who=who).json["timeline"]]


@pytest.mark.slow
def test_the_page_resends_a_heap_longer_than_its_survey_but_not_what_came_after_the_look(door, office):
    acts.announce(office, "reviewer")
    for number in range(130):
        post(office, "bo", "reveiwer", f"letter {number}")
    post(office, "bo", "nobody")
    seen = heap(door, "reveiwer")
    late = post(office, "bo", "reveiwer", "unseen")
    assert len(door.get("/api/stuck?name=reveiwer&code=unknown").json["letters"]) == 131
    assert door.post("/api/stuck/resend", **seen, to="a,b").status == 400
    assert door.post("/api/stuck/resend", **seen, to="reviewer").json["count"] == 130
    assert [(each.blocker.name, each.count) for each in acts.stuck(office)] == [("nobody", 1), ("reveiwer", 1)]
    assert door.post("/api/stuck/withdraw", **seen).refusal == (400, "nothing-stuck")
    assert door.post("/api/stuck/withdraw", **heap(door, "reveiwer")).json["msg_ids"] == [late.id]


@pytest.mark.slow
def test_a_command_frees_only_its_callers_letters_unless_that_is_the_operator(office):
    acts.announce(office, "reviewer")
    own = [post(office, "bo", "reveiwer").id for _ in range(3)]
    theirs = post(office, "cy", "Reveiwer")
    post(office, "bo", "reviewer", "it only awaits its reader")
    assert run("valxos-messenger", "resend", "--stuck", "reveiwer", "--to", "reviewer", who="bo").json["msg_ids"] == own
    for name in ("reveiwer", "reviewer"):
        assert run("valxos-messenger", "withdraw", "--stuck", name, who="bo", code=1).json["refus"] == "nothing-stuck"
    done = run("valxos-messenger", "withdraw", "--stuck", "reveiwer", "--text", who="ada", env=OPERATOR)
    assert done.out == "Withdrew 1 letter.\n" and "withdrawn by ada" in timeline(theirs, "cy")
    assert run("valxos-inbox", who="reviewer").json["count"] == 4


@pytest.mark.parametrize("words", [(), ("msg-1234", "--stuck", "api"), ("--stuck", "")])
def test_a_command_takes_an_id_or_a_name(office, words):
    assert "either" in run("valxos-messenger", "withdraw", *words, who="bo", code=2).err


def test_a_heap_past_the_limit_says_that_more_is_left(office, monkeypatch):
    monkeypatch.setattr(team, "MOST_AT_ONCE", 2)
    for _ in range(3):
        post(office, "bo", "nobody")
    rounds = [team.withdraw_all(acts.clerk(office, "bo"), Heap(name="nobody")) for _ in range(2)]
    assert [(len(each.ids), each.more) for each in rounds] == [(2, True), (1, False)]


def test_a_letter_that_cannot_be_resent_holds_back_no_other(door, office, session):
    chair = session("api").seat().chair.short_id
    assert door.post("/api/task/add", to="api", body="work").json["state"] == "taken"
    letter = post(office, "bo", "api")
    freed = door.post("/api/stuck/resend", **heap(door, chair), to="web").json
    assert freed["msg_ids"] == [letter.id] and "hands out a task" in freed["refusals"][0]


@pytest.mark.slow
def test_a_forward_and_a_designation_are_undone_and_stand_in_the_timeline(door, office, session):
    chair, _ = (session("api").seat().chair.short_id for _ in range(2))
    letter, direct, other = (post(office, "bo", to) for to in ("aip", chair, "web"))
    door.post("/api/forward", old="aip", new="api")
    door.post("/api/designate", lineage="api", chair=chair)
    assert door.post("/api/release", lineage="api").status == 200
    assert timeline(letter)[1:] == [
        "ada forwarded the mail of aip to api",
        f"ada designated {chair}",
        "ada cleared the designation of api",
    ]
    assert door.post("/api/unforward", old="aip").status == 200
    assert timeline(letter)[-1] == "ada ended the forward of aip to api" and heap(door, "aip")["code"] == "unknown"
    assert timeline(direct) == timeline(other) == ["posted by bo"]


def test_a_forwarded_typo_is_never_suggested_but_the_name_that_it_leads_to_is(door, office):
    acts.announce(office, "qa")
    door.post("/api/forward", old="reveiwer", new="qa")
    door.post("/api/forward", old="reviwer", new="nobody")
    post(office, "bo", "reveiwr")
    assert door.get("/api/desk").json["concerns"][0]["suggestions"] == ["qa"]


def test_the_letters_of_a_session_with_no_plugin_are_found_by_its_short_address(door, office, session):
    session()
    (plain,) = door.get("/api/desk").json["sessions"]
    letter = post(office, card("bo"), plain["address"])
    found = door.get(f"/api/letters?scope=all&peer={plain['address']}").json["letters"]
    assert [each["id"] for each in found] == [letter.id]
