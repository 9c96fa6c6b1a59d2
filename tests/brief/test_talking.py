"""No turn is spent on bookkeeping, and two agents do not talk past each other."""

import pytest

import valxos
from tests.support import acts, run, wait_until
from tests.support.acts import hook, post, send, status, unread
from valxos.model.errors import Refusal


@pytest.fixture
def ask(office, call):
    def ask(who, answer="ANSWER", **options):
        def reply():
            send(office, "bo", reply_to="q", body=answer, key="a", **options)

        return call(who, "send", to="bo", body="Well?", msg_id="q", wait_seconds=30, meanwhile=reply)

    return ask


def test_an_answer_to_ones_own_wait_is_acknowledged_by_the_turns_clean_end_with_no_reminder(
    office, clock, at_work, call, ask
):
    api = at_work("api")
    assert ask(api).endswith("> ANSWER\n--- end of letter\nNo ack is needed.")
    assert hook(office, api, "PostToolBatch") == ""
    clock.advance(hours=3)
    assert (hook(office, api, "PostToolBatch"), call(api, "inbox")) == ("", "No mail.")
    assert unread(office, api.caller) == ["ANSWER"]
    assert (hook(office, api, "Stop"), unread(office, api.caller)) == ("", [])


@pytest.mark.parametrize("mishap", ["esc", "error", "compaction", "crash", "crash and resume"])
def test_after_any_other_end_of_the_turn_the_answer_returns_in_full_and_stays_open(
    office, at_work, session, ask, mishap
):
    api = at_work("api")
    ask(api)
    if mishap == "error":
        hook(office, api, "StopFailure")
    elif mishap == "compaction":
        hook(office, api, "SessionStart", source="compact")
    elif mishap != "esc":
        api.kill()
        api = session("api", session_id=api.session_id if "resume" in mishap else None)
    text = acts.turn(office, api)
    assert "> ANSWER" in text and "Before you stop" in text
    assert unread(office, api.seat(office)) == ["ANSWER"]


@pytest.mark.parametrize(
    "answer",
    [{"wait_seconds": 5}, {"wait_seconds": 5, "keep_open": True}, {"answer": "No. And you? "}, {"type": "task"}],
)
def test_an_answer_that_asks_something_back_stays_open(office, at_work, ask, answer):
    api = at_work("api")
    assert ask(api, **answer).endswith("Answer it with send(reply_to), or ack once dealt with.")
    assert "still unacknowledged" in hook(office, api, "Stop")


def test_a_reader_with_no_hooks_is_told_to_acknowledge(office, ask):
    assert ask("ada").endswith("or ack once dealt with.")
    assert unread(office, "ada") == ["ANSWER"]


def test_an_answer_that_comes_in_a_later_wait_needs_no_acknowledgement_but_other_mail_does(office, at_work, call):
    api = at_work("api")
    assert "Do not send it again" in call(api, "send", to="bo", body="Well?", msg_id="q", wait_seconds=0)

    def write():
        send(office, "bo", reply_to="q", body="LATE")
        send(office, "cy", "api", "OTHER", key="other")

    assert "Answer other with" in call(api, "inbox", wait_seconds=30, meanwhile=write)
    hook(office, api, "Stop")
    assert unread(office, api.caller) == ["OTHER"]


def test_both_sides_are_told_of_crossed_letters_and_a_model_gets_the_unseen_one_once(office, at_work, call):
    api, web = at_work("api"), at_work("web")
    first = send(office, web.caller, "api", "CALL IT user_id")
    send(office, "cy", "api", "UNRELATED", priority="low")
    text = call(api, "send", to="web", body="CALL IT uid")
    assert "It crossed" in text and "> CALL IT user_id" in text and "UNRELATED" not in text
    assert f"CROSSED: it was written before its sender had seen {first.id[:12]}." in hook(office, web, "PostToolBatch")
    assert "> CALL IT user_id" not in hook(office, api, "PostToolBatch")
    assert "crossed" not in call(api, "send", to="web", body="Yours, then") + call(api, "inbox").lower()


