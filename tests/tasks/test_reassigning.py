"""A task is given to another, and keeps its id, its notes and its dependents."""

import pytest

from tests.support import acts, run, tasks
from valxos.client.tasks import reassign
from valxos.model.errors import Refusal


def give(office, task, to, who="lead"):
    return reassign(acts.clerk(office, who), task, to)


@pytest.mark.slow
def test_its_holder_is_told_to_stop_and_its_dependents_only_wait_on(office):
    acts.announce(office, "cy")
    task = tasks.add(office)
    later = tasks.add(office, "other", after=(task,))
    tasks.take(office, "bo")
    acts.send(office, "bo", body="half way", reply_to=task)
    assert run("valxos-messenger", "task", "reassign", task, "--to", "cy", who="lead").json["owner"] == "cy"
    told = {who: run("valxos-inbox", who=who).json["messages"] for who in ("bo", "cy", "other")}
    assert "given to another" in told["bo"][0]["body"] and "half way" in told["cy"][0]["body"] and not told["other"]
    with pytest.raises(Refusal):
        tasks.end(office, "bo", task)
    tasks.end(office, "cy", task)
    assert tasks.stands(office, later) == ("open", None)


@pytest.mark.parametrize("outcome", [None, "failed", "cancelled"])
def test_one_that_is_open_or_was_given_up_goes_to_the_new_pool(office, outcome):
    task = tasks.add(office)
    if outcome == "failed":
        tasks.take(office, "bo")
        tasks.end(office, "bo", task, outcome)
    elif outcome:
        tasks.cancel(office, "lead", task)
    give(office, task, "ANY:Night")
    assert tasks.take(office, "bo") is None and tasks.take(office, "bo", "night").task.id == task


def test_it_is_refused_to_a_stranger_for_a_table_and_once_done(office):
    task = tasks.add(office)
    for to, who, words in (("cy", "bo", "only its asker"), ("table:a", "lead", "one owner"), ("", "lead", "somebody")):
        with pytest.raises(Refusal, match=words):
            give(office, task, to, who)
    tasks.take(office, "bo")
    tasks.end(office, "bo", task)
    with pytest.raises(Refusal, match="is done"):
        give(office, task, "cy")
