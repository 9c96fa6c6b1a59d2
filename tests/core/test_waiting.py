"""Asking and waiting: what counts as an answer, and what else ends a wait."""

import json
import signal
import subprocess

import pytest

from tests.support import acts, run, wait_until
from tests.support.acts import ack, caller, carry, post, send, unread
from valxos.office.mail import replies
from valxos.views.wire import mail


@pytest.mark.slow
def test_asking_waits_for_every_answer_and_a_time_out_exits_4(office, spawn):
    asking = spawn("valxos-send", "--to", "bo,cy", "--wait", "60", "question", who="ada")
    send(office, "di", "ada", "unrelated")
    for who in ("cy", "bo"):
        (question,) = run("valxos-inbox", "--wait", "60", who=who).json["messages"]
        threaded = {"reply_to": question["msg_id"]} if who == "bo" else {"to": "ada", "thread": question["thread_id"]}
        send(office, who, body=f"from {who}", **threaded)
    assert [each["body"] for each in json.loads(asking.stdout.read())["replies"]] == ["from bo", "from cy"]
    assert asking.wait() == 0
    assert run("valxos-send", "--to", "bo", "--wait", "0.01", "again", who="ada", code=4).json["reply"] is None
    assert run("valxos-inbox", "--wait=0", who="nobody", code=4).json["count"] == 0


def test_two_who_wait_for_each_other_both_return_with_the_others_question(spawn):
    pairs = (("ada", "bo"), ("bo", "ada"))
    waits = {who: spawn("valxos-send", "--to", to, "--wait", "600", f"from {who}", who=who) for who, to in pairs}
    for who, other in pairs:
        result = json.loads(waits[who].communicate(timeout=60)[0])
        assert (result["wait"]["reason"], result["questions"][0]["body"]) == ("question", f"from {other}")


def test_a_question_that_was_already_read_does_not_end_a_wait(office):
    send(office, "lead", "bo", wait_seconds=600)
    run("valxos-inbox", who="bo")
    assert acts.look(office, caller("bo"), [send(office, "bo", "cy", wait_seconds=600)]).reason == "timeout"


def test_a_wait_ends_when_its_recipient_dies_with_the_answers_of_the_living(office, session):
    workers = [session("one"), session("two")]
    chairs = [each.seat() for each in workers]
    asked = [each.letter for each in post(office, "lead", "one,two", wait_seconds=600).letters]
    workers[0].kill()
    assert acts.look(office, caller("lead"), asked).reason == "timeout"
    send(office, chairs[1], reply_to=asked[1].id)
    outcome = acts.look(office, caller("lead"), asked)
    assert (outcome.reason, outcome.ended, len(outcome.replies)) == ("recipient-ended", ("one",), 1)


def test_a_letter_handed_to_a_waiter_rings_nobody_and_one_whose_waiter_vanished_is_rung(office, session, spawn, clock):
    api = session("api")
    chair = api.seat()
    with acts.listener(office, chair):
        first = send(office, "ada", "api")
        assert carry(office) == {}
        api.run("valxos-inbox", "--wait", "60")
    clock.advance(5)
    assert carry(office) == {}
    ack(office, chair, first)
    waiter = spawn("valxos-inbox", "--wait", "600", env=api.shell_env())
    wait_until(lambda: office.roster().bells.is_listening("waiter", "chair-1"), "the waiter")
    waiter.kill(), waiter.wait()
    send(office, "ada", "api")
    assert carry(office) == {"rung": 1}


@pytest.mark.parametrize("asker", ["bo", "sibling"])
def test_a_wait_tells_the_chairs_of_one_lineage_apart(office, session, asker):
    one, two = session("api").seat(), session("api").seat()
    asker = session("api").seat() if asker == "sibling" else caller(asker)
    asked = [each.letter for each in post(office, asker, f"{one.id},{two.id}", wait_seconds=600).letters]
    send(office, one, asker.id, thread=asked[0].thread)
    outcome = acts.look(office, asker, asked)
    assert (outcome.reason, [item.letter.sender for item in outcome.replies]) == ("timeout", [one.id])


def test_a_name_that_is_waiting_for_mail_is_not_called_unknown(office):
    with acts.listener(office, caller("reviewer")):
        assert post(office, "ada", "reviewer", strict=True).letters[0].blocker.code == "card"


def look(office, who, *asked):
    outcome = acts.look(office, caller(who), asked)
    return outcome.reason, *([item.letter.body for item in items] for items in (outcome.replies, outcome.questions))


@pytest.mark.parametrize("already_read", [False, True])
def test_two_who_go_on_waiting_under_their_keys_do_not_deadlock(office, clock, already_read):
    def ask(who, to):
        return send(office, who, to, f"from {who}", key=who, wait_seconds=60)

    ask("ada", "bo"), ask("bo", "ada")
    for who in ("ada", "bo") if already_read else ():
        run("valxos-inbox", who=who)
    clock.advance(minutes=5)
    adas, bos = ask("ada", "bo"), ask("bo", "ada")
    with acts.listener(office, caller("ada"), [adas]), acts.listener(office, caller("bo"), [bos]):
        assert look(office, "ada", adas) == ("question", [], ["from bo"])
        assert look(office, "bo", bos) == ("question", [], ["from ada"])


