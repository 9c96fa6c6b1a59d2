"""valxos-migrate-home"""

import json
import os
import pty
import signal
import sys

import pytest

from tests.support import acts, run
from tests.support.broker import Broker
from valxos.host.paths import MARKER
from valxos.host.settings import Settings
from valxos.model.errors import Refusal
from valxos.model.letter import Draft
from valxos.model.peer import Caller
from valxos.office import Office
from valxos.upkeep import relocation

LATE = "INSERT INTO messages (msg_id, sender, recipient, body) VALUES ('late', 'ada', 'bo', 'only in the WAL')"


@pytest.fixture
def source(home):
    """An old office that both programs have written to."""
    folder = home / ".cc2cc-v2"
    old = Broker(folder, 6)
    old.letter("m-1")
    old.close()
    with Office(Settings()) as office:
        acts.post_draft(office, Caller(name="ada", origin="a test"), Draft(to=("bo",), body="from Python"))
    (folder / "logs").mkdir()
    (folder / "logs" / "ada.log").write_text("a line\n")
    os.utime(folder / "logs" / "ada.log", (1e9, 1e9))
    (home / "dotfile").write_text("VALXOS_WEB_PORT=8790\n")
    (folder / "web.env").symlink_to("../dotfile")
    os.mkfifo(folder / "logs" / "pipe")
    return folder


@pytest.fixture
def target(home):
    return home / ".valxos-messenger"


def bodies():
    inbox = run("valxos-inbox", who="bo")
    assert inbox.err == ""
    return {each["body"] for each in inbox.json["messages"]}


@pytest.mark.parametrize("flags", [(), ("--dry-run", "--apply")])
def test_a_dry_run_reports_and_writes_nothing(home, source, tree, flags):
    before = tree(home)
    found = run("valxos-migrate-home", *flags, env={"VALXOS_MESSENGER_HOME": "ignored"}).json
    assert (found["mode"], found["copied"], found["marker"], found["fichiers"]) == ("dry-run", False, None, 4)
    assert (found["ignores"], found["operator_missing_in_web_env"]) == (["run", "logs/pipe"], True)
    assert found["links_leaving_office"] == [{"path": "web.env", "target": "../dotfile"}]
    assert tree(home) == before


def test_the_copy_becomes_the_office_and_the_source_stays_as_it_was(source, target, tree):
    before = tree(source)
    found = run("cc2cc-migrate-home", "--apply").json
    assert (found["integrity"], found["db_copied_by"], found["marker"]) == ("ok", "file-copy", str(target / MARKER))
    assert [path.stat().st_mode & 0o777 for path in (target, target / "broker.db")] == [0o700, 0o600]
    assert ((target / "logs" / "ada.log").stat().st_mtime, os.readlink(target / "web.env")) == (1e9, "../dotfile")
    assert bodies() == {"on m-1", "from Python"}
    assert tree(source) == before
    assert "is an office already" in run("valxos-migrate-home", "--apply", code=2).err


def test_mail_that_a_killed_writer_left_in_the_wal_is_copied(source, holder, tree):
    writer = holder(source / "broker.db", LATE)
    writer.kill()
    writer.wait()
    before = tree(source)
    found = run("valxos-migrate-home", "--apply").json
    assert (found["db_copied_by"], found["source_sidecars_created"]) == ("sqlite-backup", [])
    assert "only in the WAL" in bodies()
    assert tree(source) == before


@pytest.mark.parametrize("name", relocation.DATABASES)
def test_a_writer_of_either_database_is_named_and_not_forced(source, target, holder, name):
    writer = holder(source / name)
    error = run("valxos-migrate-home", "--apply", "--force", code=2).err
    assert error.startswith("office migration refused:") and f"pid {writer.pid}" in error
    assert not target.exists()


def test_a_writer_that_comes_and_goes_during_the_copy_is_noticed(home, source, target):
    def write(done, whole):
        if done == whole:
            old = Broker(source)
            old.letter("late", body="x" * 9000)
            old.close()

    with pytest.raises(Refusal, match="written to during the copy"):
        relocation.carry_out(relocation.plan(source, target, force=False), write)
    assert list(home.glob(".valxos-messenger*")) == []


def test_force_sets_an_occupied_target_aside(source, target):
    target.mkdir()
    (target / "mine").write_text("kept")
    assert "--force" in run("valxos-migrate-home", code=2).err
    aside = run("valxos-migrate-home", "--apply", "--force").json["aside"]
    assert (os.listdir(aside), (target / "mine").exists(), (target / MARKER).exists()) == (["mine"], False, True)


@pytest.mark.slow
def test_it_can_be_run_again_after_being_killed(home, source, target):
    script = (
        "import os, pathlib, sys; from valxos.upkeep.relocation import carry_out, plan;"
        "carry_out(plan(*map(pathlib.Path, sys.argv[1:]), force=False), lambda *_: os.kill(os.getpid(), 9))"
    )
    run(sys.executable, "-c", script, source, target, code=-signal.SIGKILL)
    assert Settings().paths.root == str(source)
    run("valxos-migrate-home", "--apply")
    assert bodies() == {"on m-1", "from Python"}
    assert list(home.glob(".valxos-messenger*")) == [target]


@pytest.mark.parametrize(
    ("flags", "code", "words"),
    [
        (("--source", "nowhere"), 1, "not a folder"),
        (("--target", ".cc2cc-v2/inner"), 1, "inside it"),
        (("--target=~", "--force"), 1, "source is inside"),
        (("--target", "link", "--force"), 2, "by a link"),
        (("--target", "theirs"), 1, "something else is there"),
        (("--target", ""), 2, "is empty"),
    ],
)
def test_places_that_make_no_sense_are_refused_with_nothing_touched(home, source, tree, flags, code, words):
    (home / "link").symlink_to(source)
    (home / "theirs.migrating" / "notes").mkdir(parents=True)
    before = tree(home)
    assert words in run("valxos-migrate-home", "--apply", *flags, code=code).err
    assert tree(home) == before


def test_a_damaged_database_fails_the_copy_and_leaves_no_target(home, source):
    with (source / "office.db").open("r+b") as file:
        file.seek(4096)
        file.write(b"\xff" * 4096)
    error = run("valxos-migrate-home", "--apply", code=1).err
    assert error.startswith("office migration failed:") and "office.db" in error
    assert list(home.glob(".valxos-messenger*")) == []


def test_the_guard_keeps_it_off_the_default_office(source, target):
    run("valxos-migrate-home", "--apply", env={"VALXOS_GARDE_BUREAU": "1"}, code=2)
    assert not target.exists()


def test_a_terminal_sees_progress_which_then_goes_away(source, spawn):
    screen, terminal = pty.openpty()
    process = spawn("valxos-migrate-home", "--apply", stderr=terminal)
    assert json.load(process.stdout)["copied"]
    shown = os.read(screen, 65536)
    os.close(screen)
    os.close(terminal)
    assert shown.startswith(b"\rCopying: ") and shown.endswith(b"\r\x1b[K")
