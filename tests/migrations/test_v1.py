"""valxos-migrate-v1"""

import json

import pytest

from tests.support import acts, run
from valxos.store import letters, peers
from valxos.upkeep.imports import v1

LETTER = {
    "id": "m-7",
    "from": "alice",
    "to": "bob",
    "type": "task",
    "priority": "high",
    "replyTo": "m-3",
    "timestamp": "2026-05-02T08:00:00Z",
    "content": {"text": "Rerun the parser tests, José."},
}
TEXT = json.dumps(LETTER, indent=2, ensure_ascii=False)


@pytest.fixture
def put(home):
    def write(name, content):
        path = home / ".cc2cc" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return path

    return write


@pytest.fixture
def migrate(home, office):
    return lambda: v1.run(str(home / ".cc2cc"), office, lambda *_: None)


def stored(office):
    return letters.select(office.db, "1 ORDER BY seq")


@pytest.mark.parametrize("flags", [(), ("--apply", "--dry-run")])
def test_a_dry_run_reports_and_writes_nothing(home, put, tree, flags):
    put("to-bob/inbox/0007.json", LETTER)
    put("to-bob/inbox/0008.json", b"{")
    put("status/bob-heartbeat.json", {"agent": "bob"})
    before = tree(home)
    found = run("valxos-migrate-v1", *flags).json
    counts = [found[key] for key in ("discoveredMessages", "importableMessages", "importedMessages", "discoveredPeers")]
    assert (found["mode"], found["v1Root"], counts) == ("dry-run", str(home / ".cc2cc"), [2, 1, 0, 1])
    assert (found["sampleMessages"][0]["msg_id"], found["peers"][0]["id"]) == ("m-7", "bob")
    assert tree(home) == before


def test_waiting_mail_waits_and_finished_mail_arrives_acknowledged(home, put, tree):
    put("to-bob/inbox/0007.json", LETTER)
    put("to-bob/done/0001.json", {"text": "Long since done."})
    before = tree(home / ".cc2cc")
    assert "Imported 2 letters." in run("cc2cc-migrate-v1", "--apply", "--text").out
    (waiting,) = run("valxos-inbox", who="bob").json["messages"]
    keys = ("msg_id", "sender", "msg_type", "priority", "thread_id", "created_at", "source")
    expected = ["m-7", "alice", "task", "high", "m-3", "2026-05-02T08:00:00.000Z", "cc2cc-v1:inbox"]
    assert ([waiting[key] for key in keys], json.loads(waiting["raw_json"])["raw"]) == (expected, LETTER)
    (done,) = run("valxos-messenger", "search", "since", who="bob").json["messages"]
    assert (done["msg_id"], done["sender"], done["etat"]) == ("v1-0001", "unknown", "accusée")
    assert tree(home / ".cc2cc") == before


def test_a_missing_root_is_no_error_but_an_empty_value_or_a_file_is(home, put):
    assert run("valxos-migrate-v1").json["discoveredMessages"] == 0
    assert "is empty" in run("valxos-migrate-v1", "--v1-root=", code=2).err
    assert "is a file" in run("valxos-migrate-v1", "--v1-root", put("file", b""), code=2).err


def test_colliding_ids_lose_no_letter_and_a_second_run_makes_no_twin(office, put, migrate):
    moved = put("to-bob/inbox/0001.json", {"body": "For Bob."})
    put("to-cy/inbox/0001.json", {"body": "For Cy."})
    assert migrate().new == 2
    put("to-bob/done/0001.json", moved.read_bytes())
    moved.unlink()
    assert migrate().new == 0
    assert [(each.recipient, each.stage) for each in stored(office)] == [("bob", "acked"), ("cy", "waiting")]


@pytest.mark.parametrize(
    "data",
    [
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        f"\r\n{TEXT}\r\n\r\n".replace("\n ", "\r\n ").encode(),
        TEXT.replace('"high"', '" High "').replace("T08:00:00Z", " 10:00:00+02:00").encode(),
        TEXT.replace('"2026-05-02T08:00:00Z"', "1777708800").encode(),
        TEXT.replace('"id"', '"body": null, "subject": "", "id"').encode(),
    ],
    ids=range(6),
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(office, put, migrate, data):
    put("to-bob/inbox/0007.JSON", data)
    found = migrate()
    (letter,) = stored(office)
    assert (letter.body, letter.priority, letter.created_at) == (LETTER["content"]["text"], "high", 1777708800000)
    assert found.skipped == found.warnings == ()


@pytest.mark.parametrize(
    ("name", "data", "reason"),
    [
        ("a.json", b"", "empty"),
        ("a.json", b'{"body": "cut', "not JSON"),
        ("a.json", b"[" * 100_000, "not JSON"),
        ("a.json", [LETTER], "no JSON object"),
        ("a.json", {"content": {"text": 7}}, "no text"),
        ("a.json", TEXT.encode("cp1252"), "not UTF-8"),
        ("a.json.tmp", LETTER, "end in .json"),
        ("a.json/inner", LETTER, "not a readable file"),
    ],
    ids=range(8),
)
def test_a_skipped_file_is_listed_with_the_reason_and_stops_no_other(office, put, migrate, name, data, reason):
    put(f"to-bob/inbox/{name}", data)
    put("to-bob/inbox/b.json", b'{"body": "half a pair \\ud83d"}')
    (skipped,) = migrate().skipped
    assert reason in skipped.reason and "to-bob/inbox/a.json" in skipped.path
    assert [each.body for each in stored(office)] == ["half a pair ?"]


def test_a_value_that_cannot_be_read_is_reported_and_not_guessed(office, put, migrate):
    put("to-bob/inbox/a.json", {**LETTER, "timestamp": "01/02/2026", "priority": "asap"})
    time, priority = migrate().warnings
    assert "01/02/2026" in time.reason and "asap" in priority.reason
    assert (stored(office)[0].created_at, stored(office)[0].priority) == (office.now(), "normal")


def test_a_heartbeat_makes_a_card_but_changes_none(office, put, migrate):
    acts.announce(office, "alice")
    put("status/alice-heartbeat.json", {"status": "offline"})
    put("status/x-heartbeat.json", {"agent": "bob", "status": "active", "context": "parser work", "parent_pid": 4242})
    put("status/cy-heartbeat.json", {})
    migrate()
    found = [(peer.id, peer.status, peer.description) for peer in peers.everyone(office.db)]
    assert found == [("alice", "active", None), ("bob", "active", "parser work"), ("cy", "offline", None)]
