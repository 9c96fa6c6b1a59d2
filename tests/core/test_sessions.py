"""A session that moves, delegates, or leaves its rings unanswered."""

import pytest

from tests.support import run
from tests.support.acts import ack, carry, hook, post, send, turn
from valxos.store import peers


def test_a_chair_follows_its_session_and_keeps_its_name_and_what_it_has_registered(office, session, home):
    api = session(cwd=home / "api")
    turn(office, api)
    chair = api.seat().chair

    def place():
        now = peers.reread(office.db, chair)
        return now.lineage, now.folder, now.project

    api.register(cwd=str(home / "docs"))
    turn(office, api)
    assert place() == ("api", str(home / "docs"), "docs")
    with office.write() as write:  # as the register tool does
        peers.update(write.db, chair, folder="/chosen", project="chosen")
    turn(office, api)
    assert place() == ("api", "/chosen", "chosen")
    api.register(cwd=str(home / "api"))
    api.run("valxos-messenger", "whoami")
    assert place() == ("api", str(home / "api"), "chosen")


def test_a_letter_that_ends_with_no_hook_after_its_fetch_is_named_once(office, session):
    api = session("api")
    turn(office, api)
    own = send(office, "ada", "api", subject="OWN")
    api.run("valxos-inbox")
    assert "OWN" in hook(office, api, "PostToolBatch")
    ack(office, api.seat(), own)
    assert hook(office, api, "PostToolBatch") == ""

    acknowledged, answered = (send(office, "ada", "api", subject=subject) for subject in ("ENDED", "ANSWERED"))
    api.run("valxos-inbox")
    assert hook(office, api, "PostToolBatch", agent_id="helper") == ""
    ack(office, api.seat(), acknowledged)
    post(office, api.seat(), reply_to=answered.id)
    told = hook(office, api, "PostToolBatch")
    assert ("ENDED" in told, "ANSWERED" in told, "sub-agent" in told) == (True, True, True)
    assert hook(office, api, "PostToolBatch") == ""


@pytest.mark.slow
def test_rings_that_go_unanswered_are_reported_unless_a_dialog_explains_them(office, session, clock):
    api = session("api")
    turn(office, api)
    send(office, "ada", "api")
    for _ in range(2):
        assert "ignores the rings" not in run("valxos-doctor", code=None).out
        assert carry(office) == {"rung": 1}
        clock.advance(hours=1)
    assert "has no monitor to wake it" in run("valxos-doctor", code=None).out
    api.register(status="waiting")
    assert "ignores the rings" not in run("valxos-doctor", code=None).out
