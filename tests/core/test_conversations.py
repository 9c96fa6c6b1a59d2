"""Replies, a letter's fate, notices, and sends to several."""

import pytest

from tests.support import acts, run
from tests.support.acts import ack, caller, carry, hook, post, send, status, timeline, unread, why
from valxos.model.errors import Refusal


def test_a_reply_finds_its_recipient_and_thread_and_acknowledges_unless_kept_open(office):
    question = send(office, "ada", "bo", "question", subject="Schema")
    run("valxos-send", "--reply-to", question.id[:12], "--keep-open", "soon", who="bo")
    assert unread(office, "bo") == ["question"]
    assert run("valxos-send", "--reply-to", question.id, "done", who="bo").json["acknowledged"] == question.id
    answers = run("valxos-inbox", who="ada").json["messages"]
    assert {(each["thread_id"], each["subject"], each["msg_type"]) for each in answers} == {
        (question.id, "Schema", "response")
    }
    assert unread(office, "bo") == []
    assert timeline(office, question) == ["posted", "answered", "answered", "acknowledged"]


def test_a_reply_that_is_refused_acknowledges_nothing(office):
    question = send(office, "ada", "bo")
    with pytest.raises(Refusal, match="not from or to cy"):
        send(office, "cy", reply_to=question.id)
    with pytest.raises(Refusal, match="no table"):
        send(office, "bo", "table:none", reply_to=question.id)
    assert unread(office, "bo") == ["hello"]


def test_a_reply_to_ones_own_letter_follows_it_up(office):
    send(office, "ada", reply_to=send(office, "ada", "bo").id, body="and also")
    assert (unread(office, "bo"), unread(office, "ada")) == (["hello", "and also"], [])


@pytest.mark.slow
def test_status_gives_a_timeline_per_recipient_to_those_whom_it_concerns(office, session):
    api = session("api")
    api.seat()
    letter, other = (each.letter for each in post(office, "ada", "api,nobody").letters)
    carry(office)
    hook(office, api, "PostToolBatch")
    assert why(office, letter) == "unacknowledged"
    send(office, api.seat(), reply_to=letter.id)
    assert run("valxos-messenger", "status", letter.batch[:14], who="ada").json["etat"] == "en attente"
    seen = run("valxos-messenger", "status", letter.id, who="ada").json
    assert [each["event"] for each in seen["timeline"]] == ["posted", "rung", "shown", "answered", "acknowledged"]
    assert [each["etat"] for each in seen["recipients"]] == ["accusée", "en attente"]
    assert "Now: nobody has the name" in run("valxos-messenger", "status", other.id, "--text", who="ada").out
    assert "recipients" not in api.run("valxos-messenger", "status", letter.id).json
    run("valxos-messenger", "status", letter.id, who="pat", code=1)
    run("valxos-messenger", "status", letter.id, who="pat", env={"VALXOS_WEB_OPERATEUR": "pat"})


def test_only_its_sender_takes_a_letter_back_and_it_is_still_listed(office):
    letter = send(office, "ada", "bo")
    assert run("valxos-messenger", "withdraw", letter.id, who="bo", code=1).json["refus"] == "not-its-sender"
    run("valxos-messenger", "withdraw", letter.id, who="ada")
    assert "withdrawn" in run("valxos-inbox", "--text", who="bo").out
    assert acts.look(office, caller("ada"), [letter]).reason == "lapsed"
    with pytest.raises(Refusal, match="already acknowledged"):
        acts.withdraw(office, caller("ada"), ack(office, "bo", send(office, "ada", "bo"))[0].id)


def test_a_resent_letter_is_linked_to_the_first_which_is_withdrawn(office):
    first = send(office, "ada", "reveiwer", priority="high")
    run("valxos-messenger", "resend", first.id, "--to", "reviewer", who="ada")
    (second,) = (item.letter for item in acts.collect(office, caller("reviewer")).letters)
    assert (second.resent_from, second.thread, second.priority, second.body) == (
        first.id,
        first.thread,
        "high",
        "hello",
    )
    assert why(office, first) == "withdrawn"


def test_a_sender_gets_one_quiet_notice_for_each_cause_and_a_notice_causes_none(office, session, clock):
    ada, away = session("ada"), session("reviewer")
    sender = ada.seat(office)
    away.seat(office)
    for to in ("reveiwer", "reviewer"):
        send(office, sender, to, "SECRET")
    acts.withdraw(office, sender, send(office, sender, "nobody").id)
    counts = []
    for minute in range(5, 600, 5):
        clock.advance(minutes=5)
        if minute == 5:
            away.kill()
        carry(office)
        counts += [minute] * (len(unread(office, sender)) - len(counts))
    told = [item.letter for item in acts.collect(office, sender).letters]
    assert counts == [15, 20, 240, 240] and [each.id for each in told[2:]] == ["notice-overdue-1", "notice-overdue-2"]
    assert "Did you mean reviewer?" in told[0].body and "away for 15 min" in told[1].body
    assert {(each.sender, each.type, each.priority, "SECRET" in each.body) for each in told} == {
        ("facteur", "status", "low", False)
    }
    assert (ada.rings(), unread(office, "facteur"), acts.review(office)) == ([], [], 0)


def test_with_no_courier_a_senders_own_inbox_brings_its_notice(office, clock):
    clock.advance(minutes=-16)
    send(office, "ada", "nobody")
    assert run("valxos-inbox", who="ada").json["messages"][0]["sender"] == "facteur"


