"""valxos-messenger backup and restore"""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.support import acts, run
from tests.support.broker import Broker
from valxos.host import holders
from valxos.host.settings import Settings
from valxos.model.errors import Problem, Refusal
from valxos.model.letter import Draft
from valxos.model.peer import Caller
from valxos.office import Office
from valxos.store import letters, snapshots
from valxos.upkeep import backups


def quiet(done, whole):
    pass


def post(body):
    with Office(Settings()) as office:
        acts.post_draft(office, Caller(name="ada", origin="a test"), Draft(to=("bo",), body=body))


def bodies():
    with Office(Settings()) as office:
        return [letter.body for letter in letters.select(office.db, "1")]


def scribble(path):
    with open(path, "r+b") as file:
        file.seek(2 * 4096)
        file.write(b"\xff" * 4096)


def execute(path, statement):
    with closing(sqlite3.connect(path)) as connection:
        connection.execute(statement)


@pytest.fixture
def database(home):
    return home / ".valxos-messenger" / "office.db"


@pytest.fixture
def saved(home):
    """A backup of an office with one letter, which has had a second since."""
    post("before")
    with Office(Settings()) as office:
        backups.back_up(office, str(home / "saved.db"), quiet)
    post("after")
    return home / "saved.db"


@pytest.mark.slow
def test_a_backup_is_one_private_file_and_restoring_it_erases_nothing(home):
    post("before")
    path = home / "my backups" / "é #1?.db"
    path.parent.mkdir()
    assert run("valxos-messenger", "backup", path).json["letters"] == 1
    assert (list(path.parent.iterdir()), path.stat().st_mode & 0o777) == ([path], 0o600)
    post("after")
    aside = run("valxos-messenger", "restore", path).json["aside"]
    assert [each["body"] for each in run("valxos-messenger", "search", "before", who="bo").json["messages"]] == bodies()
    assert "Restored 2 letters" in run("valxos-messenger", "restore", aside, "--text").out
    assert bodies() == ["before", "after"]
    with Office(Settings()) as office:
        assert office.db.value("PRAGMA journal_mode") == "wal"


@pytest.mark.slow
def test_a_backup_holds_one_moment_and_blocks_no_writer(office, home, monkeypatch):
    post("x" * 50_000)
    monkeypatch.setattr(snapshots, "_PAGES_AT_A_TIME", 32)
    made = backups.back_up(office, str(home / "b.db"), lambda *_: run("valxos-send", "--to=bo", "hi", who="cy"))
    assert made.letters == 1 and len(bodies()) > 2


def test_a_backup_replaces_a_file_only_by_force_and_never_the_office(saved, database):
    assert run("valxos-messenger", "backup", saved, code=1).json["refus"] == "file-exists"
    assert run("valxos-messenger", "backup", saved, "--force").json["letters"] == 2
    with Office(Settings()) as office:
        for path, words in [
            (database, "own database"),
            (saved.parent, "no place"),
            (saved / "x", "cannot create"),
            (database.with_name("web.env"), "settings"),
        ]:
            with pytest.raises(Refusal, match=words):
                backups.back_up(office, str(path), quiet, replace=True)


@pytest.mark.slow
def test_a_database_that_has_gone_is_no_empty_office_until_one_is_asked_for(saved, database):
    database.unlink()
    for command in (["valxos-inbox"], ["valxos-send", "--to=bo", "hi"], ["facteur", "--once"]):
        assert "has gone" in run(*command, who="bo", code=1).err
    (log := database.with_name("office.db-wal")).write_text("left by a killed process")
    run("valxos-messenger", "install", "--harness", "cursor", code=1)
    log.unlink()
    assert "has gone" in run("valxos-messenger", "backup", saved, "--force", code=1).err
    run("valxos-messenger", "restore", saved)
    assert bodies() == ["before"]
    database.unlink()
    run("valxos-messenger", "install", "--harness", "cursor")
    assert bodies() == []


def test_a_missing_office_is_not_made_in_order_to_back_it_up(home, tree):
    before = tree(home)
    assert "no office" in run("valxos-messenger", "backup", "b.db", code=1).err
    assert tree(home) == before


def test_a_damaged_office_never_replaces_a_good_backup_and_can_be_restored(home, saved, database):
    good = saved.read_bytes()
    scribble(database)
    assert "no backup was made" in run("valxos-messenger", "backup", saved, "--force", code=1).err
    assert (saved.read_bytes(), list(home.glob("saved*"))) == (good, [saved])
    database.write_bytes(b"ruined")
    assert Path(backups.restore(Settings(), str(saved), quiet).aside).read_bytes() == b"ruined"
    assert bodies() == ["before"]


def node_file(path):
    old = Broker(path.parent)
    old.close()
    old.path.replace(path)


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (scribble, "damaged"),
        (lambda path: os.truncate(path, 20_000), "damaged"),
        (lambda path: path.write_text("some notes\n" * 20), "is no backup"),
        (lambda path: path.write_bytes(b""), "holds no office"),
        (lambda path: execute(path, "PRAGMA user_version = 99"), "upgrade first"),
        (node_file, "as broker.db"),
        (os.unlink, "not a readable file"),
    ],
)
def test_a_bad_backup_is_refused_before_the_office_is_touched(saved, database, spoil, words):
    spoil(saved)
    with pytest.raises(Problem, match=words):
        backups.restore(Settings(), str(saved), quiet)
    assert (list(database.parent.glob("office.db*")), bodies()) == ([database], ["before", "after"])


def test_a_restore_is_refused_under_a_live_writer_and_keeps_a_dead_ones_last_commit(saved, database, holder):
    writer = holder(database, "INSERT INTO places VALUES ('/shop', 'shop')")
    assert run("valxos-messenger", "restore", saved, code=1).json["pids"] == [writer.pid]
    writer.kill()
    writer.wait()
    aside = backups.restore(Settings(), str(saved), quiet).aside
    assert bodies() == ["before"]
    backups.restore(Settings(), aside, quiet)
    with Office(Settings()) as office:
        assert office.db.value("SELECT name FROM places") == "shop"


def test_a_writer_that_slips_in_after_the_check_stops_the_restore(saved, database, holder, monkeypatch):
    writers, late = holders.writers, []

    def then_one_comes(files):
        found = writers(files)
        late[:] = late or [holder(database)]
        return found

    monkeypatch.setattr(holders, "writers", then_one_comes)
    with pytest.raises(Refusal, match="is open in"):
        backups.restore(Settings(), str(saved), quiet)
    assert bodies() == ["before", "after"]


def test_a_backup_can_be_restored_where_there_is_no_office(home, saved):
    elsewhere = {"VALXOS_MESSENGER_HOME": home / "new" / "office"}
    assert run("valxos-messenger", "restore", saved, env=elsewhere).json["aside"] is None
    assert run("valxos-inbox", who="bo", env=elsewhere).json["count"] == 1
