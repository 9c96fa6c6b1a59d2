"""valxos-doctor: each check is shown a healthy installation, and then one in which its subject is broken."""

import fcntl
import json
import os
import re
import shlex
import shutil
import signal
import sqlite3
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.release import stored
from tests.support import run, wait_until
from valxos.host import failures, singleton
from valxos.host.settings import Settings
from valxos.office.office import wall_clock
from valxos.store import schema
from valxos.upkeep import doctor, programs
from valxos.upkeep.doctor import daemons, premises, probes
from valxos.upkeep.wirings import plugin

OFFICE, PLUGIN = Path(".valxos-messenger"), Path(".local/share/valxos-messenger/plugin")
DATABASE, SETTINGS, LINK = OFFICE / "office.db", Path(".claude/settings.json"), Path(".claude/skills/valxos-messenger")
HOUR = 3_600_000


@pytest.fixture
def installed(messenger):
    """The working folder is then the home."""
    messenger("install", "--harness", "claude")


def examine(name, later=0):
    with doctor.Visit(Settings(), lambda: wall_clock() + later) as visit:
        return doctor.examine(visit, [name])


def reported(name, status, words, later=0):
    found = examine(name, later)
    assert any(c.status == status and words in f"{c.detail} {c.remedy}" and c.remedy for c in found), found
    return True


def sql(script):
    with closing(sqlite3.connect(DATABASE)) as connection:
        connection.executescript(script)


def scribble():
    with open(DATABASE, "r+b") as file:
        file.seek(4096 * 3)
        file.write(b"\xff" * 4096)


def configure(**settings):
    SETTINGS.write_text(json.dumps({**json.loads(SETTINGS.read_text()), **settings}))


