"""Who is calling, which office is used, and who is still alive."""

import json
import socket
import subprocess
import uuid

import pytest

from tests.support import run
from tests.support.acts import carry, hook, send, unread
from valxos.office.names import registry
from valxos.store import peers


def whoami(runner=run, **options):
    return runner("valxos-messenger", "whoami", **options).json


def git(folder, *arguments):
    identity = ("-c", "user.name=t", "-c", "user.email=t@example.com")
    subprocess.run(["git", *identity, "-C", folder, *map(str, arguments)], check=True, capture_output=True)


@pytest.mark.parametrize(
    ("env", "name"),
    [
        ({"VALXOS_SELF": "a", "VALXOS_SESSION_NAME": "b"}, "a"),
        ({"CC2CC_SELF": "old", "VALXOS_SESSION_NAME": "b"}, "old"),
        ({"VALXOS_SELF": "", "CC2CC_SELF": "old", "CC2CC_SESSION_NAME": "b"}, "b"),
        ({"VALXOS_SELF": "alice opus"}, "alice_opus"),
        ({}, socket.gethostname().partition(".")[0]),
    ],
)
def test_outside_a_session_the_name_comes_from_the_variables_or_the_hostname(env, name):
    assert whoami(env=env)["id"] == name


def test_the_office_is_chosen_by_variable_then_marker_then_old_folder(home):
    assert whoami(env={"VALXOS_MESSENGER_HOME": "~/a", "CC2CC_V2_HOME": "/b"})["runtime"] == f"{home}/a"
    assert whoami(env={"VALXOS_MESSENGER_HOME": " ", "CC2CC_V2_HOME": f"{home}/b/"})["runtime"] == f"{home}/b"
    (home / ".cc2cc-v2").mkdir()
    done = run("valxos-messenger", "whoami")
    assert done.json["runtime"] == f"{home}/.cc2cc-v2" and "valxos-migrate-home" in done.err


def test_an_old_folder_that_appears_later_does_not_take_over(home):
    run("valxos-send", "--to", "bo", "hi")
    (home / ".cc2cc-v2").mkdir()
    assert run("valxos-inbox", who="bo").json["count"] == 1


def test_a_relative_office_is_refused_and_so_is_a_guarded_one(home):
    assert "VALXOS_MESSENGER_HOME" in run("valxos-inbox", env={"VALXOS_MESSENGER_HOME": "mail"}, code=2).err
    assert "VALXOS_GARDE_BUREAU" in run("valxos-send", "--to", "a", "b", env={"VALXOS_GARDE_BUREAU": "1"}, code=1).err
    assert not (home / "mail").exists() and not (home / ".valxos-messenger").exists()


def test_a_default_name_is_bound_for_good_to_its_folder(office, session, home, monkeypatch):
    monkeypatch.setenv("VALXOS_WEB_OPERATEUR", "pat")
    first = session(cwd=home / "shop/api")
    assert first.seat().name == "api"
    first.kill()
    folders = ["blog/api", "shop/api", "x/blog/api", "x/hub", "x/Pat", "x/Café crème", "日本"]
    names = [session(cwd=home / folder).seat().name for folder in folders]
    assert names == ["blog-api", "api", "api-2", "x-hub", "x-Pat", "Cafe-creme", "日本"]


def test_a_session_is_named_after_its_worktree_and_peers_show_its_branch(office, session, home):
    (home / "shop").mkdir()
    git(home / "shop", "init")
    git(home / "shop", "commit", "--allow-empty", "-m", "first")
    git(home / "shop", "worktree", "add", "-b", "fix/login", home / "login")
    inner, main = session(cwd=home / "login/src").seat().chair, session(cwd=home / "shop").seat().chair
    assert (inner.lineage, inner.repository) == ("login", main.repository)
    assert (run("valxos-peers").json["peers"][0]["branch"], inner.project) == ("fix/login", "login")


def test_two_unnamed_sessions_in_one_folder_have_two_addresses(office, session):
    seated = [session().seat(), session().seat()]
    for peer in run("valxos-peers").json["peers"]:
        send(office, "ada", peer["chaise"], peer["id"])
    assert [unread(office, each) for each in seated] == [[each.id] for each in seated]