def test_scripts_get_the_ids_of_crossed_letters_and_nothing_is_marked_shown(office):
    send(office, "bo", "ada", "Gone", key="gone")
    acts.withdraw(office, "bo", "gone")
    unseen = send(office, "bo", "ada", "Mine", key="two words")
    done = run("valxos-send", "--to", "bo", "--wait", "0", "Yours", who="ada", code=4).json
    assert done["crossed"] == done["wait"]["unseen"] == ["two words"]
    assert run("valxos-inbox", who="bo").json["messages"][0]["crossed"] == ["two words"]
    assert status(office, unseen).letter.stage == "waiting"
    with valxos.Client("ada") as ada, valxos.Client("bo") as bo:
        assert ada.send("bo", "Again").crossed == bo.inbox()[-1].crossed == ("two words",)
        assert ada.reply(unseen.id, "A reply does not cross its own question").crossed == ()


def test_a_wait_hands_over_all_unseen_mail_from_that_correspondent(office, at_work, call):
    api = at_work("api")

    send(office, "bo", "api", "EARLIER", key="early")

    def write():
        send(office, "cy", "api", "UNRELATED")
        send(office, "bo", "api", "FIRST READ THIS")
        send(office, "bo", reply_to="q", body="ANSWER")

    text = call(api, "send", to="bo", body="Well?", msg_id="q", wait_seconds=30, meanwhile=write)
    assert "> ANSWER" in text and "> FIRST READ THIS" in text and "UNRELATED" not in text
    assert "It crossed early," in text and "> EARLIER" in text
    hook(office, api, "Stop")
    assert unread(office, api.caller) == ["EARLIER", "UNRELATED", "FIRST READ THIS"]


@pytest.mark.parametrize("priority", ["high", "critical"])
def test_an_urgent_letter_ends_a_sessions_wait_once_and_only_under_brief(office, at_work, call, priority):
    api = at_work("api")
    asked = send(office, api.caller, "bo", "Released")

    def write():
        send(office, "cy", "api", "STOP", priority=priority)
        assert acts.look(office, api.caller, [asked]).reason == "timeout"

    text = call(api, "send", to="bo", body="Well?", wait_seconds=600, meanwhile=write)
    assert "An urgent letter came" in text and "> STOP" in text
    assert "Do not send it again" in call(api, "send", to="bo", body="And?", wait_seconds=0.05)


def test_replacing_withdraws_and_sends_in_one_step_or_does_neither(office, call):
    old = post(office, "ada", "bo,cy", "WRONG", subject="Port")
    acts.ack(office, "cy", old.letters[1].letter)
    with pytest.raises(Refusal, match="only its sender"):
        post(office, "bo", "cy", replaces=old.id)
    with pytest.raises(Refusal, match="nobody is in service"):
        post(office, "ada", "nobody", replaces=old.id, strict=True)
    assert status(office, old.letters[0].letter).letter.withdrawn_at is None

    text = call("ada", "send", replaces=old.id[:14], body="RIGHT", msg_id="fix")
    assert "to bo, cy." in text and "Withdrew" in text and "had been acked already" in text
    for posted in old.letters:
        new = acts.collect(office, posted.letter.recipient).letters[-1].letter
        assert (new.body, new.resent_from, new.thread, new.subject) == ("RIGHT", posted.letter.id, old.id, "Port")
    assert call("ada", "send", replaces=old.id, body="RIGHT", msg_id="fix").startswith("Already sent")
    with pytest.raises(Refusal, match="replace that one"):
        post(office, "ada", body="TWICE", replaces=old.id)
    assert unread(office, "cy") == ["RIGHT"]


