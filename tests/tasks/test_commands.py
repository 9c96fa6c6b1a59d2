"""Tasks as a script uses them."""

import json

import pytest

from tests.support import acts, run, wait_until
from tests.support.cost import steps
from tests.support.tasks import add, cancel, end, retry, show, stands, take
from valxos.client import tasks
from valxos.model.errors import BadInput, Refusal
from valxos.model.letter import BODY_BYTES
from valxos.model.task import Order


def task(*words, who="lead", **options):
    return run("valxos-messenger", "task", *words, who=who, **options)


@pytest.mark.slow
def test_a_script_takes_a_task_and_its_asker_gets_the_result(office, spawn):
    taker = spawn("valxos-messenger", "task", "take", "Crew", "--wait", "60", who="bot")
    wait_until(lambda: office.roster().bells.is_listening("waiter", "name-any:crew"), "the taker")
    asker = spawn("valxos-messenger", "task", "add", "--to", "any:crew", "--wait", "60", "`$(x)` é", who="lead")
    taken = json.loads(taker.communicate(timeout=60)[0])["task"]
    assert (taken["body"], taken["state"], taken["owner"]) == ("`$(x)` é", "taken", "bot")
    run("valxos-send", "--reply-to", taken["task_id"], "On it", who="bot")
    run("valxos-send", "--reply-to", taken["task_id"], "--outcome", "done", "--body-file", "-", who="bot", stdin="42")
    ended = json.loads(asker.communicate(timeout=60)[0])
    assert (asker.returncode, ended["state"], ended["result"]["body"]) == (0, "done", "42")
    assert [note["body"] for note in ended["notes"]] == acts.unread(office, "lead") == ["On it"]
    assert task("take", "crew", code=4).json == {"task": None}


@pytest.mark.slow
def test_each_action_gives_its_exit_code_and_plain_text(office):
    first, second = add(office, subject="\x1b[31mred"), add(office)
    take(office, "bot")
    assert task("wait", first, "--wait", "0", code=4).json["reason"] == "timeout"
    assert task("fail", first, "no", "disk", who="bot").json["outcome"] == "failed"
    assert "no disk" in task("wait", first, second, "--any", "--text", code=1).out
    assert "ended already" in task("cancel", first, code=1).err
    assert "kept as a note" in task("done", first, "after all", who="bot", code=1).err
    assert task("retry", first[:11]).json["state"] == "open"
    listed = task("list", "--text").out + task("show", first, "--text").out
    assert "\x1b" not in listed and second in listed and "Note from bot" in listed


@pytest.mark.parametrize(
    "order",
    [
        {"to": ""},
        {"to": "a,b"},
        {"to": "table:t"},
        {"to": "any:"},
        {"to": "session:abc"},
        {"body": " "},
        {"priority": "soon"},
        {"after": ("task-0000",)},
        {"after": ("a",) * 101},
        {"body": "x" * (BODY_BYTES + 1)},
    ],
    ids=lambda order: str(order)[:30],
)
def test_one_bad_task_is_refused_with_all_that_came_with_it(office, order):
    lead = acts.clerk(office, "lead")
    with pytest.raises(Refusal):
        tasks.add(lead, [Order(to="bo", body="fine"), Order(**{"to": "bo", "body": "x", **order})])
    assert tasks.listing(lead) == []


def test_limits_and_misplaced_outcomes_are_refused(office, monkeypatch):
    letter = acts.send(office, "lead", "bot", type="task")
    with pytest.raises(Refusal, match="is no task"):
        end(office, "bot", letter.id)
    with pytest.raises(BadInput, match="unknown outcome"):
        end(office, "bot", letter.id, "finished")
    monkeypatch.setattr("valxos.office.tasks.asking.MOST_UNFINISHED", 2)
    first, _ = add(office, key="k"), add(office)
    with pytest.raises(Refusal, match="unfinished tasks"):
        add(office)
    assert add(office, key="k") == first
    with pytest.raises(Refusal, match="no holder yet"):
        end(office, "bot", first)
    take(office, "bot"), end(office, "bot", first, None, "a note", key="used")
    with pytest.raises(Refusal, match="another letter"):
        end(office, "bot", first, key="used")


