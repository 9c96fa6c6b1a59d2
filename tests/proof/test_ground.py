"""Long-lived processes, when the office is removed, restored or migrated under them, or its disk fails."""

import errno
import fcntl
import os
import shutil
import sqlite3
import sys
from contextlib import closing
from unittest import mock

import pytest

from tests.client.ways import Python, Refused, Route, Tool
from tests.core.test_store import WRITER
from tests.release import release
from tests.support import acts, run, wait_until
from tests.support.acts import send, unread
from tests.support.guichet import data_of
from valxos import harnesses
from valxos.host import bell, files, singleton
from valxos.host.settings import Settings
from valxos.model.errors import AfterCommit, OfficeBusy, OfficeReplaced, Refusal
from valxos.office import Office
from valxos.store import schema
from valxos.upkeep import backups
from valxos.upkeep.doctor import Visit, examine

pytestmark = pytest.mark.slow


def quietly(done, whole):
    pass


def back_up(home):
    with Office(Settings()) as office:
        backups.back_up(office, str(home / "backup.db"), quietly)


def remove(home):
    """In one step, as live processes keep writing their logs there."""
    shutil.rmtree((home / ".valxos-messenger").rename(home / "removed"), ignore_errors=True)


def restore(home):
    backups.restore(Settings(), str(home / "backup.db"), quietly)


def post(*arguments, **fields):
    with Office(Settings()) as office:
        return send(office, *arguments, **fields)


def mail_of(name):
    with Office(Settings()) as office:
        return unread(office, name)


def by_hand(script):
    with closing(sqlite3.connect(Settings().paths.database)) as db:
        db.executescript(script)


def is_listening(role, topic):
    return bell.Bells(Settings().paths).is_listening(role, topic)


@pytest.mark.parametrize("way", [Tool, Route, Python])
def test_a_door_fails_while_the_office_is_gone_follows_a_restore_and_stops_at_a_newer_format(home, cleanup, way):
    ada = way()
    cleanup(ada.close)
    ada.send("kept", to="bo")
    back_up(home)
    post("bo", "ada", "went with the folder")
    remove(home)
    for _ in range(2):
        with pytest.raises(Refused, match="office-failure"):
            ada.send("into the void", to="bo")
    assert not os.path.exists(Settings().paths.database)
    restore(home)
    post("bo", "ada", "new")
    ada.send("after", to="bo")
    assert (ada.history("bo"), mail_of("bo")) == (["after", "new", "kept"], ["kept", "after"])
    by_hand(f"PRAGMA user_version = {schema.VERSION + 1}")
    for call in (lambda: ada.send("too late", to="bo"), lambda: ada.stage("any")):
        with pytest.raises(Refused, match="office-too-new"):
            call()


def test_a_wait_in_progress_fails_when_its_file_goes_and_still_says_what_it_stored(home, spawn):
    asker = spawn("valxos-send", "--to", "bo", "--msg-id", "q", "--wait", 600, "ready?", who="ada")
    wait_until(lambda: is_listening("waiter", "name-ada"), "the asker")
    reader = spawn("valxos-inbox", "--wait", 600, who="cy")
    wait_until(lambda: is_listening("waiter", "name-cy"), "the reader")
    (home / ".valxos-messenger/run").rename(home / "cleared")
    wait_until(lambda: is_listening("waiter", "name-ada") and is_listening("waiter", "name-cy"), "their new bells")
    remove(home)
    assert (asker.wait(60), reader.wait(60)) == (5, 1)
    said = asker.stderr.read()
    assert "stored (q), but then" in said and "may have gone" in said and "office-replaced" in reader.stdout.read()


def test_a_call_does_not_go_on_in_a_file_that_another_call_has_opened(home, office):
    waiting = acts.clerk(office, "ada")
    back_up(home), remove(home), restore(home)
    send(office, "bo", "ada")
    with pytest.raises(OfficeReplaced), waiting.read():
        pass


def test_a_write_is_not_confirmed_if_its_file_went_meanwhile(home, office):
    back_up(home)
    with pytest.raises(OfficeReplaced), acts.clerk(office) as clerk, clerk.write() as (write, _):
        write.record("note", "ada")
        remove(home), restore(home)


