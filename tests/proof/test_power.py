"""Power cuts and a failing disk, simulated under real processes by two shims. They need a C compiler."""

import fcntl
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest

from tests.support import run
from tests.support.acts import unread
from tests.support.guichet import data_of

pytestmark = pytest.mark.real

WRITER = """
import sys, valxos
name = sys.argv[1]
with valxos.Client(name) as client:
    for n in range(15):
        sent = client.send(name, "x" * 40_000 * (n % 5) + "!", msg_id=f"{name}-{n}")
        print("sent", sent.id, flush=True)
        input()
        client.ack(sent.id)
        print("acked", sent.id, flush=True)
        input()
"""


def shim(home, name):
    run("cc", "-shared", "-fPIC", "-o", home / f"{name}.so", Path(__file__).with_name(f"{name}.c"), "-ldl")
    return {"LD_PRELOAD": home / f"{name}.so"}


def facts_in(database):
    with closing(sqlite3.connect(database)) as db:
        assert db.execute("PRAGMA quick_check").fetchone() == ("ok",)
        facts = "SELECT 'sent ' || id FROM letters UNION SELECT 'acked ' || id FROM letters WHERE acked_at"
        return {fact for (fact,) in db.execute(facts)}


def after_a_power_cut(shadow):
    remains = shadow.with_name("remains")
    shutil.rmtree(remains, ignore_errors=True)
    with open(shadow / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        shutil.copytree(shadow, remains)
    return facts_in(remains / "office.db")


@pytest.mark.parametrize("syncing", [True, False], ids=["as it is", "the control, with its sync ignored"])
def test_a_power_cut_after_any_confirmation_loses_nothing_confirmed(home, spawn, syncing):
    run("valxos-peers")
    (shadow := home / "shadow").mkdir()
    shutil.copy(home / ".valxos-messenger/office.db", shadow)
    env = {**shim(home, "power_cut"), "SHADOW": shadow, **({} if syncing else {"NOSYNC": 1})}
    writers = [spawn(sys.executable, "-c", WRITER, name, env=env, stdin=-1) for name in ("ada", "bo", "cy")]
    confirmed, lost = set(), set()
    for writer in writers * 30:  # the other two are at work during each cut
        confirmed.add(writer.stdout.readline().strip())
        lost |= confirmed - after_a_power_cut(shadow)
        print(file=writer.stdin, flush=True)
    assert [writer.wait(60) for writer in writers] == [0, 0, 0]
    lost |= confirmed - after_a_power_cut(shadow)
    assert (len(confirmed), bool(lost)) == (90, not syncing)


def test_after_a_failed_sync_nothing_is_confirmed_until_the_log_has_been_emptied(office, home, guichet):
    env = {**shim(home, "failing_sync"), "FAIL_SYNC": home / "failing"}
    ada = guichet(who="ada", env=env)
    ada.call("send", to="bo", body="zero", msg_id="m0")
    (home / "failing").touch()
    first = run("valxos-send", "--to", "bo", "--msg-id", "m1", "one", who="ada", env=env, code=5)
    assert "stored (m1), not synced" in first.err
    for answer, key in (first.json, "m1"), (data_of(ada.raw("send", to="bo", body="two", msg_id="m2")), "m2"):
        assert (answer["sent"], answer["refus"], answer["msg_id"]) == (True, "not-synced", key)
    (home / "failing").unlink()
    assert ada.call("send", to="bo", body="three", msg_id="m3")["sent"]
    run("cp", office.paths.database, home / "without-its-log.db")  # our own close would drop SQLite's locks
    assert facts_in(home / "without-its-log.db") == {f"sent m{n}" for n in range(4)}
    assert unread(office, "bo") == ["zero", "one", "two", "three"]