def test_a_note_renews_a_lease_and_a_late_outcome_is_kept_as_a_note(office, clock):
    wanted = add(office)
    first = take(office, "bot", lease=60)
    clock.advance(seconds=50)
    acts.send(office, "bot", body="still here", reply_to=wanted)
    clock.advance(seconds=50)
    assert take(office, "other") is None
    clock.advance(seconds=11)
    assert [note.body for note in take(office, "bot").notes] == ["still here"]
    with pytest.raises(Refusal, match="lease ran out"):
        end(office, "bot", first.handout, body="late")  # two scripts can share a name, but not a handout
    assert end(office, "bot", wanted).id == end(office, "bot", wanted).id
    assert [note.body for note in show(office, wanted).notes] == ["still here", "late"]


def test_a_task_follows_its_prerequisites_through_failure_and_retry(office):
    acts.announce(office, "bo")
    first = add(office, key="first")
    second = add(office, to="bo", after=("first",))
    third = add(office, "other", after=(second,))
    take(office, "bot"), end(office, "bot", first, "failed")
    assert [show(office, each).why for each in (second, third)] == ["prerequisite-failed"] * 2
    assert "is stuck" in acts.unread(office, "other")[0]
    with pytest.raises(Refusal, match="retry that one"):
        retry(office, "lead", second)
    retry(office, "lead", first)
    assert [stands(office, each)[0] for each in (second, third)] == ["waiting"] * 2
    take(office, "bot"), end(office, "bot", first, body="line 1\nline 2")
    assert acts.unread(office, "bo") == [f"the work\n\nResult of {first}, from bot:\n| line 1\n| line 2"]
    cancel(office, "lead", second)
    assert stands(office, third)[0] == "stuck"


def test_withdrawing_a_handout_cancels_its_task(office):
    acts.announce(office, "bo")
    wanted = add(office, to="bo")
    acts.withdraw(office, "lead", f"{wanted}.1")
    assert stands(office, wanted)[0] == "cancelled"


@pytest.mark.slow
def test_a_take_costs_the_same_however_many_tasks_there_are(office):
    def grow(number):
        tasks.add(acts.clerk(office, "lead"), [Order(to="any:crew", body="x")] * number)
        for _ in range(number // 2):
            end(office, "bot", take(office, "bot").handout)
        return steps(office, lambda: take(office, "bot"))

    few = grow(4)
    assert max(grow(100), grow(100)) < 1.5 * few


@pytest.mark.parametrize("nothing", ["", "build, "])
def test_an_empty_prerequisite_is_refused_rather_than_dropped(office, nothing):
    assert "an empty id" in task("add", "--to", "bo", "--after", nothing, "Deploy", code=2).err
    assert task("list").json == {"tasks": []}


def test_a_retry_keeps_to_the_limit_of_unfinished_tasks(office, monkeypatch):
    monkeypatch.setattr("valxos.office.tasks.asking.MOST_UNFINISHED", 1)
    first = add(office)
    cancel(office, "lead", first)
    second = add(office)
    with pytest.raises(Refusal, match="unfinished tasks"):
        retry(office, "lead", first)
    cancel(office, "lead", second), retry(office, "lead", first)
    assert show(office, first).task.state == "open"


def test_a_holder_finds_its_tasks_whatever_the_script_of_its_name(office):
    task = add(office)
    take(office, "Éric")
    assert [each.task.id for each in tasks.listing(acts.clerk(office, "Éric"), mine=True)] == [task]


def test_a_mistyped_pool_gets_a_suggestion_and_a_letter_to_a_pool_is_told_that_it_takes_tasks(office, session):
    session("crew").seat(office)
    for typed, meant in (("any:crwe", "any:crew"), ("crwe", "crew")):
        added = run("valxos-messenger", "task", "add", "--to", typed, "the work", "--text", who="lead")
        assert f"did you mean {meant}?" in added.out
    sent = run("valxos-send", "--to", "any:crew", "Hello", who="lead")
    assert "Did you mean crew? A pool takes tasks" in sent.out + sent.err
