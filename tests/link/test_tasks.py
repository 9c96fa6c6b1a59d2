"""A far office's agent is given tasks like any other."""

import pytest

from tests.link.offices import sync
from tests.release import release
from tests.support import acts
from tests.support.tasks import Worker, add, cancel, show, stands
from valxos.link.access import admissions
from valxos.model.errors import Refusal


@pytest.mark.slow
def test_a_far_member_works_through_the_hub_and_loses_its_task_only_by_dying(net, lab, session, clock):
    yard = net.joined("yard")
    first = Worker(yard, session, "api")
    acts.change_table(lab, "op", "create", "crew", ["yard/api", "home"])
    sync(yard, lab)
    task = add(lab)
    sync(lab, yard)
    assert "it is a task" in first.prompt() and "no outcome yet" in first.hook("Stop")
    acts.send(yard, first.caller, body="half done", reply_to=task)
    sync(yard, lab)
    local = Worker(lab, session, "home")
    first.session.kill()
    clock.advance(hours=5)
    assert (show(lab, task).why, show(lab, task).owner) == ("office-away", f"yard/{first.id[:12]}")
    acts.carry(yard)
    sync(yard, lab)
    assert stands(lab, task) == ("taken", local.id) and "| half done" in local.prompt()

    second = Worker(yard, session, "api")
    sync(yard, lab)
    task = add(lab, to="yard/api")
    sync(lab, yard)
    second.prompt(), second.end(task, body="from afar")
    sync(yard, lab)
    assert (stands(lab, task)[0], show(lab, task).result.body) == ("done", "from afar")


def test_an_outcome_that_crosses_a_cancellation_is_a_note_and_a_later_one_is_refused(hub, lab, session):
    holder = Worker(lab, session, "api")
    sync(lab)
    crossed, later = add(hub, to="lab/api"), add(hub, to="api")
    sync(lab)
    holder.prompt(), holder.end(crossed, body="in vain")
    cancel(hub, "lead", crossed), cancel(hub, "lead", later)
    sync(lab)
    assert stands(hub, crossed)[0] == "cancelled" and show(hub, crossed).notes[0].body == "in vain"
    assert f"Stop work on {later}" in holder.hook("PostToolBatch")
    with pytest.raises(Refusal, match="no longer yours"):
        holder.end(later)


@pytest.mark.slow
def test_a_far_office_of_the_release_reads_a_task_as_a_letter_and_its_reply_is_a_note(net, hub, home):
    def old(*command):
        return release().run("valxos-messenger", *command, who="api", env={"VALXOS_MESSENGER_HOME": home / "old"}).json

    old("send", "--to", "somebody", "hello"), old("link", "connect", net.url, "--name", "old")
    admissions.approve(hub, "op", admissions.applicants(hub)[0].request.id)
    old("link", "sync")
    task = add(hub, to="old/api")
    assert stands(hub, task) == ("taken", "old/api")
    old("link", "sync")
    (letter,) = old("inbox")["messages"]
    old("send", "--reply-to", letter["msg_id"], f"I have read: {letter['body']}"), old("link", "sync")
    assert (stands(hub, task)[0], show(hub, task).notes[0].body) == ("taken", "I have read: the work")
