"""Waking: leases, backoff, the loop brake and the wake policy. Rounds run on a clock that stands still."""

import json

import pytest

from tests.support import acts, run
from tests.support.acts import ack, caller, carry, hook, post, send, status, timeline, turn, unread, why
from valxos.office.wake import rings
from valxos.office.wake.rings import Courier


@pytest.fixture
def api(office, session):
    started = session("api")
    hook(office, started, "SessionStart")
    return started


def woken(office, session, **fields):
    """Play the turn that its latest ring starts."""
    return turn(office, session, session.rings(1)[-1], **fields)


def test_a_ring_carries_nothing_of_the_letter_and_is_not_reported_as_read(office, api):
    letter = send(office, "SENDER", "api", "SECRET", subject="SUBJECT")
    assert carry(office) == {"rung": 1}
    (ring,) = api.rings(1)
    assert not any(word in ring for word in ("SECRET", "SUBJECT", "SENDER", letter.id))
    assert (status(office, letter).letter.stage, unread(office, api.seat())) == ("carried", ["SECRET"])


def test_a_socket_that_swallows_rings_is_rung_again_with_capped_backoff(office, api, clock):
    send(office, "ada", "api")
    times = []
    for minute in range(0, 800, 10):
        times += [minute] if carry(office) else []
        clock.advance(minutes=10)
    assert times == [0, 10, 30, 70, 150, 310, 550, 790]


def test_only_one_ring_is_outstanding_however_many_letters_come(office, api):
    for _ in range(5):
        send(office, "ada", "api")
        carry(office)
    assert len(api.rings(1)) == 1
    assert woken(office, api).count("> hello") == 5


def test_a_letter_returns_when_its_courier_dies_and_not_before(office, api, clock):
    send(office, "ada", "api")
    assert rings.claim(office, office.roster(), api.seat().chair, Courier(role="guichet")).ring
    assert carry(office) == {}
    clock.advance(office.rules.lease / 1000)
    assert carry(office) == {"rung": 1}


def test_no_lease_or_backoff_outlasts_a_clock_that_is_set_back(office, api, clock):
    send(office, "ada", "api")
    carry(office)
    clock.advance(hours=-24)
    assert carry(office) == {"rung": 1}


def test_a_shown_letter_rings_twice_more_and_then_needs_attention(office, api, clock):
    letter = send(office, "ada", "api")
    for _ in range(30):
        if rung := carry(office):
            api.rings(timeline(office, letter).count("rung"))
            assert rung == {"rung": 1} and letter.id[:12] in woken(office, api)
        clock.advance(minutes=10)
    assert ["(final)" in ring for ring in api.rings(3)] == [False, False, True]
    assert why(office, letter) == "out-of-rings"


def test_a_busy_session_is_rung_only_when_its_turn_has_ended(office, session):
    plain = session("api")
    plain.seat()
    plain.register(status="busy")
    send(office, "ada", "api")
    assert carry(office) == {"busy": 1}
    plain.register(status="idle")
    assert carry(office) == {"rung": 1}


def test_after_esc_no_ring_is_repeated_until_the_user_types_but_new_mail_rings(office, api, clock):
    send(office, "ada", "api", "DROPPED")
    carry(office)
    assert "DROPPED" in hook(office, api, "UserPromptSubmit", prompt=api.rings(1)[0])
    clock.advance(minutes=30)
    assert carry(office) == {"interrupted": 1}
    send(office, "ada", "api")
    assert carry(office) == {"interrupted": 1, "rung": 1}
    assert "> DROPPED" in hook(office, api, "UserPromptSubmit", prompt="typed")


def test_low_withdrawn_and_expired_mail_never_rings_or_holds_a_stop(office, api, clock):
    send(office, "ada", "api", priority="low")
    send(office, "ada", "api", expires_seconds=60)
    acts.withdraw(office, caller("ada"), send(office, "ada", "api", priority="critical").id)
    clock.advance(hours=15)
    assert (carry(office), hook(office, api, "Stop")) == ({}, "")
    text = hook(office, api, "UserPromptSubmit", prompt="typed")
    assert text.count("Sent: 15 h ago") == 2 and "1 letter withdrawn unseen" in text and "EXPIRED 14 h ago" in text


def test_a_failed_ring_is_retried_soon_and_at_once_for_a_successor(office, api, session, clock):
    api.socket.unlink()
    api.socket.touch()
    letter = send(office, "ada", "api")
    assert [carry(office), carry(office)] == [{"unreachable": 1}, {}]
    clock.advance(5)
    assert carry(office) == {"unreachable": 1}
    assert timeline(office, letter) == ["posted", "ring-failed"]
    api.kill()
    session("api").seat()
    assert carry(office) == {"rung": 1}


def test_a_designation_rings_the_chosen_chair_at_once(office, api, session):
    other = session("api")
    chosen = other.seat()
    send(office, "ada", "api")
    assert carry(office) == {}
    acts.designate(office, "op", "api", chosen.id)
    assert carry(office) == {"rung": 1}
    assert (len(other.rings(1)), api.rings()) == (1, [])


