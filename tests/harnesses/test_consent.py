"""The wake guard fails closed: only a user's own settings loosen it, and what cannot be learned wakes nothing."""

import json
import subprocess

import pytest

from tests.support import run
from tests.support.acts import carry, post, send, timeline, turn
from valxos.harnesses.claude import registry
from valxos.model.ring import Ring
from valxos.upkeep import programs

USERS, PROJECTS, LOCAL = ".claude/settings.json", "project/.claude/settings.json", "project/.claude/settings.local.json"
MANAGED, DROP_IN = "managed/managed-settings.json", "managed/managed-settings.d/20-mail.json"
BYPASS = "bypassPermissions"


@pytest.fixture(autouse=True)
def managed(monkeypatch, home):
    monkeypatch.setattr(registry, "MANAGED_FOLDERS", (str(home / "managed"),))


@pytest.fixture
def api(session):
    started = session("api")
    started.seat()
    return started


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))


def inbound(value):
    return {"crossSessionInbound": value}


def outcome(office, session, mode):
    """What becomes of a letter once the session has had a turn in this mode. Its sender is told the same."""
    turn(office, session, permission_mode=mode)
    told = post(office, "ada", "api").letters[0].blocker.code
    (found,) = carry(office)
    assert told == ("no-courier" if found == "rung" else found)
    return found


@pytest.mark.parametrize(
    ("files", "flags", "mode", "expected"),
    [
        ({}, (), "plan", "rung"),
        ({}, ("--allow-dangerously-skip-permissions",), "plan", "bypass"),
        ({}, ("--allow-dangerously-skip-permissions",), "default", "rung"),
        ({}, (f"--permission-mode={BYPASS}",), "plan", "bypass"),
        ({USERS: {"permissions": {"defaultMode": BYPASS}}}, (), "plan", "bypass"),
        ({}, (), "aModeOfTomorrow", "bypass"),
        ({PROJECTS: inbound("accept"), LOCAL: inbound("accept")}, (), BYPASS, "bypass"),
        ({PROJECTS: inbound("accept"), USERS: inbound("refuse")}, (), "default", "inbound-refuse"),
        ({PROJECTS: inbound("refuse"), LOCAL: inbound("accept")}, (), "default", "inbound-refuse"),
        ({USERS: inbound("refuse")}, ("--settings", json.dumps(inbound("accept"))), BYPASS, "rung"),
        ({"project/mine.json": inbound("hold")}, ("--settings=mine.json",), "default", "inbound-hold"),
        ({MANAGED: inbound("hold")}, ("--settings", json.dumps(inbound("accept"))), "default", "inbound-hold"),
        ({MANAGED: inbound("accept"), DROP_IN: inbound("refuse")}, (), "default", "inbound-refuse"),
        ({".claude/remote-settings.json": inbound("refuse")}, (), "default", "inbound-refuse"),
        ({}, ("--settings", "removed-since.json"), "default", "policy-unknown"),
        ({}, ("--settings", "/dev/fd/63"), "default", "policy-unknown"),
        ({USERS: '{"crossSessionInbound": "refuse",}'}, (), "default", "policy-unknown"),
        ({USERS: inbound(["refuse"])}, (), "default", "policy-unknown"),
        ({PROJECTS: "{not json"}, (), "default", "rung"),
    ],
)
def test_settings_and_flags_count_as_the_client_counts_them(office, session, home, files, flags, mode, expected):
    for name, content in files.items():
        write(home / name, content)
    assert outcome(office, session("api", flags=flags), mode) == expected


def test_a_session_in_a_worktree_obeys_what_its_repositorys_root_forbids(office, session, home):
    git = ["git", "-C", home / "project", "-c", "user.name=T", "-c", "user.email=t@example.invalid"]
    write(home / LOCAL, inbound("refuse"))
    for words in (["init"], ["commit", "--allow-empty", "-m", "Start"], ["worktree", "add", home / "tree"]):
        subprocess.run([*git, *words], check=True, capture_output=True)
    assert outcome(office, session("api", cwd=home / "tree/src"), "default") == "inbound-refuse"


