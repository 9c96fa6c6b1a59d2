"""The file: many writers, crashes, damage, and what can never be undone."""

import os
import random
import signal
import sqlite3
import stat
import sys
from contextlib import closing

import pytest

from tests.support import acts, run, wait_until
from tests.support.acts import ack, carry, send, unread
from tests.support.cost import steps
from valxos.host.settings import Settings
from valxos.model.errors import OfficeBusy, OfficeFailure
from valxos.office import Office
from valxos.store import schema

WRITER = """
import sys
from valxos.host.settings import Settings
from valxos.model.letter import Draft
from valxos.model.peer import Caller
from valxos.client import Clerk, letters
from valxos.office import Office
print("ready", flush=True)
sys.stdin.read()
office = Office(Settings())
for n in range(12):
    key = f"{sys.argv[1]}-{n}"
    letters.post(Clerk(office, Caller(name="w", origin="")), Draft(to=("bo",), body=key, key=key))
    print(key, flush=True)
"""
HOLDER = """
import sys
from valxos.host.settings import Settings
from valxos.office import Office
with Office(Settings()).write():
    print("locked", flush=True)
    sys.stdin.readline()
print("released", flush=True)
sys.stdin.read()
"""


@pytest.mark.slow
def test_sixteen_writers_open_a_new_office_at_once_and_some_are_killed(spawn):
    writers = [spawn(sys.executable, "-c", WRITER, f"w{n}", stdin=-1) for n in range(16)]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        writer.stdin.close()
    confirmed = set()
    for victim in random.Random(1).sample(writers, 5):
        confirmed.add(victim.stdout.readline().strip())
        victim.kill()
    for writer in writers:
        confirmed.update(writer.stdout.read().split())
        assert writer.stderr.read() == ""
    with Office(Settings()) as office:
        assert confirmed <= set(unread(office, "bo"))
        for key in (every := [f"w{writer}-{n}" for writer in range(16) for n in range(12)]):
            send(office, "w", "bo", key, key=key)
        assert sorted(unread(office, "bo")) == sorted(every)
        assert office.db.value("PRAGMA integrity_check") == "ok"


def test_a_wait_for_the_lock_has_a_deadline_and_names_the_holder(office, spawn):
    send(office, "ada", "bo")
    holder = spawn(sys.executable, "-c", HOLDER, stdin=-1)
    holder.stdout.readline()
    with Office(Settings(), patience=0.05) as impatient:
        with pytest.raises(OfficeBusy, match=f"process {holder.pid}"):
            send(impatient, "ada", "bo")
        assert unread(impatient, "bo") == ["hello"]


def test_ctrl_z_stops_a_writer_only_after_it_has_let_go(office, spawn):
    holder = spawn(sys.executable, "-c", HOLDER, stdin=-1, process_group=0)
    holder.stdout.readline()
    holder.send_signal(signal.SIGTSTP)
    print(file=holder.stdin, flush=True)
    wait_until(lambda: os.waitpid(holder.pid, os.WUNTRACED | os.WNOHANG)[0], "it to stop")
    assert send(office, "ada", "bo").seq == 1


def test_the_office_is_private_and_at_rest_is_one_file(home):
    run("sh", "-c", "umask 0; valxos-send --to bo hi")
    root = home / ".valxos-messenger"
    assert {stat.S_IMODE(path.stat().st_mode) for path in (root, *root.rglob("*"))} == {0o700, 0o600}
    assert [path.name for path in root.glob("office.db*")] == ["office.db"]


@pytest.mark.parametrize("content", [b"", b"not a database" * 500, None], ids=["empty", "garbage", "cut"])
def test_a_damaged_file_is_named_and_left_as_it_is(home, content):
    run("valxos-send", "--to", "bo", "hi")
    path = home / ".valxos-messenger/office.db"
    path.write_bytes(damaged := path.read_bytes()[:9000] if content is None else content)
    for command in (("valxos-inbox",), ("valxos-send", "--to", "bo", "hi")):
        done = run(*command, who="bo", code=1)
        assert str(path) in done.err and "restore" in done.err and "count" not in done.json
    assert path.read_bytes() == damaged


def test_an_office_that_cannot_be_made_is_named(home):
    (home / "file").touch()
    assert f"{home}/file" in run("valxos-inbox", env={"VALXOS_MESSENGER_HOME": home / "file/office"}, code=1).err


def test_a_full_disk_refuses_the_letter_and_harms_nothing(office):
    send(office, "ada", "bo")
    office.db.value(f"PRAGMA max_page_count = {office.db.value('PRAGMA page_count')}")
    with pytest.raises(OfficeFailure, match=r"office\.db.*free some disk space"):
        send(office, "ada", "bo", "x" * 100_000)
    assert unread(office, "bo") == ["hello"]


def test_a_newer_format_is_refused_and_an_older_one_is_migrated(home, monkeypatch):
    run("valxos-send", "--to", "bo", "hi")
    monkeypatch.setattr(schema, "MIGRATIONS", (*schema.MIGRATIONS, "next"))
    monkeypatch.setattr(schema, "VERSION", schema.VERSION + 1)
    monkeypatch.setattr(schema, "_script", lambda name: "ALTER TABLE letters ADD COLUMN stamp TEXT;")
    with Office(Settings()) as office:
        assert office.db.rows("SELECT body, stamp FROM letters") == [{"body": "hi", "stamp": None}]
    assert "upgrade VALXOS Messenger" in run("valxos-inbox", code=1).err


@pytest.mark.parametrize(
    "statement",
    [
        *(f"DELETE FROM {table}" for table in ("letters", "events", "peers", "forwards", "rings")),
        "UPDATE letters SET body = 'other'",
        "UPDATE letters SET acked_at = NULL",
        "UPDATE events SET kind = 'other'",
    ],
)
def test_nothing_is_erased_even_by_hand(office, session, statement):
    api = session("api").seat()
    letter = send(office, "ada", "api")
    carry(office)
    ack(office, api, letter)
    acts.forward(office, "op", "old", "new", always=False)
    with closing(sqlite3.connect(office.paths.database)) as db, pytest.raises(sqlite3.IntegrityError):
        db.execute(statement)


def test_the_bell_works_in_an_office_with_a_very_long_and_odd_path(home, spawn):
    env = {"VALXOS_MESSENGER_HOME": home / ("é ?#%" + "x" * 150)}
    waiter = spawn("valxos-inbox", "--wait", "60", who="bo", env=env)
    wait_until(lambda: list(env["VALXOS_MESSENGER_HOME"].glob("run/bells/waiter*")), "the waiter")
    assert run("valxos-send", "--to", "bo", "hi", env=env).json["wake"]["ok"] is True
    assert waiter.wait(60) == 0


@pytest.mark.slow
def test_the_cost_of_reading_does_not_follow_history_or_anothers_backlog(office, session):
    api = session("api").seat()
    sibling = session("api").seat()
    for to in (api.id, sibling.id, "other"):
        send(office, "ada", to)
    before = steps(office, lambda: unread(office, api))
    for to in (sibling.id, "other", api.id):
        letters = [send(office, "ada", to) for _ in range(60)]
    ack(office, api, *letters)
    assert steps(office, lambda: unread(office, api)) <= before + 3