def test_daemons_serve_a_restored_office_and_hold_their_locks_in_it(home, session, spawn):
    api = session("api")
    api.seat()
    spawn("facteur", "--quiet")
    monitor = spawn("valxos-monitor", who="bo")
    wait_until(lambda: is_listening("courier", "all") and is_listening("printer", "name-bo"), "both")
    back_up(home), remove(home), restore(home)
    post("ada", "api,bo", "after the restore")
    assert api.rings(1) and "after the restore" in monitor.stdout.readline()
    wait_until(lambda: singleton.note(Settings().paths, "facteur"), "the Facteur's lock and note")
    run("facteur", code=3)


def test_writers_still_exclude_each_other_after_run_is_removed(office):
    shutil.rmtree(office.paths.file("run"))
    by_our_lock = pytest.raises(OfficeBusy, match=f"process {os.getpid()}")  # SQLite's own names no process
    with Office(Settings(), patience=0.01) as newcomer, office.write(), by_our_lock:
        send(newcomer, "ada", "bo")


def test_a_daemon_whose_lock_was_removed_gives_way_to_a_quicker_one(office, monkeypatch):
    monkeypatch.setattr(singleton, "WATCH_SECONDS", 0.01)
    gave_way, database = mock.Mock(), office.paths.database
    with singleton.kept(office.paths, "web", on_rival=gave_way):
        os.rename(database, f"{database}.away")  # with no office, it takes no lock
        os.unlink(singleton.lock_file(office.paths, "web"))
        with singleton.sole(office.paths, "web"):
            os.rename(f"{database}.away", database)
            wait_until(lambda: gave_way.called, "the older one to give way")


def test_an_unreadable_house_or_a_broken_chair_stops_no_other_mail(home, office, session, monkeypatch):
    good, bad = session("good", house=home / "other"), session("bad", house=home / "other")
    good.seat(), bad.seat()
    (home / ".claude").mkdir(exist_ok=True)
    (home / ".claude/sessions").symlink_to("sessions")  # a loop, which even root cannot read
    office.settings.env["VALXOS_MAISONS"] = f"{home}/.claude:{home}/other"
    assert acts.post(office, "ada", "nobody").letters[0].blocker.code == "unknown"
    send(office, "ada", "bad", priority="critical"), send(office, "ada", "good")
    harness = type(harnesses.DIRECT)
    real = harness.presence
    monkeypatch.setattr(harness, "presence", lambda *a: 1 / 0 if a[2].lineage == "bad" else real(*a))
    assert acts.carry(office) == {"rung": 1} and good.rings(1)


def test_no_session_is_looked_at_under_the_lock_and_a_stale_plan_rings_nobody(office, session, monkeypatch):
    api = session("api").seat()
    letter, harness, under_lock = send(office, "ada", "api"), type(harnesses.DIRECT), []
    real = harness.presence

    def presence(*arguments):
        under_lock.append(files.is_locked(office.paths.file("run", "write.lock")))
        if len(under_lock) == 1:
            acts.withdraw(office, "ada", letter.id)
        return real(*arguments)

    monkeypatch.setattr(harness, "presence", presence)
    assert acts.carry(office) == {}
    send(office, "ada", api.id)
    assert acts.carry(office) == {"rung": 1} and not any(under_lock)


def test_one_failed_sync_stops_every_confirmation_while_a_reader_keeps_the_old_log(office):
    with Office(Settings(), patience=0.01) as other, closing(sqlite3.connect(office.paths.database)) as reader:
        with mock.patch("valxos.store.log._flush", side_effect=OSError(errno.EIO, "I/O")), pytest.raises(AfterCommit):
            send(office, "ada", "bo", "one")
        reader.executescript("BEGIN; SELECT count(*) FROM letters")
        with pytest.raises(AfterCommit, match=r"stored \(m2\), not synced.*a long read"):
            send(other, "ada", "bo", "two", key="m2")
        reader.rollback()
        send(other, "ada", "bo", "two", key="m2")
    assert unread(office, "bo") == ["one", "two"] and not os.path.exists(office.paths.unsynced)


