"""valxos-web and up, as processes."""

import json
import signal
import socket
import stat
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from tests.support import run, wait_until
from tests.web.doors import Client, link_in
from valxos.facteur import daemon
from valxos.host import envfile, singleton

pytestmark = pytest.mark.slow

ANY_PORT = {"VALXOS_WEB_PORT": "0"}


def signed_in(link):
    client = Client(urlsplit(link).port)
    cookie = client.call("GET", link).cookie
    return lambda path: client.call("GET", path, headers=cookie).json


@pytest.fixture
def taken_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        yield taken.getsockname()[1]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("OPERATOR", value) for value in ("", "two words", "facteur")),
        ("OPERATEUR", "two words"),
        *(("HOTE", value) for value in ("localhost", "0.0.0.0")),
        *(("PORT", value) for value in ("65536", "8790x")),
        ("PROXY", "https://post.test/mail"),
    ],
)
def test_a_bad_setting_exits_2_before_the_office_is_opened(home, name, value):
    env = {**ANY_PORT, "VALXOS_WEB_OPERATEUR": "ada" if value else "", f"VALXOS_WEB_{name}": value}
    done = run("valxos-web", env=env, code=2)
    assert f"VALXOS_WEB_{name}" in done.err and done.err.count("\n") == 1
    assert not (home / ".valxos-messenger").exists()


def test_the_door_reads_its_file_as_people_write_it_and_can_be_found(home, office, spawn, stream):
    kept, file = home / "dotfiles.env", Path(office.paths.file("web.env"))
    kept.write_bytes(b'\xef\xbb\xbf# mine\r\nexport CC2CC_WEB_OPERATEUR="ada"\r\n\r\nVALXOS_WEB_PORT=1\r\n')
    file.symlink_to(kept)
    web = spawn("cc2cc-web", env={**ANY_PORT, "VALXOS_WEB_HOTE": " "})
    line = web.stdout.readline()
    record = json.loads(Path(office.paths.file("run", "web.json")).read_text())
    assert line == f"PORTE 127.0.0.1:{record['port']}\n" and record["pid"] == web.pid and record["port"] != 1
    token = envfile.read(str(kept))["VALXOS_WEB_JETON"]
    assert len(token) == 64 and stat.S_IMODE(kept.stat().st_mode) == 0o600
    assert file.is_symlink() and "# mine" in kept.read_text()

    browser = home / "browser"
    browser.write_text('#!/bin/sh\necho "$1" >"$HOME/opened.new" && mv "$HOME/opened.new" "$HOME/opened"\n')
    browser.chmod(0o700)
    link = run("valxos-web", "--open", env={"BROWSER": browser}).out
    assert wait_until((home / "opened").exists, "the browser") and (home / "opened").read_text() == link
    assert signed_in(link.strip())("/api/desk")["operator"] == "ada"
    run("valxos-web", env=ANY_PORT, code=3)

    stream(Client(record["port"], token), "/api/live").next("desk")
    web.terminate()
    assert web.wait(30) == 0 and token not in web.stdout.read() + web.stderr.read()
    assert not singleton.is_held(office.paths, "web") and not Path(office.paths.file("run", "web.json")).exists()


def test_a_door_that_is_stopped_while_busy_stops_cleanly_and_frees_its_port(open_door, stream):
    port = 0
    for _ in range(10):
        door = open_door(VALXOS_WEB_PORT=str(port))
        port, live = door.port, stream(door, "/api/live")
        door.get("/api/desk")
        door.close()
        assert {name for name, _ in live.events()} == {"desk"}


def test_a_lax_token_file_is_tightened(office, open_door):
    file = Path(office.paths.file("web.env"))
    file.write_text("VALXOS_WEB_JETON='mine'\n")
    file.chmod(0o644)
    assert (open_door().token, stat.S_IMODE(file.stat().st_mode)) == ("mine", 0o600)


def test_a_port_in_use_exits_1_and_names_the_setting(taken_port):
    done = run("valxos-web", env={"VALXOS_WEB_OPERATEUR": "ada", "VALXOS_WEB_PORT": taken_port}, code=1)
    assert str(taken_port) in done.err and "VALXOS_WEB_PORT" in done.err


def test_up_names_the_operator_runs_both_and_stops_both(office, spawn):
    up = spawn("valxos-messenger", "up", env={**ANY_PORT, "LOGNAME": "grace"})
    get = signed_in(link_in(up))
    assert (get("/api/desk")["operator"], get("/api/desk")["facteur"]["state"]) == ("grace", "running")
    assert office.settings.operator == "grace"
    assert "valxos-web --open" in run("valxos-messenger", "up", env=ANY_PORT, code=3).err
    up.send_signal(signal.SIGINT)
    assert up.wait(30) == 0 and up.stderr.read() == ""
    assert not (singleton.is_held(office.paths, "web") or daemon.health(office.paths).running)


def test_up_still_carries_mail_when_its_port_is_taken(spawn, session, taken_port):
    api = session("api")
    api.seat()
    up = spawn("valxos-messenger", "up", env={"VALXOS_WEB_PORT": taken_port})
    assert "VALXOS_WEB_PORT" in up.stderr.readline()
    run("valxos-send", "--to", "api", "hello", who="bo")
    assert api.rings(at_least=1)


def test_up_adds_whichever_of_the_two_is_missing(office, open_door, spawn):
    with singleton.sole(office.paths, daemon.LOCK):
        up = spawn("valxos-messenger", "up", env=ANY_PORT)
        assert signed_in(link_in(up))("/api/desk")["operator"] and "the page alone" in up.stderr.readline()
        up.terminate()
        up.wait(30)
    door = open_door()
    assert link_in(spawn("valxos-messenger", "up", env=ANY_PORT)).startswith(door.url)
    assert daemon.health(office.paths).running


def test_the_demo_peers_really_answer_and_leave_nothing_behind(home, spawn, session):
    session("real")
    up = spawn("valxos-messenger", "up", "--demo")
    get = signed_in(link_in(up))
    desk = get("/api/desk")
    assert desk["demo"] and desk["sessions"] == [] and desk["concerns"][0]["suggestions"][0] == "demo-reviewer"
    assert sum("Scripted" in (person["description"] or "") for person in desk["people"]) == 5
    ask = ("valxos-send", "--to", "demo-reviewer", "--wait", "50", "are you there")
    assert "are you there" in run(*ask, who="bo", env={"VALXOS_MESSENGER_HOME": desk["office"]}).json["reply"]["body"]
    wait_until(lambda: get("/api/letters?scope=all&type=response&peer=demo-builder")["letters"], "their own exchange")

    def shows_everything():
        people, board = get("/api/desk")["people"], get("/api/tasks")
        team = all(any(each[key] for each in people) for key in ("blocked", "conflicts", "tasks", "branch"))
        return team and all(board[state]["count"] for state in ("waiting", "taken", "stuck", "done", "failed"))

    wait_until(shows_everything, "a blocked session, a conflict, and tasks in each state")
    assert not Path(desk["office"], "logs/failures.log").exists()
    up.terminate()
    assert up.wait(30) == 0
    assert not Path(desk["office"]).parent.exists() and not (home / ".valxos-messenger").exists()