@pytest.mark.parametrize("replying_to", ["the task", "the clarification"])
def test_a_question_in_return_is_not_the_answer_that_a_lead_waits_for(office, clock, replying_to):
    asked = [each.letter for each in post(office, "lead", "one,two", "task", wait_seconds=600).letters]
    run("valxos-inbox", who="one")
    back = send(office, "one", body="which branch?", reply_to=asked[0].id, keep_open=True, wait_seconds=1)
    clock.advance(2)
    reason, _, questions = look(office, "lead", *asked)
    assert (reason, questions) == ("question", ["which branch?"])
    run("valxos-inbox", who="lead")
    clock.advance(30)
    with acts.listener(office, caller("one"), [back]):
        assert look(office, "one", back)[0] == "timeout"
    clarification = send(office, "lead", reply_to=back.id, body="main")
    send(office, "two", reply_to=asked[1].id, body="two is done")
    assert look(office, "lead", *asked) == ("timeout", ["two is done"], [])
    send(office, "one", reply_to=(asked[0] if replying_to == "the task" else clarification).id, body="one is done")
    assert look(office, "lead", *asked) == ("answered", ["one is done", "two is done"], [])


def test_waiting_again_after_a_progress_note_brings_the_next_answer(office):
    asked = send(office, "lead", "bo", wait_seconds=600)
    note = send(office, "bo", reply_to=asked.id, keep_open=True, body="halfway")
    assert look(office, "lead", asked) == ("answered", ["halfway"], [])
    ack(office, "lead", note), ack(office, "bo", asked)
    assert look(office, "lead", asked) == ("timeout", [], [])
    ack(office, "lead", send(office, "bo", reply_to=asked.id, body="done"))
    assert look(office, "lead", asked) == ("answered", ["done"], [])


@pytest.mark.parametrize("to", ["bo", "bo,di"])
def test_a_question_ends_a_wait_only_while_its_sender_waits(office, clock, spawn, to):
    asker = spawn("valxos-send", "--to", to, "--wait", "600", "urgent", who="ada", stderr=subprocess.PIPE)
    wait_until(lambda: office.roster().bells.is_listening("waiter", "name-ada"), "the waiter")
    clock.advance(minutes=2)
    own = send(office, "bo", "cy", wait_seconds=600)
    assert look(office, "bo", own) == ("question", [], ["urgent"])
    asker.send_signal(signal.SIGINT)
    assert f"stored ({'batch' if ',' in to else 'msg'}-" in asker.communicate(timeout=60)[1]
    assert look(office, "bo", own) == ("timeout", [], [])


def test_a_time_out_says_when_the_letter_was_acknowledged_with_no_answer(office):
    asked = send(office, "ada", "bo", wait_seconds=600)
    ack(office, "bo", asked)
    wait = mail.outcome(acts.look(office, caller("ada"), [asked]), office.now(), several=False)["wait"]
    assert (wait["reason"], wait["acknowledged"]) == ("timeout", ["bo"])
    assert "acknowledged without one" in wait["message"]


def test_a_card_of_the_same_name_does_not_hide_a_recipients_death(office, session, clock):
    send(office, "bo", "ada")
    worker = session("bo")
    worker.seat(office)
    asked = send(office, "ada", "bo", wait_seconds=600)
    worker.kill()
    clock.advance(1)
    assert [look(office, "ada", asked)[0] for _ in range(2)] == ["recipient-ended"] * 2
    clock.advance(1)
    assert look(office, "ada", send(office, "ada", "bo", wait_seconds=600))[0] == "timeout"


def test_a_wait_follows_its_letter_when_that_is_resent(office):
    asked = send(office, "ada", "scoot", wait_seconds=600)
    assert "nobody has the name scoot" in mail.wait_ending(
        replies.explained(office.roster(), acts.look(office, caller("ada"), [asked]))
    )
    second = acts.resend(office, caller("ada"), asked.id, "scuot").letters[0].letter
    third = acts.resend(office, caller("ada"), second.id, "scout").letters[0].letter
    assert look(office, "ada", asked) == ("timeout", [], [])
    send(office, "scout", reply_to=third.id, body="here")
    assert look(office, "ada", asked) == ("answered", ["here"], [])


def test_an_answer_that_was_dealt_with_still_counts_when_a_wait_goes_on(office):
    one, two, three = asked = [each.letter for each in post(office, "lead", "one,two,three").letters]
    ack(office, "lead", send(office, "one", "lead", "in the thread", thread=one.thread))
    send(office, "lead", reply_to=send(office, "two", reply_to=two.id, body="done; next?", wait_seconds=1).id)
    send(office, "three", reply_to=three.id, body="done")
    assert look(office, "lead", *asked) == ("answered", ["in the thread", "done; next?", "done"], [])


def test_a_reply_to_another_question_of_the_thread_is_no_answer(office):
    first, second = (send(office, "lead", "bo", thread="t") for _ in range(2))
    send(office, "bo", reply_to=second.id)
    assert look(office, "lead", first) == ("timeout", [], [])


def test_a_session_that_came_and_went_does_not_end_a_wait_for_a_card(office, session, clock):
    send(office, "bot", "ada")
    asked = send(office, "ada", "bot", wait_seconds=600)
    clock.advance(1)
    (passing := session("bot")).seat(office)
    passing.kill()
    assert [look(office, "ada", asked)[0] for _ in range(2)] == ["timeout"] * 2


@pytest.mark.parametrize("to", ["bo", "bo,cy"])
def test_a_wait_with_no_key_goes_on_under_the_id_that_it_was_given(office, to):
    first = send(office, "ada", to, wait_seconds=1)
    assert post(office, "ada", to, key=first.batch or first.id, wait_seconds=1).replayed
    assert unread(office, "bo") == ["hello"]