@pytest.mark.slow
def test_hooks_guichet_and_shell_are_one_mailbox_through_clear(office, session, guichet):
    api = session("api")
    api.hook("SessionStart")
    server, old_id = guichet(api), api.session_id
    send(office, "ada", f"api#{old_id}", "before")
    api.hook("SessionEnd", reason="clear")
    api.register(sessionId=str(uuid.uuid4()))
    api.hook("SessionStart", source="clear")
    send(office, "ada", f"api#{api.session_id}", "after")
    assert server.call("whoami")["id"] == whoami(api.run)["id"] == f"api#{old_id}"
    assert server.call("inbox")["count"] == api.run("valxos-inbox").json["count"] == 2


@pytest.mark.slow
def test_in_a_sessions_shell_another_name_is_a_card_and_seats_nobody(office, session):
    api = session()
    assert whoami(api.run, who="bot")["id"] == "bot"
    assert office.roster().chairs() == []
    assert whoami(api.run)["kind"] == "chair"
    assert [whoami(api.run, who=name)["kind"] for name in ("project", "bot")] == ["chair", "card"]


def test_a_sandbox_goes_by_the_session_id_and_never_by_the_hostname(session):
    api = session("api")
    chair = api.seat().id
    assert whoami(env={"CLAUDE_CODE_SESSION_ID": api.session_id})["id"] == chair
    assert "VALXOS_SELF" in run("valxos-inbox", env={"CLAUDE_CODE_SESSION_ID": "unheard-of"}, code=1).err


def test_a_resumed_session_gets_its_chair_and_name_back_and_a_live_twin_its_own_chair(office, session, home):
    first = session("named")
    chair = first.seat()
    send(office, "ada", chair.id)
    hook(office, first, "PostToolBatch")
    first.kill()
    resumed = session(session_id=first.session_id, cwd=home / "elsewhere")
    assert "> hello" in hook(office, resumed, "UserPromptSubmit", prompt="go on")
    twin = session(session_id=first.session_id).seat()
    assert (resumed.seat().id, twin.name, unread(office, twin)) == (chair.id, "named", [])
    assert twin.chair.short_id != chair.chair.short_id


@pytest.mark.slow
def test_after_twenty_short_runs_a_letter_reaches_the_one_live_session(office, session):
    for number in range(20):
        short = session("api")
        short.seat()
        if number % 2:
            hook(office, short, "SessionEnd", reason="other")
        short.kill()
    live = session("api")
    send(office, "ada", live.seat().name)
    assert carry(office) == {"rung": 1}
    assert [peer.session.session_id for peer in peers.in_service(office.db, "api")] == [live.session_id]


def test_reaping_retires_a_recycled_pid_without_signalling_it_and_keeps_the_undecided(office, session):
    recycled, foreign = session("a"), session("b")
    send(office, "card", "x")
    chairs = [recycled.seat().chair, foreign.seat().chair]
    with office.write() as write:
        peers.update(
            write.db, chairs[0], session=(s := chairs[0].session).replace(process=s.process.replace(started="1.0001"))
        )
        peers.update(
            write.db,
            chairs[1],
            session=(s := chairs[1].session).replace(process=s.process.replace(namespace="pid:[1]", pid=2**22 + 5)),
        )
    assert len(registry.find_dead(office.roster()).reaped) == 1
    report = run("valxos-chaise", "moissonner", "--json").json
    assert (report["moissonnees"], report["abstenues"], report["chaises"][0]["raison"]) == (1, 1, "pid-recycle")
    assert [peer.lineage for peer in office.roster().everyone()] == ["b", "card"]
    assert recycled.process.poll() is None


def test_a_crashed_sessions_registry_entry_claims_no_later_process(session):
    api = session()
    api.record["procStart"] = "12345"
    (api.house / f"sessions/{api.pid}.json").write_text(json.dumps(api.record))
    assert run(*api.child("valxos-messenger", "whoami")).json["kind"] == "card"
