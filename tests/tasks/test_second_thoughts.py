"""What is done to a task's letters afterwards either changes the task, or says that it has not."""

import pytest

from tests.support import acts, tasks
from valxos.model.errors import Refusal


@pytest.fixture
def task(office):
    added = tasks.add(office)
    tasks.take(office, "bot")
    return added


def test_an_outcome_cannot_be_taken_back_while_the_task_gives_it_as_its_result(office, task):
    result = tasks.end(office, "bot", task)
    for attempt in (
        lambda: acts.withdraw(office, "bot", result.id),
        lambda: acts.resend(office, "bot", result.id),
        lambda: acts.send(office, "bot", body="rather this", replaces=result.id),
    ):
        with pytest.raises(Refusal, match="outcome, which stands"):
            attempt()
    assert tasks.show(office, task).result.withdrawn_at is None


def test_a_handout_is_not_resent_to_a_second_worker(office, task):
    with pytest.raises(Refusal, match="hands out a task"):
        acts.resend(office, "lead", tasks.show(office, task).handout, "other")
    assert (tasks.stands(office, task), acts.unread(office, "other")) == (("taken", "bot"), [])


def test_another_outcome_under_the_same_key_is_listed_as_a_difference(office, task):
    def end(outcome, body):
        return acts.post(office, "bot", body=body, reply_to=task, outcome=outcome, key="once").dropped

    assert end("done", "fine") == end("done", "fine") == {}
    assert end("failed", "fine") == {"outcome": "failed"}
    assert end("failed", "broken") == {"outcome": "failed", "body": "broken"}
    assert (tasks.stands(office, task)[0], tasks.show(office, task).notes) == ("done", ())


def test_a_late_word_is_said_to_be_kept_only_if_it_is(office, task):
    tasks.cancel(office, "lead", task)
    for body, words in (("late", "kept as a note"), ("late", "kept as a note"), ("later", "give this one its own")):
        with pytest.raises(Refusal, match=words):
            tasks.end(office, "bot", task, body=body, key="once")
    assert [note.body for note in tasks.show(office, task).notes] == ["late"]


def test_a_handout_is_not_replaced_by_a_letter_that_nobody_owns(office):
    acts.announce(office, "bo")
    task = tasks.add(office, to="bo")
    with pytest.raises(Refusal, match=f"task cancel {task}"):
        acts.send(office, "lead", body="rather this", replaces=f"{task}.1")
    assert (tasks.stands(office, task), acts.unread(office, "bo")) == (("taken", "bo"), ["the work"])


def test_to_withdraw_a_handout_too_late_names_the_way_to_stop_the_work(office, task):
    with pytest.raises(Refusal, match=f"task cancel {task}"):
        acts.withdraw(office, "lead", task)


@pytest.mark.parametrize("other", [{"body": "other work"}, {"to": "bo"}])
def test_other_work_under_a_used_key_is_refused_and_not_dropped(office, other):
    first = tasks.add(office, key="build")
    with pytest.raises(Refusal, match="give this one its own"):
        tasks.add(office, key="build", **other)
    assert tasks.add(office, to="any:Crew", key="build") == first


@pytest.mark.parametrize(
    ("fields", "cause"),
    [({"expires_seconds": 1}, "does not expire"), ({"keep_open": True}, "cannot keep it open")],
)
def test_an_outcome_that_would_not_stand_is_refused(office, task, fields, cause):
    with pytest.raises(Refusal, match=cause):
        tasks.end(office, "bot", task, **fields)
    assert tasks.stands(office, task) == ("taken", "bot")
