"""What the routes answer, over real HTTP."""

import itertools
import json

import pytest

from tests.support import acts, wait_until
from tests.web.doors import card, post, stage
from valxos.host import failures
from valxos.model.letter import BODY_BYTES, PRIORITIES, TYPES
from valxos.office.mail import history
from valxos.office.operator import browse, mailbox
from valxos.web import context

VIEW = {"seq", "msg_id", "de", "a", "objet", "corps", "type", "priorite", "etat", "mien", "geste_humain"}
VIEW |= {"postee_a", "guichet_a", "recue_a", "accusee_a", "en_souffrance"}


def bodies(door, query):
    """Those of every page, newest first."""
    found, before = [], ""
    while before is not None:
        sheet = door.get(f"/api/letters?{query}&before={before}").json
        found, before = found + [letter["body"] for letter in sheet["letters"]], sheet["before"]
    return found


def test_reading_acknowledges_the_ordinary_letters_and_no_other(door, office):
    for kind, priority in itertools.product(TYPES, PRIORITIES):
        post(office, "bo", "ada", type=kind, priority=priority)
    sent, others = post(office, "ada", "bo"), post(office, "bo", "cy")
    fil = door.get("/api/fil").json
    *received, last = fil["lettres"]
    assert (fil["moi"], fil["plafond"], fil["au_dela_du_plafond"], len(received)) == ("ada", 500, 0, 20)
    for letter in received:
        ordinary = letter["type"] == "message" and letter["priorite"] in ("low", "normal")
        assert (letter["etat"], letter["geste_humain"]) == (("accusée", False) if ordinary else ("reçue", True))
    assert set(last) >= VIEW and (last["msg_id"], last["mien"]) == (sent.id, True)
    assert stage(office, sent) == stage(office, others) == "waiting"


def test_letters_past_the_ceiling_or_off_the_screen_are_not_marked(door, office, monkeypatch):
    monkeypatch.setattr(mailbox, "CEILING", 2)
    letters = [post(office, "bo", "ada") for _ in range(4)] + [post(office, "bo", "cy")]
    listed = door.get("/api/fil", {"X-Valxos-On-Screen": f"{letters[0].seq} {letters[4].seq}"}).json["lettres"]
    assert [letter["seq"] for letter in listed] == [letters[0].seq]
    assert door.get("/api/fil").json["au_dela_du_plafond"] == 2
    assert [stage(office, letter) for letter in letters] == ["acked", "waiting", "acked", "acked", "waiting"]


def test_mail_that_a_session_holds_under_the_operators_name_is_left_to_it(door, office, session):
    chair = session("ada").seat().chair
    letter = post(office, "bo", "ada")
    refused = door.get("/api/fil").json["accuses_refuses"]
    assert refused == [{"msg_id": letter.id, "raison": f"it goes to {chair.short_id}"}]
    assert stage(office, letter) == "waiting"


def test_looking_marks_nothing(door, office, stream):
    letter = post(office, "bo", "ada")
    before = browse.revision(office)
    for path in ("desk", "pairs", "letters", "letters?scope=all", f"letter?id={letter.id}"):
        assert door.get(f"/api/{path}").status == 200
    assert stream(door, "/api/live").next("desk")["unread"] == 1
    assert (browse.revision(office), stage(office, letter)) == (before, "waiting")


def test_a_retry_makes_no_twin_and_says_what_it_dropped(door, office):
    first = door.post("/api/poster", a="bo", corps="one", objet="s", priorite="HIGH", msg_id="k").json
    again = door.post("/api/poster", a="bo", corps="two", msg_id="k").json
    assert {"msg_id", "seq", "destinataire", "reveil", "attente"} <= set(first) and "sent" not in first
    assert (again["seq"], again["rejeu"]["motif"], again["ecarte"]) == (1, "msg_id-deja-connu", {"body": "two"})
    assert history.last_seq(office) == 1


def test_a_group_gets_one_letter_for_each_member(door, office):
    acts.change_table(office, card("ada"), "create", "team", ["bo", "cy"])
    sent = door.post("/api/poster", a="table:team", corps="hello").json
    assert [each["destinataire"] for each in sent["results"]] == ["bo", "cy"]
    assert door.get("/api/desk").json["tables"] == [{"address": "table:team", "members": ["bo", "cy"]}]


