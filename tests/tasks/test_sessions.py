"""Tasks held by sessions: who gets one, what its hooks say, and what a death does."""

import pytest

from tests.support import acts
from tests.support.tasks import add, cancel, end, look, retry, show, stands, take
from valxos.client import tasks
from valxos.facteur import housekeeping
from valxos.model.errors import Refusal
from valxos.model.peer import Profile


def test_a_pool_gives_each_idle_member_one_task_the_most_urgent_first(office, worker):
    ids = [add(office, priority=priority) for priority in ("low", "normal", "normal", "critical")]
    busy = worker("busy")
    busy.prompt()
    deaf, tabled, named = worker("deaf", VALXOS_WAKE="never"), worker("tabled"), worker()
    acts.change_table(office, "op", "create", "crew", ["busy", "deaf", "tabled"])
    assert [stands(office, each) for each in ids] == [
        ("open", None),
        ("taken", tabled.id),
        ("open", None),
        ("taken", named.id),
    ]
    assert busy.hook("Stop") == "" and stands(office, ids[2]) == ("taken", busy.id)
    assert acts.unread(office, deaf.caller) == [] and show(office, ids[0]).why == "queued"
    assert show(office, add(office, to="deaf")).why == "holder-asleep"
    worker("deaf")
    assert show(office, add(office, to="deaf")).why == "ambiguous"


def test_a_dead_holders_task_goes_on_with_its_notes_and_one_quiet_notice(office, worker):
    first = worker()
    task = add(office)
    second = worker()
    assert "> the work" in first.prompt()
    acts.ack(office, first.caller, f"{task}.1")
    acts.ack(office, "lead", acts.send(office, first.caller, body="half done", reply_to=task))
    assert stands(office, task) == ("taken", first.id) and look(office, "lead", task).reason == "timeout"
    first.session.kill()
    assert acts.carry(office) == {"rung": 1}
    shown = second.wake()
    assert all(words in shown for words in ("> the work", "| half done", "had this task before: the session ended"))
    assert [(each.letter.priority, each.letter.subject) for each in acts.collect(office, "lead").letters] == [
        ("low", f"{task} goes on")
    ]
    second.end(task)
    assert look(office, "lead", task).reason == "done" and show(office, task).result.body == "the result"


def test_three_lost_holders_make_it_stuck_until_it_is_retried(office, worker):
    task = add(office, to="api")
    assert show(office, task).why == "nobody"
    for _ in range(3):
        holder = worker("api")
        assert stands(office, task) == ("taken", holder.id)
        holder.session.kill()
    holder = worker("api")
    assert stands(office, task) == ("stuck", None) and look(office, "lead", task).reason == "not-done"
    assert "lost 3 holders" in acts.unread(office, "lead")[-1]
    assert retry(office, "lead", task).owner == holder.id


def test_a_living_session_keeps_its_task_however_long_and_its_asker_hears_once_that_it_idles(office, worker, clock):
    holder = worker()
    task = add(office)
    worker()
    shown = holder.prompt()
    assert f'reply_to="{task}.1", outcome="done"' in shown and "ack" not in shown.replace(task, "")
    clock.advance(hours=30)
    holder.session.register(status="busy")
    assert stands(office, task) == ("taken", holder.id) and acts.unread(office, "lead") == []
    asked = holder.hook("Stop")
    assert "no outcome yet" in asked and "ack" not in asked
    assert holder.hook("Stop") == ""
    for _ in range(2):
        clock.advance(minutes=3)
        assert (show(office, task).why, show(office, task).owner) == ("holder-idle", holder.id)
    (notice,) = acts.unread(office, "lead")
    assert "sits idle" in notice