def replace(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def relink(path, target):
    Path(path).unlink()
    Path(path).symlink_to(target)


def node_server(place=lambda own: own):
    entry = {"command": "node", "args": ["/opt/valxos/src/mcp-server/server.js"]}
    Path(".claude.json").write_text(json.dumps(place({"mcpServers": {"valxos_messenger": entry}})))


def unadoptable():
    (OFFICE / "broker.db").write_text("not a database" * 99)
    run("valxos-peers")


# The check, its status, some of its words, and how to break it.
BREAKAGES = [
    ("office", "failed", "no office", lambda: shutil.rmtree(OFFICE)),
    ("office", "failed", "restore", lambda: DATABASE.write_text("not a database" * 99)),
    ("office", "failed", "is empty", lambda: DATABASE.write_text("")),
    ("office", "failed", "has gone", DATABASE.unlink),
    ("schema", "failed", "upgrade", lambda: sql("PRAGMA user_version = 99")),
    ("schema", "failed", "letters_by_thread", lambda: sql("DROP INDEX letters_by_thread")),
    ("integrity", "failed", "restore", scribble),
    ("permissions", "warning", "go-rwx", lambda: OFFICE.chmod(0o755)),
    ("permissions", "failed", "web.env", lambda: (OFFICE.chmod(0o755), (OFFICE / "web.env").chmod(0o644))),
    ("permissions", "failed", "u+rw", lambda: DATABASE.chmod(0o400)),
    ("settings", "failed", "counts as never", lambda: (OFFICE / "office.env").write_text("VALXOS_WAKE=alwyas")),
    ("settings", "failed", "your environment", lambda: os.environ.update(CC2CC_WAKE="on")),
    ("settings", "warning", "is ignored", lambda: os.environ.update(VALXOS_BRAKE_TURNS="many")),
    ("settings", "failed", "--operator", lambda: os.environ.update(VALXOS_WEB_OPERATEUR="a b")),
    ("settings", "failed", "UTF-8", lambda: (OFFICE / "web.env").write_bytes("A=1\n".encode("utf-16")[:-1])),
    ("settings", "failed", "is no port", lambda: (OFFICE / "web.env").write_text("VALXOS_WEB_PORT=87o0")),
    ("settings", "warning", "no folder", lambda: (OFFICE / "office.env").write_text("VALXOS_MAISONS=$HOME/.claude")),
    *(
        ("settings", "warning", "line 3", lambda line=line: (OFFICE / "office.env").write_text(f"# mine\n\n{line}"))
        for line in ("VALXOS_WAKE: never", "valxos_wake=never", "WAKE=never", "VALXOS_WEB_PORT=1")
    ),
    ("old mail", "unknown", "not read yet", lambda: (OFFICE / "broker.db").write_text("not a database" * 99)),
    ("old mail", "warning", ".cc2cc-v2", lambda: (os.mkdir(".cc2cc-v2"), Path(".cc2cc-v2/broker.db").touch())),
    ("commands", "failed", "another program", lambda: relink(".local/bin/facteur", "/bin/sh")),
    ("old mail", "failed", "broker.db", unadoptable),
    ("commands", "failed", "facteur", lambda: os.unlink(".local/bin/facteur")),
    ("commands", "failed", "facteur", lambda: relink(".local/bin/facteur", "gone")),
    ("commands", "failed", "--force", lambda: relink(".local/bin/facteur", "node_modules/valxos-messenger/x")),
    ("commands", "warning", "PATH", lambda: os.environ.update(PATH="/nowhere")),
    ("harnesses", "failed", "is missing", LINK.unlink),
    ("harnesses", "failed", "--force", lambda: relink(LINK, "elsewhere")),
    ("harnesses", "failed", "damaged", lambda: (PLUGIN / "hooks/hooks.json").unlink()),
    ("harnesses", "failed", "enable", lambda: configure(enabledPlugins={"valxos-messenger@skills-dir": False})),
    ("harnesses", "failed", "several copies", lambda: configure(enabledPlugins={"valxos-messenger@shop": True})),
    ("harnesses", "failed", "several copies", lambda: shutil.copytree(PLUGIN, LINK.with_name("cc2cc-v2"))),
    ("harnesses", "failed", "no mail tools", lambda: os.environ.update(CLAUDE_CODE_SKIP_PLUGIN_MCP_SERVERS="1")),
    ("harnesses", "failed", "no mail tools", lambda: configure(env={"CLAUDE_CODE_SKIP_PLUGIN_MCP_SERVERS": "true"})),
    ("harnesses", "failed", "disableAllHooks", lambda: configure(disableAllHooks=True)),
    ("harnesses", "warning", "allow rule", lambda: configure(permissions={})),
    ("harnesses", "failed", "not valid JSON", lambda: SETTINGS.write_text("{")),
    ("harnesses", "failed", "not valid JSON", lambda: SETTINGS.write_text("// mine\n" + SETTINGS.read_text())),
    ("harnesses", "failed", "deny", lambda: configure(permissions={"deny": [plugin.ALLOW_RULE]})),
    ("harnesses", "failed", "deny", lambda: configure(permissions={"deny": ["mcp__*"]})),
    ("harnesses", "warning", "ask", lambda: configure(permissions={"ask": [f"{plugin.ALLOW_RULE}__ack"]})),
    ("harnesses", "failed", "Node program", node_server),
    ("harnesses", "failed", "Node program", lambda: node_server(lambda own: {"projects": {"/shop": own}})),
    ("guichet", "failed", "/gone/python", lambda: replace(PLUGIN / ".mcp.json", programs.python()[0], "/gone/python")),
    ("guichet", "failed", "No module named", lambda: replace(PLUGIN / ".mcp.json", '"valxos"', '"gone"')),
    ("hook", "failed", "No module named", lambda: replace(PLUGIN / "hooks/hooks.json", "valxos.hooks", "gone")),
    ("hook", "failed", "no letter", lambda: (PLUGIN / "hooks/idle.sh").write_text("exit 0")),
    ("postmaster", "failed", "nothing serves", lambda: os.environ.update(VALXOS_POSTMASTER="1")),
    ("failures", "warning", "not a JSON object", lambda: run(*programs.hook("claude"), stdin="{")),
]


@pytest.mark.parametrize(("name", "status", "words", "harm"), BREAKAGES, ids=[f"{b[0]}: {b[2]}" for b in BREAKAGES])
def test_what_is_broken_is_reported_with_a_remedy_that_works(installed, messenger, name, status, words, harm):
    if name not in ("guichet", "hook"):  # slow, and seen healthy in the next test
        assert {check.status for check in examine(name)} <= {"ok"}
    harm()
    assert reported(name, status, words)
    (remedy, *_) = (each.remedy for each in examine(name) if words in f"{each.detail} {each.remedy}")
    if command := re.match(r"run `((valxos-messenger install|valxos-peers|chmod ).*?)`", remedy):
        program, *arguments = shlex.split(command[1])
        messenger(*arguments) if program == "valxos-messenger" else run(program, *arguments)
        assert not [each for each in examine(name) if each.status == status and each.remedy == remedy]


@pytest.mark.slow
def test_a_fresh_install_is_healthy_and_the_doctor_changes_nothing(installed, snapshot):
    run("valxos-send", "--to", "bo", "hello", who="bo")
    run("facteur", "--rounds", "1")
    before = snapshot(office=True)
    report = run("valxos-doctor").json
    assert snapshot(office=True) == before
    assert report["ok"] and {finding["status"] for finding in report["findings"]} == {"ok"}
    assert {"guichet", "hook", "claude"} < {finding["name"] for finding in report["findings"]}
    checks = report["checks"]
    assert checks["dbExists"] and checks["pluginTargetExists"] and list(checks["cliCommands"].values()) == [True] * 22
    assert (checks["peers"], checks["lettres"]["en attente"], checks["facteur"]["running"]) == (1, 1, False)


@pytest.fixture
def quick(monkeypatch):
    for name in ("guichet", "hook"):
        monkeypatch.setitem(doctor.CHECKS, name, lambda _: [])


def test_a_missing_office_is_the_only_failure_of_an_empty_home_and_is_not_created(messenger, snapshot, quick):
    report = messenger("doctor", "--reap", code=1).json
    assert [finding["name"] for finding in report["findings"] if finding["status"] == "failed"] == ["office"]
    assert (report["ok"], report["checks"]["dbExists"], snapshot(office=True)) == (False, False, {})
    shown = messenger("doctor", "--text", code=1).out
    assert "→ run `valxos-messenger install`" in shown and "Not healthy: 1 failure" in shown


def test_an_office_with_no_optional_part_is_healthy(messenger, office, quick):
    assert messenger("doctor").json["ok"]


def test_an_older_format_is_reported_and_not_upgraded(installed, messenger, quick):
    stored.unpack("office.db", OFFICE)
    behind = messenger("doctor", code=1).json["checks"]["schemaBehind"]
    assert (behind["version"], behind["expected"]) == (1, schema.VERSION)
    assert reported("schema", "failed", "install")
    messenger("install", "--harness", "claude")
    assert [check.status for check in examine("schema")] == ["ok"]


@pytest.mark.parametrize(("free", "status"), [(premises.DISK_LOW - 1, "warning"), (0, "failed")])
def test_a_full_disk_is_reported(installed, monkeypatch, free, status):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=free))
    assert reported("disk", status, "MiB free")


