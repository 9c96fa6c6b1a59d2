"""What the everyday paths load and ask. These are counts, which unlike times are the same on every run."""

import json
import os
import re
import sys

import psutil
import pytest

from tests.support import run
from tests.support.acts import send
from valxos.client import Clerk, letters
from valxos.facteur import loop
from valxos.host import bell, processes
from valxos.host.settings import Settings
from valxos.model import quoting
from valxos.model.letter import Draft
from valxos.office import Office
from valxos.office.names import identity

SLOW = {"dataclasses", "pathlib", "argparse", "urllib.parse", "asyncio", "logging", "filelock", "flask", "mcp"}
FEATURES = (
    "valxos.link",
    "valxos.facteur",
    "valxos.guichet",
    "valxos.office.operator",
    "valxos.office.tasks.",
    "valxos.office.overlaps.edits",
    "valxos.office.routes.linked",
    "valxos.office.routes.unhooked",
    "valxos.store.tasks",
    "valxos.upkeep.broker_file",
)
# The programs leave by `os._exit`, so that is where to look.
TELLING = """
import os, sys
before, leave = set(sys.modules), os._exit
os._exit = lambda code: (print(*set(sys.modules) - before, file=sys.stderr, flush=True), leave(code))
from {} import main
main()
"""


def loaded_by(module, *arguments, around, **options):
    command = around.child(sys.executable, "-I", "-c", TELLING.format(module), *arguments)
    done = run(*command, env=around.hook_env(), **options)
    return done.out, set(done.err.split())


@pytest.mark.slow
def test_a_send_an_inbox_call_and_a_hook_load_nothing_slow_and_no_feature_that_is_unused(office, session):
    api, web = session("api"), session("web")
    api.seat(), web.seat()
    sent, by_send = loaded_by("valxos.commands.send", "--to", "web", "Ready?", around=api)
    payload = json.dumps(web.payload("PostToolBatch"))
    attached, by_hook = loaded_by("valxos.hooks.hook", "claude", around=web, stdin=payload)
    listed, by_inbox = loaded_by("valxos.commands.inbox", around=web)
    assert json.loads(sent)["sent"] and "Ready?" in attached and "Ready?" in listed
    for modules in (by_send, by_hook, by_inbox):
        assert "valxos.office.office" in modules
        assert [name for name in modules if name in SLOW or name.startswith(FEATURES)] == []
    assert "uuid" not in by_hook | by_inbox
    assert "valxos.office.mail.send" not in by_hook


def test_a_servers_send_runs_few_statements_and_probes_only_its_reader(session, monkeypatch):
    web = session("web")
    web.seat()
    with Office(Settings({**os.environ, "VALXOS_SELF": "ada"})) as office:
        letters.post(Clerk(office), Draft(to=("web",), body="The first finds its way."))
        statements, probed, is_running = [], [], psutil.Process.is_running
        office.db._connection.set_trace_callback(statements.append)
        monkeypatch.setattr(psutil.Process, "is_running", lambda self: probed.append(self.pid) or is_running(self))
        letters.post(Clerk(office), Draft(to=("web",), body="Ready?"))
    ours = [each for each in statements if not each.startswith("--")]  # the rest are run by those, as triggers are
    assert 5 < len(ours) <= 20, ours
    assert probed == [web.pid]


def test_a_caller_with_no_session_asks_about_its_ancestors_once(office, monkeypatch):
    first, asked = identity.identify(office), []
    monkeypatch.setattr(processes, "ask", lambda *question: asked.append(question))
    assert (identity.identify(office), asked) == (first, [])


def test_a_session_that_has_taken_the_pid_of_a_former_ancestor_is_not_the_callers(office, session, monkeypatch):
    stranger = session("stranger")
    stranger.seat()
    monkeypatch.setattr(processes, "_forebears", {os.getppid(): (["sh"], stranger.pid)})
    assert stranger.pid in dict(processes.forebears())
    assert identity.identify(office).chair is None


def test_text_that_is_spared_the_pattern_has_nothing_to_hide():
    spared = [each for each in map(chr, range(ord(quoting._FIRST_PRINTABLE_HIDDEN))) if each.isprintable()]
    assert "·" in spared and re.findall(quoting._HIDDEN, "".join(spared)) == []


@pytest.mark.parametrize("folder", ["a b", "100%25", "what?mode=ro", "no#1", "café"])
def test_an_office_opens_in_its_own_folder_whether_or_not_its_path_needs_quoting(home, clock, folder):
    with Office(Settings({"VALXOS_MESSENGER_HOME": str(home / folder)}), clock) as office:
        send(office, "ada", "bo", "Ready?")
        assert office.db.rows("PRAGMA database_list")[0]["file"] == str(home / folder / "office.db")


@pytest.mark.parametrize(
    ("role", "pause"), [(bell.WAITER, loop.WAITER_FIRST_SECONDS), (bell.WATCHER, loop.SENDER_FIRST_SECONDS)]
)
def test_a_courier_that_is_rung_lets_the_sender_and_any_waiter_go_first(office, monkeypatch, role, pause):
    class Courier(loop.Loop):
        def look(self):
            self.listen(bell.COURIER, "chair-1")
            bell.Bells(office.paths).ring(["chair-1"])

    courier, pauses = Courier(office, "courier"), []
    monkeypatch.setattr(courier._stopped, "wait", pauses.append)
    with bell.Listener(office.paths, role, "chair-1"):
        courier.run(until=lambda: courier.looks == 2)
    assert pauses[1:] == [pause]  # the first is its usual rest