@pytest.mark.parametrize("on", ["a letter", "a task"])
def test_a_holder_that_waits_on_somebody_is_asked_only_afterwards(office, worker, on):
    holder = worker()
    add(office)
    holder.prompt()
    if on == "a letter":
        acts.ack(office, "dba", question := acts.send(office, holder.caller, "dba", wait_seconds=1))
    else:
        subtask = add(office, holder.caller, "dba")
    assert holder.hook("Stop") == ""
    if on == "a letter":
        acts.ack(office, holder.caller, acts.send(office, "dba", reply_to=question.id))
    else:
        cancel(office, holder.caller, subtask)
    holder.prompt()
    assert "no outcome yet" in holder.hook("Stop")


def test_a_holder_is_shown_its_task_again_after_compaction_and_after_clear(office, worker):
    holder = worker()
    add(office)
    holder.prompt()
    assert holder.hook("PostToolBatch") == "" and acts.unread(office, holder.caller) == []
    assert "> the work" in holder.hook("SessionStart", source="compact")
    assert holder.hook("PostToolBatch") == ""
    holder.hook("Stop"), holder.hook("Stop")
    holder.session.register(sessionId="after-the-clear")
    holder.hook("SessionStart", source="clear")
    assert "> the work" in holder.prompt()
    assert holder.hook("PostToolBatch") == ""


def test_a_member_that_is_not_shown_its_task_loses_it_only_to_another(office, worker, clock):
    slow = worker()
    task = add(office)
    clock.advance(minutes=5)
    assert stands(office, task) == ("taken", slow.id)
    quick = worker()
    assert stands(office, task) == ("taken", quick.id) and "the work" not in slow.prompt()
    with pytest.raises(Refusal, match="no longer yours"):
        slow.end(task, body="too late")
    assert [note.body for note in show(office, task).notes] == ["too late"] and stands(office, task)[1] == quick.id


def test_cancel_tells_the_holder_and_only_the_asker_may(office, worker):
    holder = worker()
    task = add(office)
    holder.prompt()
    with pytest.raises(Refusal, match="only its asker"):
        cancel(office, "stranger", task)
    cancel(office, "lead", task)
    assert f"Stop work on {task}" in holder.hook("PostToolBatch")
    assert stands(office, task) == ("cancelled", None) and show(office, task).notes == ()


def test_a_session_that_gets_its_task_back_is_not_told_to_stop(office, worker):
    holder = worker()
    task = add(office)
    holder.prompt(), holder.hook("Stop"), holder.hook("Stop")
    cancel(office, "lead", task), retry(office, "lead", task)
    shown = holder.prompt()
    assert f"{task}.2" in shown and "no longer yours" not in shown
    with pytest.raises(Refusal, match=f"yours anew: .* {task}.2"):
        holder.end(f"{task}.1")
    holder.end(f"{task}.2")
    assert stands(office, task)[0] == "done"


def test_a_released_task_goes_to_another_member_and_never_to_its_asker(office, worker):
    lead, first = worker(), worker()
    task = add(office, lead.caller)
    first.end(task, "released", "not my field")
    assert (show(office, task).task.state, show(office, task).why) == ("open", "no-taker")
    assert "| not my field" in worker().prompt()


def test_a_holder_keeps_its_task_under_a_new_name_and_nobody_else_can_end_it(office, worker):
    holder = worker()
    task = add(office)
    holder.prompt()
    for stranger in ("lead", worker().caller):
        with pytest.raises(Refusal, match="was given to"):
            end(office, stranger, task)
    acts.register(office, holder.caller, "renamed", Profile(), adopt=True)
    holder.end(task)
    assert stands(office, task)[0] == "done"


def test_a_task_to_oneself_for_later_is_a_reminder(office, worker, clock):
    me = worker("me")
    task = add(office, me.caller, "me", "check the build", delay_seconds=1200)
    clock.advance(minutes=19)
    assert acts.carry(office) == {} and show(office, task).why == "not-yet"
    clock.advance(minutes=1, seconds=3)
    assert acts.carry(office) == {"rung": 1} and "> check the build" in me.wake()
    me.end(task)
    assert me.hook("Stop") == ""