def test_a_writer_that_keeps_the_lock_is_named(installed, monkeypatch):
    monkeypatch.setattr(premises, "LOCK_SECONDS", 0)
    with open(OFFICE / "run/write.lock") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert reported("write lock", "failed", f"process {os.getpid()}")


def test_a_server_that_never_answers_does_not_hang_the_doctor(installed, monkeypatch, write):
    write(PLUGIN / ".mcp.json", {"mcpServers": {"valxos-messenger": {"command": "sleep", "args": ["600"]}}})
    monkeypatch.setattr(probes, "PROBE_SECONDS", 0.05)
    assert reported("guichet", "failed", "does not answer")


def test_an_old_failure_is_forgotten(installed):
    failures.record(Settings().paths, "hook", ValueError("once"))
    assert [examine("failures", later)[0].status for later in (0, 25 * HOUR)] == ["warning", "ok"]


def test_the_facteur_is_judged_by_its_lock_and_its_heartbeat(installed, spawn):
    with singleton.sole(Settings().paths, "facteur"):
        assert reported("facteur", "unknown", "no round")
    facteur = spawn("facteur")
    wait_until(lambda: f"process {facteur.pid}" in examine("facteur")[0].detail, "a heartbeat")
    facteur.send_signal(signal.SIGSTOP)
    assert reported("facteur", "failed", "silent", later=HOUR)
    facteur.kill()
    facteur.wait()
    assert "not running" in examine("facteur")[0].detail


@pytest.mark.slow
def test_a_door_that_holds_its_lock_and_does_not_answer_is_reported(installed, spawn, monkeypatch):
    door = spawn("valxos-web", env={"VALXOS_WEB_PORT": 0})
    wait_until(lambda: examine("web")[0].detail.startswith("the door answers"), "the door")
    door.send_signal(signal.SIGSTOP)
    os.waitpid(door.pid, os.WUNTRACED)
    monkeypatch.setattr(daemons, "HTTP_SECONDS", 0.05)
    assert reported("web", "failed", "does not answer")


def test_the_postmaster_folder_is_judged_by_its_heartbeat_and_what_waits(installed, write):
    folder = Path(".local/state/message/postmaster")
    run("facteur", "--once", env={"VALXOS_POSTMASTER": 1})
    beat = json.loads((folder / "heartbeat.json").read_text())["at_ms"]
    write(folder / f"outbox/{'a' * 32}.json", {})
    assert examine("postmaster", beat - wall_clock())[0].detail.endswith("is served")
    assert reported("postmaster", "failed", "1 unsent message", later=HOUR)
    write(folder / f"errors/{beat}-1.json", {"at_ms": beat, "error": "no room"})
    assert reported("postmaster", "warning", "no room")


