"""Who gets the mail for an address."""

import pytest

from tests.support import acts, run
from tests.support.acts import ack, caller, hook, post, send, unread, why
from valxos.model.errors import Refusal
from valxos.model.peer import Profile


@pytest.fixture
def twins(session):
    return session("api", title="Day Shift"), session("api", title="Night Shift")


def chaise(*words, code=0):
    return run("valxos-chaise", *words, "--json", code=code)


def test_a_mistyped_name_is_stored_with_a_loud_suggestion_and_makes_no_peer(office):
    send(office, "reviewer", "ada")
    done = run("valxos-send", "--to", "reveiwer", "hi", who="ada")
    assert (done.json["attente"]["motif"], done.json["attente"]["suggestions"]) == (
        "destinataire-inconnu",
        ["reviewer"],
    )
    assert "Did you mean reviewer?" in done.err
    assert [peer["id"] for peer in run("valxos-peers", "--all").json["peers"]] == ["ada", "reviewer"]
    assert unread(office, "reveiwer") == ["hi"]


def test_a_strict_send_stores_nothing_if_any_name_is_unknown(office):
    send(office, "reviewer", "ada")
    refusal = run("valxos-send", "--strict", "--to", "reviewer,reveiwer", "hi", who="ada", code=1).json
    assert (refusal["sent"], refusal["refus"], refusal["suggestions"]) == (False, "destinataire-inconnu", ["reviewer"])
    assert unread(office, "reviewer") == []


def test_a_chair_answers_to_its_id_its_short_id_and_its_sessions_name(office, twins):
    day, night = (each.seat() for each in twins)
    addresses = [night.id, night.chair.short_id, "api@night   SHIFT", "API#" + twins[1].session_id[:10]]
    for address in addresses:
        send(office, "ada", address, address)
    assert (unread(office, night), unread(office, day)) == (addresses, [])


def test_mail_to_a_sessions_name_survives_its_renaming(office, twins):
    night = twins[1].seat()
    send(office, "ada", "api@night shift")
    twins[1].register(name="Dawn")
    hook(office, twins[1], "SessionStart")
    send(office, "ada", "api@dawn", "second")
    assert unread(office, night) == ["hello", "second"]


def test_with_two_chairs_the_letter_waits_until_one_is_designated(office, twins):
    day, night = (each.seat() for each in twins)
    sent = run("valxos-send", "--to", "api", "hi", who="ada").json
    assert (sent["attente"]["motif"], sent["attente"]["candidats"]) == ("lignee-ambigue", 2)
    for each in (day, night):
        inbox = acts.collect(office, each)
        assert (len(inbox.letters), len(inbox.copies)) == (0, 1)
        with pytest.raises(Refusal, match="held until a chair is designated"):
            ack(office, each, sent["msg_id"])
    assert chaise("designer", "api", twins[1].session_id[:6]).json["session"] == twins[1].session_id
    assert (unread(office, day), unread(office, night)) == ([], ["hi"])
    with pytest.raises(Refusal, match="it goes to"):
        ack(office, day, sent["msg_id"])
    assert chaise("lignees").json["lignees"][0]["designee"] == twins[1].session_id
    assert chaise("release", "api").json["chaises_touchees"] == 1
    assert unread(office, night) == []


def test_a_copy_is_shown_once_across_hooks_and_inbox_and_holds_no_stop(office, twins):
    for each in twins:
        hook(office, each, "SessionStart")
    send(office, "ada", "api", "FOR-API")
    assert hook(office, twins[0], "Stop") == ""
    assert "copy of letter" in hook(office, twins[0], "PostToolBatch")
    assert hook(office, twins[0], "PostToolBatch") == ""
    assert twins[0].run("valxos-inbox").json["copies"] == []
    (copy,) = twins[1].run("valxos-inbox").json["copies"]
    assert (copy["cc"], copy["sans_chaise_designee"], copy["etat"]) == (True, True, "en attente")
    assert hook(office, twins[1], "PostToolBatch") == ""


def test_a_chair_may_finish_a_letter_that_it_got_before_a_sibling_came(office, session):
    first = session("api")
    letter = send(office, "ada", "api")
    assert "> hello" in hook(office, first, "PostToolBatch")
    session("api").seat()
    assert ack(office, first.seat(), letter)[0].acked_at


@pytest.mark.parametrize(("survivors", "expected"), [(1, ["hello"]), (2, [])])
def test_a_dead_designees_mail_goes_to_one_survivor_and_waits_among_several(office, session, survivors, expected):
    chosen, others = session("api"), [session("api").seat() for _ in range(survivors)]
    acts.designate(office, "op", "api", chosen.seat().id)
    chosen.kill()
    posted = post(office, "ada", "api").letters[0]
    assert unread(office, others[0]) == expected
    assert expected or posted.blocker.lost_designee.session.session_id == chosen.session_id


def test_mail_to_an_ended_chair_goes_on_to_its_lineage_and_says_so(office, session):
    first = session("api")
    letter = send(office, "ada", first.seat().chair.short_id)
    first.kill()
    assert why(office, letter) == "away"
    assert "written to an earlier session" in hook(office, session("api"), "PostToolBatch")


def test_an_unattended_run_gets_its_lineages_mail_only_if_named_and_alone(office, session, home):
    send(office, "ada", "api")
    unnamed, named = session(cwd=home / "api", attended=False).seat(), session("api", attended=False).seat()
    assert (unnamed.name, unread(office, unnamed), unread(office, named)) == ("api", [], ["hello"])
    attended = session("api").seat()
    assert (unread(office, named), unread(office, attended)) == ([], ["hello"])
    assert acts.collect(office, named).copies == ()