def test_a_question_ends_a_sessions_wait_and_a_note_does_not(office, worker):
    lead, holder = worker("lead"), worker()
    task = add(office, lead.caller)
    acts.send(office, holder.caller, body="On it", reply_to=task)
    assert look(office, lead.caller, task).reason == "timeout"
    acts.send(office, holder.caller, body="Which branch?", reply_to=task, wait_seconds=60)
    assert look(office, lead.caller, task).reason == "question"


def wait_for_result(office, lead):
    task = add(office, lead.caller)
    take(office, "bot"), end(office, "bot", task)
    (report,) = look(office, lead.caller, task).reports
    tasks.mark_given(acts.clerk(office, lead.caller), [report.result])


def test_a_result_that_a_wait_gave_is_acknowledged_when_the_turn_ends(office, worker):
    lead = worker("lead")
    lead.prompt()
    wait_for_result(office, lead)
    assert (lead.hook("PostToolBatch"), lead.hook("Stop"), acts.unread(office, lead.caller)) == ("", "", [])


def test_a_result_that_a_wait_gave_comes_again_after_esc(office, worker):
    lead = worker("lead")
    lead.prompt()
    wait_for_result(office, lead)
    assert "> the result" in lead.prompt()


def test_a_result_that_a_wait_gave_outlives_a_crash_of_its_asker(office, worker):
    lead = worker("lead")
    lead.prompt()
    wait_for_result(office, lead)
    lead.session.kill()
    assert "> the result" in worker("lead").prompt()


def test_a_wait_in_the_background_leaves_its_result_to_wake_the_session(office, worker):
    lead = worker("lead")
    wait_for_result(office, lead)
    assert acts.carry(office) == {"rung": 1} and "> the result" in lead.wake()


def test_couriers_pause_after_a_costly_round_that_found_nothing_and_commands_do_not(office, worker, monkeypatch):
    monkeypatch.setattr(housekeeping, "COSTLY_ROUND_SECONDS", -1)
    monkeypatch.setattr(housekeeping, "LONGEST_PAUSE_SECONDS", 3600)
    holder = worker()
    task = add(office)
    housekeeping.run(office)
    holder.session.kill()
    housekeeping.run(office)
    assert office.db.value("SELECT state FROM tasks") == "taken" and stands(office, task) == ("open", None)


def serve(office, clock, session, act):
    """Ring it, and let it take a turn. False if the brake has stopped that."""
    clock.advance(seconds=3)
    before = len(session.session.rings())
    if "rung" not in acts.carry(office):
        return False
    session.session.rings(before + 1)
    session.wake()
    act()
    for item in acts.collect(office, session.caller).letters:
        acts.ack(office, session.caller, item.letter)
    assert session.hook("Stop") == ""
    return True


@pytest.mark.slow
def test_the_brake_lets_a_long_list_through(office, worker, clock):
    lead, holder = worker("lead"), worker()
    lead.prompt()
    ids = [add(office, lead.caller) for _ in range(15)]
    for task in ids:
        assert serve(office, clock, holder, lambda task=task: holder.end(task))
    assert {stands(office, task)[0] for task in ids} == {"done"}
    acts.send(office, lead.caller, "crew", "an ordinary letter still rings")
    assert serve(office, clock, holder, lambda: None)


@pytest.mark.parametrize("pause", [0, 200])
def test_the_brake_stops_a_loop_of_tasks_quick_or_slow(office, worker, clock, pause):
    office.settings.rules = office.rules.replace(brake_rings=4, brake_nudges=6)
    me = worker("me")
    pending = [add(office, me.caller, "me")]

    def again():
        me.end(pending.pop())
        pending.append(add(office, me.caller, "me", delay_seconds=1))
        clock.advance(seconds=pause)

    turns = next(number for number in range(20) if not serve(office, clock, me, again))
    assert 4 <= turns <= 10 and stands(office, pending[0])[0] == "taken"
