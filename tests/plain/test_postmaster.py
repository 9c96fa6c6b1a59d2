"""The postmaster folder: every outcome, at most once."""

import hashlib
import json
import os
import signal
import socket

import pytest

from tests.support import run, wait_until
from tests.support.acts import carry, send, status, unread
from tests.support.postmaster import Outbox
from valxos.facteur import daemon
from valxos.facteur.journal import Journal
from valxos.facteur.postmaster import worker
from valxos.facteur.reply_socket import ReplySockets
from valxos.model.push import Answer
from valxos.office.wake import native_replies
from valxos.store import events


@pytest.fixture
def outbox(home):
    return Outbox()


@pytest.fixture
def postmaster(office, outbox, cleanup):
    """A worker that polls only when told to, on a clock that stands still."""
    desk = ReplySockets(office, Journal())
    cleanup(desk.close)
    return worker.Postmaster(office, desk, Journal())


def drop(outbox, target, text="hello", **fields):
    return outbox.drop(target.session_id, target.socket, text, **fields)


def settle(postmaster, clock):
    postmaster.look()
    clock.advance(2)
    postmaster.look()


@pytest.mark.slow
def test_one_round_delivers_an_entry_once_with_its_heartbeat_route_and_event(office, outbox, session):
    target = session()
    entry = drop(outbox, target, "héllo\n$(as it is)")
    for _ in range(2):
        run("facteur", "--postmaster", "--once")
    result = outbox.result(entry)
    assert (result["outcome"], result["detail"]) == ("delivered", "")
    assert result["sha256"] == hashlib.sha256("héllo\n$(as it is)".encode()).hexdigest()
    assert ["\nhéllo\n$(as it is)\n" in text for text in target.rings(1)] == [True]
    assert json.loads((outbox.root / "heartbeat.json").read_text()).keys() == {"session_id", "at_ms", "version", "run"}
    assert [(each["route"], each["sender"]) for each in outbox.every("delivered")] == [("open", "script")]
    assert [event.detail["outcome"] for event in events.after(office.db, 0, 9)] == ["delivered"]


def test_each_bad_entry_has_its_outcome_and_stops_no_other(outbox, session, postmaster, clock, home):
    target, dead = session(), session()
    dead.socket.unlink()
    expected = {
        outbox.drop_bytes(b"{"): ("failed", "unreadable"),
        outbox.drop_bytes(b"[" * 500_000): ("failed", "unreadable"),
        outbox.drop_bytes(b" " * (9 << 20)): ("failed", "8 MiB"),
        drop(outbox, target, sender=""): ("failed", "sender"),
        drop(outbox, target, "\ud800"): ("failed", "text"),
        drop(outbox, target, deadline_ms=1.8e12 + 0.5): ("failed", "deadline_ms"),
        drop(outbox, target, deadline_ms=1.0): ("expired", "deadline"),
        drop(outbox, target, sha256="a" * 64 + "\n"): ("failed", "sha256"),
        outbox.drop_bytes(b"[]"): ("failed", "not a JSON object"),
        drop(outbox, target, deadline_ms=True): ("failed", "deadline_ms"),
        drop(outbox, target, id="0" * 32, deadline_ms=1): ("failed", "differs"),
        drop(outbox, target, deadline_ms=1): ("expired", "deadline"),
        drop(outbox, target, session_id="nobody"): ("failed", "no live session"),
        drop(outbox, target, "x" * 2**20): ("failed", "limit"),
        drop(outbox, dead): ("failed", "does not answer"),
        drop(outbox, target, socket=f"uds:{home}/elsewhere"): ("delivered", ""),
    }
    saved_on_windows = outbox.path("outbox", entry := drop(outbox, target))
    saved_on_windows.write_bytes(b"\xef\xbb\xbf" + saved_on_windows.read_bytes().replace(b", ", b",\r\n"))
    expected[entry] = ("delivered", "")
    outbox.path("outbox", "a" * 32).symlink_to(saved_on_windows)
    (outbox.root / "outbox/notes.json").write_text("{}")
    settle(postmaster, clock)
    results = {each["id"]: each for each in outbox.every("results")}
    assert results.keys() == expected.keys()
    for entry, (outcome, words) in expected.items():
        assert (results[entry]["outcome"], words in results[entry]["detail"]) == (outcome, True), results[entry]
    assert len(target.rings(2)) == 2
    (misnamed,) = (each for each in results.values() if "differs" in each["detail"])
    assert misnamed["sha256"] == hashlib.sha256(b"hello").hexdigest()
    assert sorted(each["route"] for each in outbox.every("delivered")) == ["open", "open", "withdrawn"]


def test_an_entry_that_its_script_removes_after_the_claim_is_withdrawn(outbox, session, postmaster, monkeypatch):
    target = session()
    entry, claim = drop(outbox, target), postmaster.folder.claim
    monkeypatch.setattr(
        postmaster.folder, "claim", lambda *given: claim(*given) and not outbox.path("outbox", entry).unlink()
    )
    postmaster.look()
    assert (outbox.result(entry)["outcome"], target.rings()) == ("withdrawn", [])