def test_a_bare_name_is_not_given_the_mail_of_its_live_session(office, session):
    chair = session("api").seat().chair
    letter = send(office, "ada", "api")
    inbox = run("valxos-inbox", who="api").json
    assert inbox["count"] == 0 and chair.short_id in inbox["raison"]
    run("valxos-inbox", "--ack", letter.id, who="api", code=1)


def test_case_is_ignored_only_while_that_is_unambiguous(office):
    send(office, "Api", "x")
    assert why(office, send(office, "ada", "API", "one")) == "card"
    send(office, "api", "x")
    send(office, "ada", "api", "two")
    assert why(office, send(office, "ada", "API", "three")) == "ambiguous-address"
    assert (unread(office, "Api"), unread(office, "api")) == ([], ["two"])


def test_a_forward_applies_only_while_nobody_bears_the_old_name(office, session):
    send(office, "ada", "old")
    assert chaise("reexpedier", "old", "mid").json["sert"] is True
    chaise("forward", "mid", "new")
    assert (unread(office, "new"), unread(office, "old")) == (["hello"], [])
    bearer = session("old").seat()
    assert (unread(office, "new"), unread(office, bearer)) == ([], ["hello"])
    assert chaise("anciens-noms").json["anciens_noms"][1]["masque_par"] == "chaise-vivante"


@pytest.mark.slow
def test_an_alias_always_applies_needs_force_over_a_name_in_use_and_can_be_ended(office, session):
    bearer = session("old").seat()
    send(office, "ada", "old")
    assert "--force" in chaise("alias", "old", "new", code=1).err
    assert chaise("alias", "old", "new", "--force").json["lettres_passees"] == 1
    assert (unread(office, "new"), unread(office, bearer)) == (["hello"], [])
    listed = run("valxos-peers").json
    assert (listed["aliases"][0]["alias_de"], listed["peers"][1]["masque_par_alias"]) == ("new", "new")
    chaise("end", "old")
    assert (unread(office, "new"), unread(office, bearer)) == ([], ["hello"])
    assert office.db.value("SELECT count(*) FROM forwards") == 1


@pytest.mark.parametrize("last", [("c", "a"), ("c", "C"), ("B", "A")])
def test_forwards_cannot_loop(office, last):
    for old, new in (("a", "b"), ("b", "c")):
        acts.forward(office, "op", old, new, always=False)
    with pytest.raises(Refusal, match="loop"):
        acts.forward(office, "op", *last, always=False)


def test_after_adopting_a_name_a_chair_keeps_what_was_written_to_it(office, session):
    api = session("api")
    before = api.seat()
    question = send(office, before, "ada")
    acts.register(office, before, "billing", Profile(), adopt=True)
    send(office, "ada", reply_to=question.id, body="answer")
    send(office, "ada", "api", "for the old name")
    assert [each["body"] for each in api.run("valxos-inbox").json["messages"]] == ["answer"]
    assert api.run("valxos-messenger", "history").json["count"] == 2
    api.kill()
    assert unread(office, session("billing").seat()) == ["answer"]


@pytest.mark.slow
def test_after_adopting_a_name_a_chair_finishes_and_recalls_what_it_was_shown(office, session):
    api = session("api")
    before = api.seat()
    done, task, answered = (send(office, "ada", "api", body) for body in ("done", "task", "answered"))
    api.run("valxos-inbox")
    ack(office, before, done)
    unseen = send(office, "ada", "api", "unseen")
    acts.register(office, before, "billing", Profile(), adopt=True)
    api.run("valxos-inbox", "--ack", task.id[:12])
    assert api.run("valxos-send", "--reply-to", answered.id, "yes").json["acknowledged"] == answered.id
    api.run("valxos-inbox", "--ack", unseen.id, code=1)
    for flags in ((), ("--peer", "ada")):
        found = api.run("valxos-messenger", "history", *flags).json["messages"]
        assert [each["body"] for each in found] == ["yes", "answered", "task", "done"]


def test_a_live_chair_is_retired_only_by_itself_or_by_force(office, session):
    api = session("api")
    chair = api.seat().chair
    assert "--force" in run("valxos-unregister", "--id", chair.short_id, code=1).err
    assert run("valxos-unregister", "--id", chair.id, "--force").json["peer"]["status"] == "offline"
    assert why(office, send(office, "ada", "api")) == "away"
    assert "> hello" in hook(office, api, "PostToolBatch")
    assert acts.unregister(office, api.seat(), chair.id).status == "offline"
    with pytest.raises(Refusal, match="nobody has the id"):
        acts.unregister(office, caller("ada"), "nobody")


@pytest.mark.slow
def test_designating_names_what_is_wrong_with_the_choice(office, twins, session):
    for each in twins:
        each.seat()
    gone = session("api")
    gone.seat()
    gone.kill()
    assert "has ended" in chaise("designate", "api", gone.session_id, code=1).err
    assert "is no chair of api" in chaise("designate", "api", "zzzz", code=1).err
    assert chaise("designate", "api", "night shift").json["session"] == twins[1].session_id
    chairs = chaise("chairs", "api").json["chaises"]
    assert sorted((each["statut"], each["designee"]) for each in chairs) == [
        ("active", False),
        ("active", True),
        ("dead", False),
    ]
