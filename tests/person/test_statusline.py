"""The status line, run as Claude Code runs it. tests/real/test_person.py has it on the real screen."""

import json

import pytest

from tests.support import acts, run, wait_until
from valxos.upkeep import programs
from valxos.upkeep.configs import Config, json_edit
from valxos.upkeep.wirings import statusline

THEIRS = {"type": "command", "command": "printf 'mine: '\ncat # it's all of stdin", "padding": 1}


def wired(office, values):
    unchanged = Config(what="", path="", add=lambda text: text, remove=lambda text: text)
    return statusline.added_to(unchanged, office.settings, wanted=True).add(json.dumps(values))


@pytest.mark.slow
def test_it_follows_the_office_with_no_python_while_a_guichet_lives(office, operator, session, guichet):
    eager = {"VALXOS_FACTEUR_TOURNEE_CHAQUE_MS": "100"}
    api, web = session("api", env=eager), session("web")
    command = json.loads(wired(office, {"statusLine": THEIRS}))["statusLine"]["command"]
    without_python = command.replace(programs.python()[0], "false")
    for each in (api, web):
        each.seat()
    assert api.run("sh", "-c", command, stdin="INPUT").out == "✉ api\nmine: INPUT"

    server = guichet(api)
    acts.send(office, "web", "api", priority="low")
    acts.send(office, "web", "operator")
    acts.send(office, "web", "nobody")
    web.register(status="waiting", waitingFor="permission prompt")
    line = "✉ api · 1 unread · needs you: web blocked, 1 stuck, 1 letter\nmine: "
    wait_until(lambda: api.run("sh", "-c", without_python).out == line, "the line to be kept ready")

    server.close()
    wait_until(lambda: api.run("sh", "-c", without_python).out == "mine: ", "the kept line to be given up")
    assert api.run("sh", "-c", command).out == line


@pytest.mark.parametrize("values", [{}, {"statusLine": THEIRS}, {"statusLine": {**THEIRS, "refreshInterval": 5}}])
def test_adding_it_twice_changes_nothing_and_removing_it_gives_the_users_back(office, values):
    once = wired(office, values)
    assert json.loads(wired(office, json.loads(once))) == json.loads(once) != values
    assert json.loads(json_edit(statusline.remove)(once)) == values


@pytest.mark.slow
def test_uninstall_gives_the_users_own_back_after_they_have_changed_other_settings(home):
    (path := home / ".claude/settings.json").parent.mkdir()
    path.write_text(json.dumps({"statusLine": THEIRS}))
    run("valxos-messenger", "install", "--statusline")
    assert "-m valxos statusline" in path.read_text()
    path.write_text(json.dumps({**json.loads(path.read_text()), "theme": "dark"}))
    run("valxos-messenger", "uninstall")
    assert json.loads(path.read_text()) == {"statusLine": THEIRS, "theme": "dark"}


def test_it_makes_no_office(home):
    before = set(home.iterdir())
    assert run("valxos-messenger", "statusline").out == "✉ no office\n"
    assert set(home.iterdir()) == before