def test_a_poll_takes_the_twenty_oldest(outbox, session, postmaster):
    target = session()
    entries = [drop(outbox, target, str(number)) for number in range(23)]
    for number, entry in enumerate(entries):
        os.utime(outbox.path("outbox", entry), (1000 - number, 1000 - number))
    postmaster.look()
    assert {each["id"] for each in outbox.every("claimed")} == set(entries[3:])


@pytest.mark.parametrize(
    ("status", "word", "route"),
    [("held", "held", "open"), ("denied", "refused", "withdrawn"), ("dropped", "dropped", "withdrawn")],
)
def test_a_receipt_makes_it_failed_and_only_a_hold_keeps_its_route(outbox, session, postmaster, status, word, route):
    target = session()
    entry = drop(outbox, target)
    postmaster.look(), target.rings(1)
    target.receipt(status)
    wait_until(lambda: postmaster.look() and outbox.every("results"), "the result")
    assert (outbox.result(entry)["outcome"], word in outbox.result(entry)["detail"]) == ("failed", True)
    assert outbox.every("delivered")[0]["route"] == route


def test_a_result_that_cannot_be_written_is_retried(outbox, session, postmaster, clock, monkeypatch):
    entry = drop(outbox, target := session())
    postmaster.look()
    with monkeypatch.context() as patch:
        patch.setattr(postmaster.folder, "prepare", lambda: None)
        (outbox.root / "results").rmdir()
        settle(postmaster, clock)
    postmaster.look()
    assert (outbox.result(entry)["outcome"], len(target.rings(1))) == ("delivered", 1)


def test_an_answer_is_logged_and_passed_to_each_who_asked_until_the_routes_end(
    office, outbox, session, postmaster, clock
):
    target, asker = session(title="helper"), session()
    for sender, reply_to in (("one", asker.session_id), ("two", asker.session_id), ("two", "gone"), ("two", "")):
        drop(outbox, target, sender=sender, reply_to_session_id=reply_to)
    settle(postmaster, clock), target.rings(4)
    for number in (1, 2):
        target.answer("same")
        wait_until(lambda number=number: len(outbox.every("replies")) == number, "the logged answer")
    first, second = asker.rings(2)
    assert first != second and "helper answered one of " in first and "> same" in first
    reply = outbox.every("replies")[0]
    assert (sorted(reply["senders"]), reply["body"], reply["forwarded"]) == (["one", "two"], "same", [asker.session_id])
    assert unread(office, "operator") == []
    clock.advance(minutes=30)
    target.answer("late")
    wait_until(lambda: unread(office, "operator"), "the stray answer")
    assert len(outbox.every("replies")) == 2


@pytest.mark.slow
def test_after_kill_9_between_claim_and_result_it_is_abandoned_and_never_sent_twice(
    office, outbox, session, spawn, home
):
    target = session()
    with socket.socket(socket.AF_UNIX) as slow:  # it does not read, so the write stays under way
        slow.bind(str(home / "slow"))
        slow.listen()
        slow.settimeout(60)
        target.register(messagingSocketPath=str(home / "slow"))
        entry = outbox.drop(target.session_id, home / "slow", "x" * 900_000)
        first = spawn("facteur", "--postmaster", env={"VALXOS_FACTEUR_DELAI_REMISE_MS": 600_000})
        with slow.accept()[0]:
            first.send_signal(signal.SIGKILL), first.wait()
        run("facteur", "--postmaster", "--once")
        slow.setblocking(False)
        with pytest.raises(BlockingIOError):
            slow.accept()
    assert (outbox.result(entry)["outcome"], outbox.every("delivered")[0]["route"]) == ("abandoned", "open")


@pytest.mark.slow
def test_a_route_outlives_a_restart(office, outbox, session, spawn):
    target, asker = session(), session()
    drop(outbox, target, reply_to_session_id=asker.session_id)
    run("facteur", "--postmaster", "--once")
    spawn("facteur", env={"VALXOS_POSTMASTER": "1"})
    wait_until(lambda: daemon.health(office.paths).beat_at, "the Facteur")
    target.answer("answer")
    assert "> answer" in asker.rings(1)[0]


def test_the_policy_never_holds_for_the_folder_too(office, outbox, session, postmaster, clock):
    office.settings.env["VALXOS_WAKE"] = "never"
    entry = drop(outbox, target := session())
    settle(postmaster, clock)
    assert (outbox.result(entry)["outcome"], target.rings()) == ("failed", [])


def test_an_answer_that_may_be_for_a_script_acknowledges_no_letter(office, session):
    who = native_replies.writer(office.roster(), (target := session()).pid)
    letter = send(office, "ada", f"session:{target.session_id}")
    carry(office)
    with office.write() as write:
        (response,) = native_replies.store(write, who, Answer(body="yes"), passed_on=True)
    assert "any of: ada, a script" in response.body and status(office, letter).letter.acked_at is None


def test_a_relative_state_folder_is_refused():
    assert "XDG_STATE_HOME" in run("facteur", "--postmaster", env={"XDG_STATE_HOME": "state"}, code=2).err