@pytest.mark.parametrize(("number", "falls_back"), [(errno.ENOTSUP, True), (errno.EINVAL, True), (errno.EIO, False)])
def test_a_volume_without_a_full_sync_gets_a_plain_one(office, monkeypatch, number, falls_back):
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    with mock.patch("fcntl.fcntl", side_effect=OSError(number, "no")), mock.patch("os.fsync") as plain:
        try:
            is_confirmed = bool(send(office, "ada", "bo"))
        except AfterCommit:
            is_confirmed = False
    assert is_confirmed == plain.called == falls_back


@pytest.mark.parametrize(
    "damage", ["DROP TABLE forwards", "ALTER TABLE letters DROP COLUMN raw", "PRAGMA user_version = 1"]
)
def test_tables_that_do_not_match_the_format_number_get_a_remedy_that_works(home, damage):
    post("ada", "bo", "kept")
    back_up(home)
    by_hand(damage)
    shutil.copy(Settings().paths.database, home / "broken.db")
    assert "valxos-messenger restore" in run("valxos-send", "--to", "bo", "hi", who="ada", code=1).err
    with Visit(Settings()) as visit:
        remedies = [each.remedy for each in examine(visit, ["schema", "sessions", "mail"]) if each.status == "failed"]
    assert remedies and all("valxos-messenger restore" in each for each in remedies)
    good = (home / "backup.db").read_bytes()
    run("valxos-messenger", "backup", "--force", home / "backup.db", code=1)
    assert (home / "backup.db").read_bytes() == good
    with pytest.raises(Refusal, match="is damaged"):
        backups.restore(Settings(), str(home / "broken.db"), quietly)
    restore(home)
    assert mail_of("bo") == ["kept"]


def test_many_migrate_at_once_under_a_guichet_of_the_release_whose_answers_stay_true(home, guichet, spawn):
    old = guichet(command=release().command("valxos-messenger", "mcp"), who="ada")
    old.call("send", to="bo", body="before", msg_id="before")
    asking = old.begin("send", to="bo", body="ready?", msg_id="q", wait_seconds=600)
    wait_until(lambda: is_listening("waiter", "name-ada"), "the question")
    writers = [spawn(sys.executable, "-c", WRITER, f"w{n}", stdin=-1) for n in range(6)]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        writer.stdin.close()
    during = [old.call("send", to="bo", body=f"during {n}", msg_id=f"during {n}")["msg_id"] for n in range(5)]
    assert [(writer.stderr.read(), writer.wait(60)) for writer in writers] == [("", 0)] * 6
    confirmed = [key for writer in writers for key in writer.stdout.read().split()]
    with Office(Settings()) as office:
        assert sorted(unread(office, "bo")) == sorted(["before", "ready?", *during, *confirmed])
        answer = send(office, "bo", reply_to="q", body="yes, zeppelin")
        assert data_of(asking.result(60))["reply"]["body"] == "yes, zeppelin"
        assert [each["msg_id"] for each in old.call("inbox")["messages"]] == [answer.id]
        assert old.call("ack", msg_id=answer.id)["acked"] and unread(office, "ada") == []
        assert old.call("history", query="zeppelin")["count"] == 1
        assert old.call("letter", msg_id="q")["stage"] == "acked"
        assert old.call("table", action="create", name="team", members=["bo"])["members"] == ["bo"]
        assert old.call("register", description="old")["peer"]["description"] == "old"
        assert "bo" in [peer["id"] for peer in old.call("list_peers")["peers"]]
        again = old.call("letter", msg_id="before", action="resend", to="cy")
        assert unread(office, "cy") == ["before"] and old.call("letter", msg_id=again["msg_id"], action="withdraw")
        # It cannot read an index that many letters share. It must fail, and not say that there is no such letter.
        send(office, "bo", "cy,ada", "airship " * 50_000)
        assert old.raw("history", query="airship").is_error
        assert old.call("inbox")["messages"][0]["body"].startswith("airship airship")
        assert office.db.value("PRAGMA integrity_check") == "ok"


@pytest.mark.parametrize("column", ["peers.description", "peers.ring_failed", "events.detail"])
def test_a_column_that_only_a_read_misses_gets_that_remedy_too(column):
    post("ada", "bo", key="kept")
    by_hand("ALTER TABLE {} DROP COLUMN {}".format(*column.split(".")))
    assert "valxos-messenger restore" in run("valxos-messenger", "status", "kept", who="ada", code=1).err
