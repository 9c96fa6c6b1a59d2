"""No task whose holder has gone passes for healthy, even where no round has run."""

import pytest

from tests.support import acts, run
from tests.support.tasks import add, end, show, stands, take
from valxos.office.operator import needs


def remedies(office):
    return [need.remedy for need in needs.needs(office.roster())]


@pytest.mark.slow
def test_the_doctor_names_the_task_of_a_killed_holder_with_no_daemon(session):
    holder = session("crew")
    holder.hook("SessionStart", source="startup")
    task = run("valxos-messenger", "task", "add", "--to", "any:crew", "the work", who="lead").json["task_id"]
    holder.hook("UserPromptSubmit", prompt="go"), holder.hook("PostToolBatch")
    holder.kill()
    details = [(each["detail"], each["remedy"]) for each in run("valxos-doctor", "--json", code=None).json["findings"]]
    assert any(task in detail and "its holder has ended" in remedy for detail, remedy in details)


def test_a_pool_whose_only_script_has_died_needs_attention(office, clock):
    task = add(office)
    take(office, "bot", lease=60)
    assert remedies(office) == []
    clock.advance(seconds=61)
    assert "let its lease run out" in remedies(office)[0]
    assert show(office, task).why == "nobody" and "nobody is there" in remedies(office)[0]


def test_a_script_with_no_lease_keeps_its_task_but_its_silence_is_told_once(office, clock):
    acts.announce(office, "bot")
    task = add(office, to="bot")
    acts.ack(office, "bot", f"{task}.1")
    clock.advance(minutes=59)
    assert (show(office, task).why, remedies(office), acts.unread(office, "lead")) == (None, [], [])
    for _ in range(2):
        clock.advance(minutes=2)
        assert "no note for an hour" in remedies(office)[0] and stands(office, task) == ("taken", "bot")
    (notice,) = acts.unread(office, "lead")
    assert "no note for an hour" in notice
    end(office, "bot", task, None, "still at it")
    assert show(office, task).why is None


def test_a_task_for_the_bare_name_of_a_table_says_what_is_missing(office):
    acts.change_table(office, "op", "create", "crew", ["bo"])
    add(office, to="Crew")
    assert "any:NAME" in remedies(office)[0]