def test_a_bad_request_is_refused_by_name_and_stores_nothing(door, office):
    def raw(body, kind="application/json"):
        return door.call("POST", "/api/poster", body, {**door.bearer, "Content-Type": kind}).refusal

    assert raw(" " * (context.REQUEST_BYTES + 1), "text/plain") == (413, "pli-trop-gros")
    assert raw("{", "text/plain") == (415, "type-refuse")
    assert {raw(body) for body in ("", "{", "[]", b'{"a": "\xff"}', "[" * 100_000)} == {(400, "json-illisible")}
    assert raw(json.dumps({"a": "bo", "corps": "x" * (BODY_BYTES + 1)})) == (413, "pli-trop-gros")
    assert door.post("/api/poster", a=" ", corps="x").refusal == (400, "destinataire-manquant")
    assert door.post("/api/poster", a="bo", corps=" \n").refusal == (400, "corps-manquant")
    assert door.post("/api/poster", a="table:none", corps="x").status == 404
    assert "low, normal, high" in door.post("/api/poster", a="bo", corps="x", priorite="urgent").json["motif"]
    assert history.last_seq(office) == 0


@pytest.mark.parametrize("odd", [7, ["x"], "\ud800", "\0", "a#\ud800", "x" * 5000], ids=lambda odd: ascii(odd)[:12])
def test_no_odd_value_in_any_field_makes_the_door_fail(door, office, odd):
    letter = post(office, "bo", "ada")
    requests = {
        "poster": dict.fromkeys(("a", "corps", "objet", "thread_id", "msg_id"), "bo") | {"reply_to": letter.id},
        "accuser": {"msg_id": letter.id},
        "designate": {"lineage": "bo", "chair": "1234"},
        "forward": {"old": "cy", "new": "bo"},
        "resend": {"msg_id": letter.id, "to": "bo"},
        "withdraw": {"msg_id": letter.id},
    }
    for route, fields in requests.items():
        for field in fields:
            assert door.post(f"/api/{route}", **{**fields, field: odd}).status < 500, (route, field)
    assert failures.since(office.paths, 0) == []


def test_no_odd_query_makes_the_door_fail(door, office):
    post(office, "bo", "ada")
    for key in ("q", "peer", "thread", "state", "priority", "type", "before", "scope", "id"):
        for odd in ("%00", "%ff", "%22", "9" * 30, "%23", "a%23", "%C2%B2", "NEAR("):
            assert door.get(f"/api/letter{'' if key == 'id' else 's'}?{key}={odd}").status < 500, (key, odd)


@pytest.mark.slow
def test_a_letter_of_the_largest_size_passes_and_lists_give_only_its_start(door):
    body = "\x01" * (BODY_BYTES - 1) + "x"
    letter = door.post("/api/poster", a="bo", corps=body).json["msg_id"]
    assert door.get("/api/fil").json["lettres"][0]["corps"] == body
    assert door.get("/api/letters").json["letters"][0]["clipped"]
    assert door.get(f"/api/letter?id={letter}").json["body"].endswith("\\x01x")


def test_the_operator_acknowledges_only_their_own_mail(door, office):
    task, sent, others = post(office, "bo", "ada", type="task"), post(office, "ada", "bo"), post(office, "bo", "cy")
    first = door.post("/api/accuser", msg_id=task.id).json
    assert first["acke"] and first["etat"] == "accusée" and door.post("/api/accuser", msg_id=task.id).json == first
    for letter, refusal in (
        (None, (400, "msg_id-manquant")),
        ("nothing", (404, "lettre-inconnue")),
        (others.id, (403, "pas-mon-courrier")),
        (sent.id, (403, "accuse-refuse-lettre")),
    ):
        answer = door.post("/api/accuser", msg_id=letter)
        assert (answer.refusal, answer.json["acke"]) == (refusal, False)
    assert answer.json["destinataire"] == "bo" and answer.json["raison"]