def exchange(office, api, sender):
    """One letter that wakes the session, which deals with it. False if it was not rung."""
    before, letter = len(api.rings()), send(office, sender, "api")
    rung = "rung" in carry(office)
    if rung:
        hook(office, api, "UserPromptSubmit", prompt=api.rings(before + 1)[-1])
        ack(office, api.seat(), letter)
        hook(office, api, "Stop")
    return rung


@pytest.mark.slow
def test_the_brake_stops_one_senders_rings_loses_nothing_and_tells_the_sender(office, api, clock, home):
    (home / ".valxos-messenger/web.env").write_text("VALXOS_WEB_OPERATEUR=pat\n")
    assert all(exchange(office, api, "ada") for _ in range(12))
    braked = post(office, "ada", "api", "KEPT", priority="critical").letters[0]
    assert (braked.blocker.code, carry(office)) == ("braked", {"braked": 1})
    clock.advance(minutes=10)
    assert carry(office) == {"rung": 1}
    api.rings(13)
    assert "> KEPT" in woken(office, api)
    assert all(exchange(office, api, "pat") for _ in range(13))


def test_a_session_is_kept_going_only_so_long_before_its_user_must_type(office, api, monkeypatch):
    monkeypatch.setenv("VALXOS_BRAKE_TURNS", "3")
    office.settings.rules = office.rules.replace(brake_nudges=3)
    assert [exchange(office, api, f"s{n}") for n in range(4)] == [True, True, True, False]
    assert hook(office, api, "Stop") == ""
    assert "> hello" in turn(office, api)
    assert exchange(office, api, "ada")


@pytest.mark.parametrize(
    ("wake", "mode", "inbound", "attended", "outcome"),
    [
        (None, "manual", None, True, "rung"),
        (None, "bypassPermissions", None, True, "bypass"),
        (None, "bypassPermissions", "accept", True, "rung"),
        ("always", "bypassPermissions", None, True, "rung"),
        ("always", "manual", "hold", True, "inbound-hold"),
        ("always", "manual", "refuse", True, "inbound-refuse"),
        ("never", "manual", "accept", True, "wake-never"),
        ("nevre", "manual", None, True, "wake-never"),
        (None, "manual", None, False, "unattended"),
        ("always", "manual", None, False, "rung"),
    ],
)
def test_the_user_decides_who_may_start_a_turn(office, session, wake, mode, inbound, attended, outcome):
    api = session("api", attended=attended, env={"VALXOS_WAKE": wake} if wake else {})
    (api.house / "settings.json").write_text("\ufeff" + json.dumps({"crossSessionInbound": inbound}))
    turn(office, api, permission_mode=mode)
    told = post(office, "ada", "api").letters[0].blocker.code
    assert (carry(office), told) == ({outcome: 1}, "no-courier" if outcome == "rung" else outcome)
    assert "> hello" in hook(office, api, "UserPromptSubmit", prompt="typed")
    assert bool(hook(office, api, "Stop")) == (attended or wake == "always")


def test_the_office_can_set_the_policy_and_a_projects_settings_beat_the_users(office, api, home):
    send(office, "ada", "api")
    (home / ".valxos-messenger/office.env").write_text('export VALXOS_WAKE="never"\r\n')
    assert carry(office) == {"wake-never": 1}
    (api.cwd / ".claude").mkdir()
    (api.house / "settings.json").write_text('{"crossSessionInbound": "accept"}')
    (api.cwd / ".claude/settings.local.json").write_text('{"crossSessionInbound": "hold"}')
    assert carry(office) == {"inbound-hold": 1}


def test_in_bypass_mode_the_rings_own_hook_cancels_that_ring_and_no_other_prompt(office, api, clock):
    letter, bypass = send(office, "ada", "api"), {"permission_mode": "bypassPermissions"}
    carry(office)
    (ring,) = api.rings(1)
    assert "crossSessionInbound" in api.hook_output("UserPromptSubmit", prompt=ring, **bypass)["reason"]
    clock.advance(hours=1)
    assert (carry(office), timeline(office, letter)) == ({"bypass": 1}, ["posted", "rung", "held"])
    for prompt in (f"what is this? {ring}", ring + " and more", ring.replace("mail waits", "hello")):
        assert "> hello" in hook(office, api, "UserPromptSubmit", prompt=prompt, **bypass)


def test_a_stale_ring_is_never_blocked(office, api):
    letter = send(office, "ada", "api")
    carry(office)
    ack(office, api.seat(), letter)
    assert "nothing new" in woken(office, api)


def test_a_session_with_no_socket_still_gets_its_mail_and_peers_say_why_it_is_not_woken(office, api):
    api.register(messagingSocketPath=None)
    assert run("valxos-send", "--to", "api", "hello").json["attente"]["motif"] == "boite-endormie"
    assert run("valxos-peers").json["peers"][0]["wake"]["reason"] == "no-socket"
    assert "> hello" in turn(office, api)