def test_a_send_to_a_table_is_one_letter_each_idempotent_and_can_be_answered_to_all(office):
    run("valxos-messenger", "table", "create", "Team", "ada,bo", "cy", "di")
    assert run("valxos-messenger", "table", "remove", "team", "di").json["members"] == ["ada", "bo", "cy"]
    first = post(office, "ada", "table:team,bo", "task", key="k")
    acts.change_table(office, caller("ada"), "add", "team", ["late"])
    assert [each.letter.id for each in post(office, "ada", "table:team", "task", key="k").letters] == ["k#bo", "k#cy"]
    send(office, "bo", reply_to=first.letters[0].letter.id, reply_all=True, body="mine")
    assert [unread(office, who) for who in ("ada", "bo", "cy", "late")] == [["mine"], [], ["task", "mine"], []]
    assert status(office, first.letters[1].letter).letter.thread == first.letters[0].letter.batch


@pytest.mark.slow
def test_a_broadcast_reaches_each_name_once_or_only_the_senders_repository(office, session, home):
    (home / "shop/.git/worktrees/fix").mkdir(parents=True)
    (home / "shop/.git/worktrees/fix/commondir").write_text("../..\n")
    (home / "fix").mkdir()
    (home / "fix/.git").write_text(f"gitdir: {home}/shop/.git/worktrees/fix\n")
    shop = session(cwd=home / "shop")
    for each in (shop, session(cwd=home / "shop"), session(cwd=home / "fix"), session("api"), session("api")):
        each.seat()
    everyone = shop.run("valxos-send", "--broadcast", "all").json
    assert ([each["to"] for each in everyone["results"]], everyone["broadcast"]) == (["api", "fix"], True)
    assert [each["to"] for each in shop.run("valxos-send", "--broadcast", "--same-repo", "us").json["results"]] == [
        "fix"
    ]
    assert "no git repository" in run("valxos-send", "--broadcast", "--same-repo", "us", code=1).err


def test_a_reply_that_goes_to_somebody_else_leaves_the_letter_open(office):
    question = send(office, "ada", "bo")
    send(office, "bo", "cy", reply_to=question.id)
    assert (timeline(office, question), unread(office, "bo")) == (["posted"], ["hello"])


def test_a_letter_is_resent_only_once_and_keeps_its_time_to_live(office, clock):
    first = send(office, "ada", "bo", expires_seconds=60)
    clock.advance(hours=1)
    second = acts.resend(office, caller("ada"), first.id).letters[0].letter
    assert second.expires_at == clock() + 60_000
    for again in (acts.resend, acts.withdraw):
        with pytest.raises(Refusal, match=f"already sent again as {second.id}"):
            again(office, caller("ada"), first.id)


def test_a_retry_names_each_recipient_that_it_drops(office):
    acts.change_table(office, caller("ada"), "create", "team", ["bo", "cy"])
    for first, again, dropped in (("bo,cy", "cy,dee,BO", "dee"), ("table:team", "bo,ed", "ed"), ("bo", "cy", "cy")):
        post(office, "ada", first, key=first)
        assert post(office, "ada", first, key=first).dropped == {}
        assert post(office, "ada", again, key=first).dropped == {"recipient": dropped}


def test_a_thread_is_found_by_any_id_that_a_terminal_shows(office):
    first = send(office, "ada", "bo", "1")
    reply = send(office, "bo", reply_to=first.id, body="2")
    batch = send(office, "ada", "bo,cy").batch
    for typed, thread in ((first.id[:12], first.id), (reply.id[:12], first.id), (batch[:14], batch)):
        assert send(office, "ada", "bo", thread=typed).thread == thread
        found = run("valxos-messenger", "history", "--thread", typed, who="ada").json["messages"]
        assert {each["thread_id"] for each in found} == {thread}
    assert [send(office, "ada", "bo", thread=own).thread for own in ("release-10", "release-1")][1] == "release-1"


def test_the_key_of_a_send_to_several_names_each_readers_own_letter(office):
    post(office, "ada", "bo,cy", key="k1"), post(office, "ada", "bo,cy", key="k12")
    assert [each.id for each in ack(office, "bo", "k1")] == ["k1#bo"]


def test_a_forgotten_comma_or_table_is_suggested(office):
    acts.change_table(office, caller("ada"), "create", "backend", ["Bo"])
    for typed, meant in (("bo cy", "bo,cy"), ("bo;cy", "bo,cy"), ("Backend", "table:backend")):
        assert meant in post(office, "ada", typed).letters[0].blocker.suggestions
    assert acts.change_table(office, caller("ada"), "remove", "backend", ["bo"]).members == ()


def test_nobody_writes_as_the_office_or_answers_its_notices(office, clock):
    assert "office's own name" in run("valxos-send", "--to", "bo", "hi", who="Facteur", code=2).err
    send(office, "ada", "nobody")
    clock.advance(minutes=16)
    acts.review(office)
    with pytest.raises(Refusal, match="acknowledge it"):
        send(office, "ada", reply_to="notice-unknown-1")


def test_a_timeline_names_other_letters_by_their_short_ids(office):
    question, stray = send(office, "ada", "bo"), send(office, "ada", "nobody")
    answer = send(office, "bo", reply_to=question.id)
    again = run("valxos-messenger", "resend", stray.id, "--to", "bo", who="ada").json["msg_id"]
    for letter, other in ((question, answer.id), (stray, again)):
        assert f" {other[:12]}\n" in run("valxos-messenger", "status", letter.id, "--text", who="ada").out