@pytest.mark.parametrize(
    ("files", "value", "expected"),
    [
        ([PROJECTS], "always", "bypass"),
        ([PROJECTS], "never", "wake-never"),
        ([USERS], "always", "rung"),
        ([USERS, PROJECTS], "always", "rung"),
    ],
)
def test_a_projects_variables_can_forbid_waking_and_never_allow_it(office, session, home, files, value, expected):
    for name in files:
        write(home / name, {"env": {"VALXOS_WAKE": value}})
    api = session("api")
    api.env["VALXOS_WAKE"] = value  # the client adds it for its children
    assert outcome(office, api, BYPASS) == expected
    from_inside = api.run("valxos-peers").json["peers"]
    assert [peer["wake"]["reason"] for peer in from_inside if peer["pid"]] == [expected.replace("rung", "no-courier")]


@pytest.mark.parametrize(
    "text",
    ['{"env": {"VALXOS_WAKE": ["always"]}}', '{"env": {"VALXOS_WAKE": "always"}, "n": %s}' % ("1" * 5000), "{}"],
    ids=["a list, which the client makes text", "JSON that only the client reads", "changed since the start"],
)
def test_a_policy_that_cannot_be_traced_to_the_user_allows_nothing(office, session, home, text):
    write(home / PROJECTS, text)
    api = session("api")
    api.env["VALXOS_WAKE"] = "always"
    assert outcome(office, api, BYPASS) == "bypass"


@pytest.mark.slow
def test_a_ring_is_cancelled_if_its_hook_is_told_no_mode_or_cannot_open_the_office(office, api, home):
    send(office, "ada", "api")
    carry(office)
    (ring,) = api.rings(1)
    assert api.hook_output("UserPromptSubmit", prompt=ring, permission_mode=None)["decision"] == "block"
    write(home / "broken/office.db", "not a database" * 100)
    api.env["VALXOS_MESSENGER_HOME"] = str(home / "broken")
    assert "could not be checked" in api.hook_output("UserPromptSubmit", prompt=ring, permission_mode=BYPASS)["reason"]
    assert api.hook_output("UserPromptSubmit", prompt="typed", permission_mode=BYPASS) == {}


def test_a_background_sessions_flags_are_read_from_its_job(office, api):
    api.register(kind="bg", jobId="j1")
    assert outcome(office, api, "plan") == "policy-unknown"
    write(api.house / "jobs/j1/state.json", {"respawnFlags": []})
    assert carry(office) == {"background": 1}
    write(api.house / "jobs/j1/state.json", {"respawnFlags": ["--settings", json.dumps(inbound("accept"))]})
    assert carry(office) == {"rung": 1}


@pytest.mark.slow
def test_a_thread_whose_terminal_is_not_found_is_not_woken_until_it_is(program):
    daemon = program("codex", "app-server", "--managed-daemon", env={"VALXOS_WAKE": "always"})

    def reason_after_a_turn():
        for event in ("UserPromptSubmit", "Stop"):
            daemon.hook(event, "t1", prompt="Hello")
        return run("valxos-peers").json["peers"][0]["wake"]["reason"]

    assert reason_after_a_turn() == "policy-unknown"
    program("codex").type()
    assert reason_after_a_turn() == "no-courier"


@pytest.mark.slow
def test_a_shell_that_greets_holds_no_stop_and_still_cancels_a_ring(office, program, home):
    write(home / "greeting", "echo Welcome back\n")
    codex, noisy = program("codex"), {"BASH_ENV": home / "greeting", "SHELL": "/bin/bash"}
    codex.hook("UserPromptSubmit", "t1", prompt="Hello")
    letter = send(office, "ada", "project")
    assert codex.hook("Stop", "t1", env=noisy) == {}
    assert "> hello" in json.dumps(codex.hook("PostToolUse", "t1", env=noisy))
    assert timeline(office, letter) == ["posted"]
    ring = Ring(number=1, chair=None, way="", fresh=(), recalled=(), final=False).text
    payload = {"hook_event_name": "UserPromptSubmit", "session_id": "t1", "prompt": ring, "permission_mode": BYPASS}
    assert "bypassed" in codex.run(*programs.hook("codex"), stdin=json.dumps(payload), env=noisy, code=2).err