def test_pairs_count_live_chairs_and_the_operators_overdue_mail(door, office, clock, session):
    live, ended, gone = session("api"), session("api"), session("old")
    acts.designate(office, "ada", "api", live.seat().id)
    for each in (ended, gone):
        each.seat()
        each.kill()
    clock.advance(hours=-5)
    post(office, "ada", "api")
    post(office, "bo", "api")
    acts.unregister(office, card("bo"), "bo")
    pairs = {pair.pop("nom"): pair for pair in door.get("/api/pairs").json["pairs"]}
    labels = {"ada": "in service", "api": "in service", "bo": "retired from service", "old": "dead"}
    assert [(name, pair["libelle"]) for name, pair in pairs.items()] == list(labels.items())
    assert (pairs["api"]["chaises"], pairs["api"]["designee"]) == (1, live.session_id)
    assert (pairs["api"]["en_souffrance"]["lettres"], pairs["api"]["en_souffrance"]["depuis_h"]) == (1, 5)


@pytest.mark.slow
def test_filters_and_paging_cover_the_whole_history(door, office, clock, monkeypatch):
    monkeypatch.setattr(browse, "SIFTED_AT_ONCE", 25)
    clock.advance(hours=-5)
    for n in range(90):
        to, kind, priority = "ada" if n % 3 == 0 else "cy", TYPES[n % 2], "high" if n % 30 == 0 else None
        letter = post(office, "bo", to, f"word {n}", type=kind, priority=priority)
        if n % 5 == 0:
            acts.ack(office, card(to), *[letter.id])
        clock.advance(hours=5 * (n == 9))
    for query, wanted in {
        "scope=all": lambda n: True,
        "scope=mine": lambda n: n % 3 == 0,
        "scope=all&type=task": lambda n: n % 2,
        "scope=all&priority=high": lambda n: n % 30 == 0,
        "scope=mine&state=acked": lambda n: n % 15 == 0,
        "scope=all&state=waiting&peer=cy": lambda n: n % 5 and n % 3,
        "scope=all&state=open": lambda n: n % 5,
        "scope=all&state=overdue": lambda n: n % 5 and n < 10,
        "scope=all&state=delivered": lambda n: False,
    }.items():
        expected = [f"word {n}" for n in reversed(range(90)) if wanted(n)]
        assert bodies(door, query) == bodies(door, f"{query}&q=word") == expected, query


def test_the_old_stream_gives_names_then_letters_and_their_states(door, office, stream):
    earlier = post(office, "ada", "bo")
    live = stream(door, "/api/evenements")
    assert next(live.events()) == ("pairs", door.get("/api/pairs").json)
    post(office, "bo", "cy")
    letter = post(office, "bo", "ada")
    assert live.next("lettre")["msg_id"] == letter.id
    acts.ack(office, card("bo"), *[earlier.id])
    changed = live.next("etat")
    assert (changed["msg_id"], changed["etat"], stage(office, letter)) == (earlier.id, "accusée", "waiting")


@pytest.mark.slow
def test_fifty_abandoned_streams_leave_the_door_answering(door, stream):
    streams = [stream(door, "/api/evenements" if n % 2 else "/api/live") for n in range(50)]
    assert [each.status for each in streams] == [200] * 12 + [503] * 38
    refused = door.get("/api/evenements")
    assert (*refused.refusal, refused.json["plafond"]) == (503, "trop-de-flux", 12)
    assert door.get("/").status == door.post("/api/poster", a="bo", corps="hello").status == 200
    for each in streams:
        each.close()
    for _ in range(12):
        wait_until(lambda: stream(door, "/api/live").status == 200, "an abandoned stream's place")


def test_a_bug_is_logged_and_never_shown(door, office, monkeypatch):
    monkeypatch.setattr(browse, "name_summaries", lambda *_: {}["secret"])
    answer = door.get("/api/pairs")
    assert (*answer.refusal, answer.headers["x-porte-verdict"]) == (500, "panne-de-la-porte", "panne")
    assert b"secret" not in answer.body and "secret" in failures.since(office.paths, 0)[0]["error"]