def test_a_replaced_answer_still_answers_its_question(office):
    asked = send(office, "ada", "bo", "Port?")
    with valxos.Client("bo") as bo:
        wrong = bo.reply(asked.id, "80")
        assert bo.send("ada", "Aside", replaces=bo.send("ada", "Asid")).letters[0].body == "Aside"
    assert run("valxos-send", "--replaces", wrong.id, "8080", who="bo").json["withdrawn"] == [wrong.id]
    assert [item.letter.body for item in acts.look(office, "ada", [asked]).replies] == ["8080"]


def test_a_script_gets_just_the_answer_and_acknowledges_it(office, spawn):
    asking = spawn(
        "valxos-send", "--to", "bo", "--msg-id", "q", "--wait", "60", "--ack", "--print-body", "?", who="ada"
    )
    wait_until(lambda: unread(office, "bo"), "the question")
    send(office, "bo", reply_to="q", body='"quoted" \x1b[0m é\n\nlast')
    assert asking.communicate(timeout=60) == ('"quoted" \x1b[0m é\n\nlast\n', "")
    assert (asking.returncode, unread(office, "ada")) == (0, [])

    late = run("valxos-send", "--to", "bo", "--wait", "0", "--print-body", "?", who="ada", code=4)
    assert late.out == "" and "No answer came in time" in late.err
    assert "add --wait" in run("valxos-send", "--to", "bo", "--ack", "?", who="ada", code=2).err


def test_a_script_that_asked_several_is_told_whose_answer_is_missing(office):
    send(office, "bo", reply_to=post(office, "ada", "bo,cy", "?", key="q").letters[0].letter.id, body="ONE")
    done = run("valxos-send", "--to", "bo,cy", "--msg-id", "q", "--wait", "0", "--print-body", "?", who="ada", code=4)
    assert done.out == "ONE\n" and "No answer came in time from cy." in done.err


@pytest.mark.parametrize("body", ["WORK", "WORK\n" * 200_000], ids=["short", "long"])
@pytest.mark.parametrize("reader", ["session", "card"])
def test_a_letter_that_is_kept_open_does_not_end_a_wait_for_news(office, at_work, call, reader, body):
    api = at_work("api") if reader == "session" else "api"
    send(office, "bo", "api", body, key="job")
    assert "> WORK" in call(api, "inbox", wait_seconds=30)
    assert call(api, "inbox", wait_seconds=0.01).startswith("No new mail.\nShown before, and still open: job.")

    text = call(api, "inbox", wait_seconds=30, limit=1, meanwhile=lambda: send(office, "cy", "api", "NEWS"))
    assert "> NEWS" in text and "still open: job." in text and "WORK" not in text
    assert "> WORK" in call(api, "inbox")


def test_a_senders_follow_up_is_no_answer_and_stays_open(office, at_work, call):
    api = at_work("api")
    acts.ack(office, api.caller, send(office, "bo", "api", "Fix the login.", key="job"))
    send(office, "bo", reply_to="job", body="And the logout.")
    assert call(api, "inbox", wait_seconds=30).endswith("or ack once dealt with.")
    hook(office, api, "Stop")
    assert unread(office, api.caller) == ["And the logout."]


def test_a_correction_keeps_the_priority_type_and_lifetime_unless_it_has_its_own(office, clock):
    old = send(office, "ada", "bo", priority="critical", type="task", expires_seconds=60)
    clock.advance(hours=1)
    new = send(office, "ada", replaces=old.id)
    assert (new.priority, new.type, new.expires_at) == ("critical", "task", office.now() + 60_000)
    own = send(office, "ada", replaces=new.id, priority="low", type="message", expires_seconds=5)
    assert (own.priority, own.type, own.expires_at) == ("low", "message", office.now() + 5_000)


def test_an_answer_that_is_withdrawn_during_the_turn_is_not_acknowledged_in_silence(office, clock, at_work, call, ask):
    api = at_work("api")
    ask(api)
    clock.advance(hours=0.01)
    call("bo", "letter", action="withdraw", msg_id="a")
    hook(office, api, "Stop")
    assert "withdrawn" in hook(office, api, "UserPromptSubmit", prompt="typed").lower()
