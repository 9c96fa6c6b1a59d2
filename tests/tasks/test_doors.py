"""Tasks over MCP, from Python, and as a person is told of them."""

import json

import pytest

import valxos
from tests.support import acts, run
from tests.support.guichet import data_of
from tests.support.tasks import add, end, take
from valxos.office.operator import needs


@pytest.mark.slow
def test_a_lead_adds_several_tasks_and_gets_all_results_from_one_wait(office, guichet):
    lead, bot = guichet(who="lead"), guichet(who="bot")
    orders = [{"body": "one"}, {"body": "two", "priority": "High"}, {"body": "sum", "after": [1, "2"]}]
    added = lead.call("task", action="add", to="any:crew", tasks=orders)["tasks"]
    assert [each["state"] for each in added] == ["open", "open", "waiting"]
    ids = [each["task_id"] for each in added]
    waiting = lead.begin("task", action="wait", ids=ids, wait_seconds=60)
    for body in ("two", "one", "sum"):
        taken = take(office, "bot")
        assert taken.body == body
        bot.call("send", reply_to=taken.task.id, outcome="done", body=body * (40_000 if body == "sum" else 1))
    found = data_of(waiting.result(60))
    one, two, long = (each["result"] for each in found["tasks"])
    assert (found["reason"], one["body"], two["body"], long["body_chars"]) == ("done", "one", "two", 120_000)
    assert [item.letter.id for item in acts.collect(office, "lead").letters] == [long["msg_id"]]  # it was cut
    assert lead.call("task", action="show", ids=ids[2:])["after"][0]["result"]["body"] == "one"
    for bad, cause in [
        ({"tasks": ["text"]}, "object with a body"),
        ({"tasks": [{"body": "x"}]}, "somebody to do it"),
        ({"to": "bo", "tasks": [{"body": "x", "after": [1]}]}, "cannot come after"),
        ({"to": "bo", "tasks": [{"body": 3}]}, "body must be"),
        ({"to": "bo", "tasks": [{"body": "x", "deps": []}]}, "takes no 'deps'"),
        ({"action": "cancel", "ids": ids}, "one id"),
        ({"action": "wait", "to": "bo"}, "does not go with"),
    ]:
        assert cause in json.dumps(lead.refusal("task", **bad))
    assert len(lead.call("task")["tasks"]) == 3


@pytest.mark.slow
def test_brief_results_are_short_text_with_each_result_in_a_fence(office, guichet):
    lead = guichet(command=("valxos-messenger", "mcp", "--brief"), who="lead")

    def said(tool, **arguments):
        return lead.raw(tool, **arguments).content[0].text

    added = said("task", to="any:crew", tasks=[{"body": "work"}] * 100).splitlines()
    ids = [line.partition(":")[0] for line in added]
    assert added[0] == f"{ids[0]}: open, for any:crew; nobody is there to take it" and len(ids) == 100
    take(office, "lead")
    assert "Sent" in said("send", reply_to=ids[0], outcome="failed", body="no disk\nat all")
    assert said("task", ids=ids[:2], any=True).startswith(
        f"{ids[0]}: failed, by lead\n> no disk\n> at all\n{ids[1]}: open"
    )
    assert said("task", action="retry", ids=ids[:1]).startswith(f"{ids[0]}: open")
    assert said("task", action="cancel", ids=ids[:1]).startswith(f"{ids[0]}: cancelled")


@pytest.mark.slow
def test_no_inbox_tells_a_holder_to_acknowledge_its_task(office, guichet):
    acts.announce(office, "bo")
    task, holder = add(office, to="bo"), guichet(who="bo", brief=True)
    assert "ack" not in holder.text("inbox")
    assert f"task done {task}.1" in run("valxos-inbox", "--text", who="bo").out
    letter = acts.send(office, "lead", "bo")
    advice = holder.text("inbox").splitlines()[-1]
    assert letter.id[:12] in advice and "ack" in advice and task not in advice


def test_python_has_the_same_verbs():
    with valxos.Client("lead") as lead, valxos.Client("bot") as bot:
        first = lead.add_task("any:crew", "build", msg_id="build")
        second = lead.add_task("any:crew", "ship", after=[first], delay="1h")
        assert (second.state, second.reason, second.after) == ("waiting", "not-yet", (first.id,))
        taken = bot.take_task("crew", lease="5m")
        bot.reply(taken, "Started.")
        assert lead.wait_tasks([first], wait=0)[0].state == "taken" and bot.take_task("crew") is None
        bot.reply(taken, "built", outcome="done")
        done, _ = lead.wait_tasks([first, second], any=True)
        assert (done.result.body, done.notes[0].body, done.attempts[0].ending) == ("built", "Started.", "done")
        assert [lead.cancel_task(second).state, lead.retry_task(second.id).state] == ["cancelled", "waiting"]
        assert [each.body for each in bot.list_tasks(mine=True)] == [lead.show_task("build").body] == ["build"]
        with pytest.raises(valxos.Error, match="must be a str"):
            lead.wait_tasks([None])


@pytest.mark.slow
def test_what_no_round_can_mend_is_told_to_a_person(office):
    served, _ = add(office), add(office)
    take(office, "bot")
    assert needs.needs(office.roster()) == []
    unserved, dependent = add(office, to="any:typo"), add(office, after=(served,))
    end(office, "bot", served, "failed")
    acts.announce(office, "lead")
    told = {need.what.split()[0]: need.remedy for need in needs.needs(office.roster())}
    assert told.keys() == {unserved, dependent} and "nobody is there" in told[unserved]
    report = run("valxos-doctor", "--text", code=None).out
    assert unserved in report and dependent in report