def test_a_service_is_reported_when_it_is_down_or_outdated_or_serves_another_office(installed, messenger, home):
    messenger("install", "--systemd")
    assert reported("services", "failed", "journalctl --user -u valxos-facteur")
    replace(Path(".config/systemd/user/valxos-web.service"), programs.python()[0], "/gone/python")
    assert reported("services", "failed", "another installation")
    os.environ["VALXOS_MESSENGER_HOME"] = str(home / "second")
    assert {each.status for each in examine("services")} == {"warning"}
    assert reported("services", "warning", "serves another office")


def test_old_services_beside_ours_are_reported_until_they_are_disabled(messenger, managers, write, node_program, quick):
    assert reported("services", "failed", "starts the Node program")
    messenger("install", "--launchd", "--force")
    write("Library/LaunchAgents/com.ada.cc2cc-web.plist", "")
    assert reported("services", "failed", "com.ada.cc2cc-web")
    assert not messenger("doctor", code=1).json["checks"]["launchdLegacyOk"]
    managers["launchctl"].says("print-disabled", '\t"com.ada.cc2cc-web" => disabled\n')
    assert messenger("doctor", code=1).json["checks"]["launchdLegacyOk"]


@pytest.mark.slow
def test_each_session_is_said_to_be_wakeable_or_why_not(installed, session, spawn):
    api = session("api")
    assert reported("sessions", "warning", "without the plugin")
    api.hook("SessionStart")
    assert reported("sessions", "warning", "nothing is running that could wake api#")
    spawn("facteur")
    wait_until(lambda: "can be woken (socket)" in examine("sessions")[0].detail, "the Facteur")
    configure(crossSessionInbound="hold")
    assert reported("sessions", "warning", "crossSessionInbound is hold")
    configure(crossSessionInbound="accept")
    api.register(messagingSocketPath=None)
    assert reported("sessions", "warning", "no socket and no monitor")


def test_a_chair_that_cannot_be_probed_is_unknown(installed, session):
    session("api").seat()
    sql("UPDATE peers SET namespace = 'pid:[1]'")
    assert reported("sessions", "unknown", "api#")


@pytest.mark.slow
def test_the_dead_are_retired_only_under_reap(installed, messenger, session, quick):
    (api := session("api")).seat()
    run("valxos-send", "--to", "api", "hello", who="bo")
    api.kill()
    for flags, mode, left in (([], "rapport", 2), ([], "rapport", 2), (["--reap"], "moisson", 1)):
        checks = messenger("doctor", *flags).json["checks"]
        assert (checks["moisson"]["mode"], checks["peers"], checks["reaped"][0]["pid"]) == (mode, left, api.pid)
    assert messenger("doctor").json["checks"]["reaped"] == []


def test_stuck_mail_is_a_warning_and_once_overdue_a_failure(installed, messenger, quick):
    sent = run("valxos-send", "--to", "reveiwer", "hello", who="reviewer").json
    assert reported("mail", "warning", "Did you mean reviewer?")
    assert reported("mail", "failed", sent["msg_id"], later=5 * HOUR)
    os.environ["VALXOS_SOUFFRANCE_AGE_MS"] = "0"
    (row,) = messenger("doctor", code=1).json["checks"]["souffrance"]["par_destinataire"]
    assert (row["recipient"], row["lettres"], row["dernier_motif"]) == ("reveiwer", 1, "destinataire-inconnu")


def test_a_check_that_itself_fails_is_unknown_and_hides_no_other(installed, messenger, monkeypatch, quick):
    monkeypatch.setitem(doctor.CHECKS, "disk", lambda _: 1 / 0)
    statuses = {finding["name"]: finding["status"] for finding in messenger("doctor").json["findings"]}
    assert (statuses["disk"], statuses["mail"]) == ("unknown", "ok")


def test_the_doctor_reads_beside_a_writer_that_is_in_mid_transaction(installed, messenger, office, quick, monkeypatch):
    monkeypatch.setitem(doctor.CHECKS, "write lock", lambda _: [])
    with office.write() as write:
        write.record("registered", "bo")
        assert messenger("doctor").json["ok"]
        assert "locked" in run(*programs.python(), "-c", TRY_TO_WRITE).out  # the writer's locks were not dropped


TRY_TO_WRITE = f"""
import sqlite3
try: sqlite3.connect("{DATABASE}", timeout=0).execute("BEGIN IMMEDIATE")
except sqlite3.OperationalError as error: print(error)
"""


def test_the_manual_has_a_row_for_every_check():
    page = (Path(__file__).parents[2] / "docs/doctor.md").read_text()
    assert set(doctor.CHECKS) - {"harnesses"} <= set(re.findall(r"^\| `([a-z ]+)`", page, re.MULTILINE))
