"""The Node program's broker.db is adopted by itself, and goes on being followed."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest

from tests.support import acts, run, wait_until
from tests.support.broker import AT, AT_MS, HISTORY, Broker
from valxos.host import bell, failures
from valxos.model.letter import Draft
from valxos.model.peer import Caller
from valxos.model.reports import Selection
from valxos.office import Office
from valxos.office.mail import history, send
from valxos.store import events, forwards, letters, peers, tables
from valxos.upkeep import broker_file, legacy
from valxos.upkeep.imports import adopting
from valxos.upkeep.imports.broker import BATCH_ROWS
from valxos.views import reasons

ADA, BO = Caller(name="ada", origin="a test"), Caller(name="bo", origin="a test")


def stored(office):
    return letters.select(office.db, "1 ORDER BY seq")


def timeline(office, letter_id):
    return list(map(reasons.happening, events.of_letter(office.db, letters.by_id(office.db, letter_id))))


def settle(broker):
    broker.close()
    os.utime(broker.path, (1e9, 1e9))


@pytest.mark.parametrize("version", HISTORY)
def test_every_schema_is_adopted_whole_and_left_as_it_was(office, version):
    old = Broker(office.paths.root, version)
    old.letter("done", seq=4, created_at=AT, delivered_at=AT, acked_at=AT, subject="Parser", thread_id="t")
    old.letter("open", seq=9, priority="high", msg_type="task", injected_at="2026-10-18T09:15:02.123456Z")
    old.add("delivery_events", msg_id="done", agent_id="bo", event_type="created", detail_json='{"sender":"ada"}')
    old.add("delivery_events", msg_id="done", agent_id="bo", event_type="mcp_inbox_delivered")
    old.add("delivery_events", msg_id="done", agent_id="bo", event_type="acked", event_at=AT)
    if version >= 2:
        old.add("peers", id="bo", description="parser work", status="busy")
    if version >= 3:
        old.chair("ada", "7c1e09aa-1", is_primary=1)
        old.sql("UPDATE messages SET carried_at = ?", (AT,))
    if version >= 4:
        old.add("anciens_noms", ancien_nom="bob", lignee="bo", note="renamed", depose_at=AT)
    if version >= 6:
        old.sql("UPDATE anciens_noms SET prioritaire = 1")
    if version >= 7:
        old.add("tables", nom="crew", creee_le=AT, modifiee_le=AT)
        old.add("table_membres", nom_table="crew", adresse="bo")
        old.add("table_membres", nom_table="crew", adresse="cy", retire_le=AT)
        old.sql("UPDATE messages SET envoi_id = 'envoi-1', reponse_a = 'done' WHERE msg_id = 'open'")
    old.close()
    before = old.path.read_bytes()

    assert legacy.catch_up(office) is None

    done, waiting = stored(office)
    assert (done.seq, done.subject, done.thread, done.created_at, done.acked_at) == (4, "Parser", "t", AT_MS, AT_MS)
    assert (waiting.seq, waiting.priority, waiting.type, waiting.injected_at) == (9, "high", "task", AT_MS)
    assert (waiting.acked_at, waiting.raw, waiting.carried_at) == (None, None, AT_MS if version >= 3 else None)
    assert (waiting.batch, waiting.reply_to) == (("envoi-1", "done") if version >= 7 else (None, None))
    assert timeline(office, "done") == ["posted by ada", "shown to bo (mcp inbox)", "acknowledged by bo"]
    assert [found.id for found in history.page(office, BO, Selection(query="parser")).letters] == ["done"]
    everyone = [("ada#7c1e09aa-1", "dead", True)] * (version >= 3) + [("bo", "active", False)] * (version >= 2)
    assert [(peer.id, peer.status, peer.designated) for peer in peers.everyone(office.db)] == everyone
    filed = [(each.old, each.new, each.always, each.filed_at) for each in forwards.in_force(office.db)]
    assert filed == [("bob", "bo", version >= 6, AT_MS)] * (version >= 4)
    assert [(table.name, table.members) for table in tables.every(office.db)] == [("crew", ("bo",))] * (version >= 7)
    assert old.path.read_bytes() == before
    assert [path.name for path in Path(office.paths.root).glob("broker.db*")] == ["broker.db"]


def test_the_first_command_in_an_old_office_shows_its_mail(home):
    old = Broker(home / ".cc2cc-v2", 6)
    old.letter("m-1")
    old.close()
    assert [each["body"] for each in run("valxos-inbox", who="bo").json["messages"]] == ["on m-1"]
    assert run("valxos-inbox", "--ack", "m-1", who="bo").json["acked"]
    assert run("valxos-inbox", who="bo").json["count"] == 0


def test_unknown_columns_and_values_are_kept(office, broker):
    for table in ("messages", "peers", "delivery_events"):
        broker.sql(f"ALTER TABLE {table} ADD COLUMN colour")
    broker.letter("odd", colour="red", priority="URGENT", msg_type="Task", created_at="soon", raw_json='{"a":1}')
    broker.letter("plain", raw_json='{"a": 1}')
    broker.letter("quiet", sans_reveil=1)
    broker.add("peers", id="bo", colour="blue")
    broker.add("delivery_events", msg_id="odd", event_type="painted", colour="green", detail_json="{broken")
    legacy.catch_up(office)
    odd, plain, quiet = stored(office)
    assert (odd.priority, odd.type, odd.created_at) == ("normal", "task", office.now())
    assert json.loads(odd.raw) == {"raw_json": {"a": 1}, "colour": "red", "priority": "URGENT", "created_at": "soon"}
    assert plain.raw == '{"a": 1}'
    assert not quiet.insists(office.now())
    assert json.loads(peers.by_id(office.db, "bo").raw) == {"colour": "blue"}
    painted = events.of_letter(office.db, odd)[-1]
    assert (painted.kind, painted.detail) == ("painted", {"detail": "{broken", "colour": "green"})


def test_whatever_another_program_wrote_can_be_read_and_acknowledged(office, broker):
    broker.letter("", body="")
    broker.letter("line\nbreak", recipient=" bo ", sender="", subject="s" * 900, priority=None)
    broker.letter("x" * 5000, body=b"\xff\x00 bytes", created_at=1792314902)
    broker.letter("zone", created_at="2026-10-18 11:15:02.123+02:00", acked_at="")
    broker.sql("INSERT INTO messages (msg_id, sender, recipient, body) VALUES (7, 'ada', 'bo', CAST(x'e9' AS TEXT))")
    listed = run("valxos-inbox", who="bo").json["messages"]
    assert [each["body"] for each in listed] == ["", "on line\nbreak", "\ufffd\0 bytes", "on zone", "\ufffd"]
    assert [each["created_at"] for each in listed[2:4]] == ["2026-10-18T09:15:02.000Z", AT]
    assert len(acts.ack(office, BO, *[each["msg_id"] for each in listed])) == 5


def test_what_old_processes_do_later_is_picked_up_once_and_rings_the_bell(office, broker, cleanup):
    broker.letter("first")
    legacy.catch_up(office)
    listener = bell.Listener(office.paths, bell.WATCHER, bell.name_topic("bo"))
    cleanup(listener.close)
    broker.letter("second")
    broker.sql("UPDATE messages SET acked_at = ?, delivered_at = ? WHERE msg_id = 'first'", (AT, AT))
    broker.add("delivery_events", msg_id="first", agent_id="bo", event_type="acked")
    for _ in range(3):
        legacy.catch_up(office)
    assert [(each.id, each.acked_at) for each in stored(office)] == [("first", AT_MS), ("second", None)]
    assert timeline(office, "first") == ["posted by ada", "acknowledged by bo"]
    assert listener.wait(5)


def test_what_was_done_here_is_not_undone_by_the_next_look(office, broker):
    broker.letter("m-1")
    broker.add("anciens_noms", ancien_nom="bob", lignee="bo")
    legacy.catch_up(office)
    (acked,) = acts.ack(office, BO, *["m-1"])
    acts.end_forward(office, "bo", "bob")
    broker.sql("UPDATE messages SET acked_at = ?", (AT,))
    legacy.catch_up(office)
    assert (stored(office)[0].acked_at, forwards.in_force(office.db)) == (acked.acked_at, [])
    broker.sql("UPDATE anciens_noms SET lignee = 'cy'")
    legacy.catch_up(office)
    assert [each.new for each in forwards.in_force(office.db)] == ["cy"]


def test_a_forward_that_would_make_a_loop_here_is_left_out(office, broker):
    acts.forward(office, "ada", "a", "b", always=False)
    broker.add("anciens_noms", ancien_nom="B", lignee="a")
    broker.add("anciens_noms", ancien_nom="API", lignee="api")
    legacy.catch_up(office)
    assert [each.old for each in forwards.in_force(office.db)] == ["a"]


def test_two_letters_with_one_id_are_both_kept(office, broker):
    acts.post_draft(office, ADA, Draft(to=("bo",), body="written here", key="build-1"))
    broker.letter("build-1", body="written there")
    legacy.catch_up(office)
    broker.sql("UPDATE messages SET acked_at = ?", (AT,))
    legacy.catch_up(office)
    ours, theirs = stored(office)
    assert (ours.body, ours.acked_at, theirs.body, theirs.acked_at) == ("written here", None, "written there", AT_MS)
    assert theirs.id.startswith("build-1~")


def test_a_file_put_back_from_an_older_copy_loses_nothing_and_makes_no_twins(office, broker, home):
    broker.letters(2)
    broker.close()
    shutil.copy(broker.path, home / "older")
    later = Broker(office.paths.root)
    for number in (3, 4):
        later.letter(f"m-{number}")
        later.add("delivery_events", msg_id=f"m-{number}", event_type="acked")
    later.close()
    legacy.catch_up(office)
    shutil.copy(home / "older", broker.path)
    again = Broker(office.paths.root)
    again.letter("new")
    again.add("delivery_events", msg_id="new", event_type="noted", event_at="2100-01-01T00:00:00Z")
    again.close()
    legacy.catch_up(office)
    assert [each.id for each in stored(office)] == ["m-1", "m-2", "m-3", "m-4", "new"]
    assert (len(timeline(office, "m-1")), timeline(office, "new")[1:]) == (2, ["noted"])


def test_an_office_loads_no_importer_for_a_file_that_is_missing_or_unchanged(office, home):
    def modules():
        done = run(sys.executable, "-X", "importtime", "-m", "valxos", "inbox", who="bo")
        return {line.rpartition("|")[2].strip() for line in done.err.splitlines()}

    bare = modules()
    old = Broker(office.paths.root)
    old.letter("m-1", acked_at=AT)
    settle(old)
    assert "valxos.upkeep.imports.adopting" in modules() - bare
    assert modules() - bare == {"valxos.upkeep.broker_file", "valxos.store.adoption"}


def test_a_write_that_leaves_the_files_size_and_time_alone_is_not_missed(office, broker):
    broker.letter("m-1")
    broker.close()
    legacy.catch_up(office)
    before = broker.path.stat()
    again = Broker(office.paths.root)
    again.letter("m-2")
    again.close()
    os.utime(broker.path, ns=(before.st_atime_ns, before.st_mtime_ns))
    legacy.catch_up(office)
    assert len(stored(office)) == 2


def test_a_writer_that_arrives_during_a_pass_disturbs_nothing(office, broker):
    broker.letters(2 * BATCH_ROWS + 1)
    broker.close()

    def rewrite(done, whole):
        if done == BATCH_ROWS:
            old = Broker(office.paths.root)
            old.sql("UPDATE messages SET subject = printf('%400s', 'x')")
            old.sql("VACUUM")
            old.close()

    assert legacy.catch_up(office, progress=rewrite) is None
    assert [each.id for each in stored(office)] == [f"m-{n}" for n in range(1, 2 * BATCH_ROWS + 2)]
    assert stored(office)[-1].subject == "x"


@pytest.mark.slow
def test_a_hook_takes_a_few_letters_but_leaves_a_long_import_to_others(office, broker, session):
    broker.letters(BATCH_ROWS + 1)
    api = session("api")
    api.hook("SessionStart")
    assert stored(office) == []
    legacy.catch_up(office)
    broker.letter("late", recipient="api", body="From an old process.")
    wait_until(lambda: "From an old process." in api.hook("UserPromptSubmit", prompt="go"), "the letter in a hook")


def test_a_locked_office_puts_the_adoption_off_and_fails_no_reader(office, broker):
    broker.letter("m-1")
    with Office(office.settings, patience=0.01) as impatient, office.write():
        assert "not adopted yet" in legacy.catch_up(impatient)
    assert (legacy.catch_up(office), len(stored(office))) == (None, 1)


def test_an_interrupted_import_lets_mail_through_and_goes_on_where_it_stopped(office, broker):
    broker.letters(BATCH_ROWS + 50)

    def interrupt(done, whole):
        if done < whole:
            with Office(office.settings, patience=0.01) as other, other.write() as write:
                send.post(write, ADA, Draft(to=("cy",), body="between two batches"))
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        legacy.catch_up(office, progress=interrupt)
    assert len(stored(office)) == BATCH_ROWS + 1
    legacy.catch_up(office)
    adopted = [each.id for each in stored(office) if each.recipient == "bo"]
    assert adopted == [f"m-{n + 1}" for n in range(BATCH_ROWS + 50)]


@pytest.mark.slow
def test_several_processes_may_start_the_import_at_once_and_be_killed(office, broker, spawn):
    count = 16 * BATCH_ROWS
    broker.letters(count)
    victim = spawn("valxos-peers")
    wait_until(lambda: history.last_seq(office), "the import to begin")
    victim.kill()
    readers = [spawn("valxos-messenger", "history", "--limit=1", who="bo") for _ in range(3)]
    assert [json.load(reader.stdout)["messages"][0]["seq"] for reader in readers] == [count] * 3
    assert [(each.seq, each.id) for each in stored(office)] == [(n, f"m-{n}") for n in range(1, count + 1)]
    assert events.last_id(office.db) == 2 * count + 1  # and bo's card


@pytest.mark.parametrize("damage", [lambda data: b"no database" * 99, lambda data: data[: len(data) // 2]])
def test_a_damaged_file_is_named_and_stops_no_mail_and_is_adopted_once_mended(office, broker, damage):
    broker.letters(50)
    broker.close()
    sound = broker.path.read_bytes()
    broker.path.write_bytes(damage(sound))
    settle(broker)
    sent = run("valxos-send", "--to", "cy", "hello", who="ada")
    assert sent.json["sent"] and str(broker.path) in sent.err and "put a sound copy" in sent.err
    assert legacy.catch_up(office) == broker_file.last_adoption(office.db)["trouble"]
    assert [entry["error"] for entry in failures.since(office.paths, 0)] == [legacy.catch_up(office)]
    broker.path.write_bytes(sound)
    assert (legacy.catch_up(office), len(stored(office)), broker_file.last_adoption(office.db)["trouble"]) == (
        None,
        51,
        None,
    )


@pytest.mark.parametrize("table", ["peers", adopting.EVENTS])
def test_one_damaged_table_does_not_keep_the_letters_back(office, broker, table):
    broker.letters(3)
    (page,) = broker.sql("SELECT rootpage FROM sqlite_master WHERE name = ?", (table,)).fetchone()
    broker.close()
    with broker.path.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)
    assert "malformed" in legacy.catch_up(office)
    assert len(stored(office)) == 3


def test_a_file_that_has_been_emptied_is_not_taken_for_a_sound_one(office, broker):
    broker.letter("m-1")
    broker.close()
    legacy.catch_up(office)
    broker.path.write_bytes(b"")
    assert "no table of messages" in legacy.catch_up(office)
