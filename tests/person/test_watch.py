"""`watch` in a pipe. tests/real/test_person.py has it in a terminal."""

import json
import subprocess

import pytest

from tests.support import acts, run, wait_until
from valxos.model.operator_view import Focus
from valxos.office.operator import board


@pytest.fixture
def watch(spawn, office, home):
    """Starts it. What it gives waits for a line that has some fields, and gives every line up to that one."""

    def start(*flags):
        with (path := home / "watched").open("w") as output:
            spawn("valxos-messenger", "watch", *flags, stdout=output)

        def until(**fields):
            def look():
                lines = [json.loads(line) for line in path.read_text().split("\n")[:-1]]
                return next((lines[: at + 1] for at, line in enumerate(lines) if fields.items() <= line.items()), None)

            return wait_until(look, f"a line with {fields}")

        return until

    return start


@pytest.mark.slow
def test_it_follows_sessions_letters_and_needs_and_marks_nothing(office, session, watch):
    api = session("api")
    api.hook("SessionStart")
    until = watch()
    until(event="state", name="api", state="idle")

    api.hook("UserPromptSubmit", prompt="Go on")
    api.register(status="waiting", waitingFor="input needed")
    assert until(event="state", text="blocked at a question")[-1]["blocked"]["on"] == "question"
    until(event="need", kind="blocked", name="api")
    api.register(status="busy")
    until(event="need-met", kind="blocked")

    letter = acts.send(office, "web", "api", "Red \x1b[31m\nand more")
    assert until(event="posted")[-1]["letter"]["body"] == letter.body
    with office.write() as write:
        write.record("never-heard-of", "web", colour="teal", nothing=None)
    assert until(event="never-heard-of")[-1]["text"] == "never-heard-of by web (colour: teal)"
    api.kill()
    until(event="state", name="api", state="ended")
    assert acts.timeline(office, letter) == ["posted"]


@pytest.mark.parametrize("flag", ["--name=API", "--repo=shop"])
def test_a_filter_leaves_out_the_rest(office, session, watch, home, flag):
    subprocess.run(["git", "init", "-q", home / "shop"], check=True)
    for name, folder in (("api", "shop"), ("blog", "blog")):
        session(name, cwd=home / folder).seat()
    until = watch(flag)
    until(event="state", name="api")
    acts.send(office, "ci", "blog", "Not this")
    acts.send(office, "ci", "api", "This")
    assert "blog" not in json.dumps(until(event="posted"))


def test_a_bad_filter_is_refused():
    assert "in no git repository" in run("valxos-messenger", "watch", "--repo", "nowhere", code=2).err
    assert "not an address" in run("valxos-messenger", "watch", "--name", "", code=2).err


def test_it_ends_with_its_reader_though_nothing_more_happens(session, spawn):
    session("api").seat()
    watching = spawn("valxos-messenger", "watch", stdout=subprocess.PIPE)
    assert json.loads(watching.stdout.readline())["name"] == "api"
    watching.stdout.close()
    assert watching.wait(30) == 141


def test_the_name_operator_shows_the_operators_mail(office, operator):
    acts.send(office, "api", "operator", "Help")
    acts.send(office, "api", "web", "Not this")
    assert board.board(office.roster(), Focus(names=("Operator",))).open_mail == ((operator, 1),)
