"""What a model pays, on two real Claude Code sessions: requests, and their new text with the client's wrappers."""

import os
from unittest import mock

from tests.real import plugin
from tests.real.exchange import ANSWER, QUESTION, ask_and_answer
from tests.rigs import Rig, call, say
from tests.support import Session, acts
from valxos.host.settings import Settings
from valxos.model.peer import DAY, Profile
from valxos.office import Office
from valxos.office.names import cards
from valxos.office.office import wall_clock

from .rows import Figure, prove, row

PEERS, IDLE_NAMES, LINES = 8, 60, 2000


@row
def words(bench):
    """The requests and characters that a question, a list of peers and a long letter cost a model."""
    rig = Rig()
    rig.env["VALXOS_MESSENGER_HOME"] = str(bench.home())
    plugin.install(rig)
    ada, bo = (plugin.terminal(rig, cwd=rig.worktree(name)) for name in ("ada", "bo"))
    for session in (ada, bo):
        bench.callback(session.kill)

    asked, answered = ask_and_answer(rig, ada, plugin.tool, bo, plugin.tool)
    requests = asked + answered
    text = "".join(request.new_text for request in requests)
    prove(QUESTION in text and ANSWER in text and len(QUESTION + ANSWER) == 64, "64 characters were exchanged", text)
    yield Figure("Model requests for a question and its answer", len(requests), unit="requests", at_most=4)
    yield Figure("Their new text, with 64 of content", len(text), unit="characters", at_most=1800)

    def write(_):
        plugin.send(rig, "ada", "News", "--priority", "low")

    *_, sent, _, acked = plugin.turn(
        ada, plugin.tool("send", to="bo", body="News", priority="low"), write, plugin.tool("whoami"), plugin.ack
    )
    prove("Sent " in sent.new_text and "Acked " in acked.new_text, "both calls succeed", acked.text[-1000:])
    yield Figure("The result of a send", len(sent.new_text), unit="characters", at_most=120)
    yield Figure("The result of an acknowledgement", len(acked.new_text), unit="characters", at_most=120)

    yield Figure(f"Requests to get {LINES:,} lines into a tool", _long_letter(rig, bo), unit="requests", at_most=1)

    _crowd(bench, rig)
    listed = plugin.turn(ada, plugin.tool("list_peers"))[-1].new_text
    prove(listed.count("\n- ") == PEERS and f"{IDLE_NAMES} script names" in listed, "all are listed or counted", listed)
    yield Figure(f"{PEERS} peers, beside {IDLE_NAMES} idle script names", len(listed), unit="characters", at_most=1000)


def _long_letter(rig, reader):
    """From the request that first shows it, to the one whose answer reads its middle with the client's own tool."""

    def read(request):
        return call("Read", file_path=request.find(r'read-only file "([^"]+)"'), offset=LINES // 2, limit=3)

    reader.on("LOG-0 ", read, say("Read."))
    plugin.send(rig, "bo", "".join(f"LOG-{number} all is well\n" for number in range(LINES)))
    first, got = reader.wait_for("LOG-0 "), reader.wait_for(f"LOG-{LINES // 2} ")
    return reader.seen().index(got) - reader.seen().index(first)


def _crowd(bench, rig):
    """bo and op are there. The others are stand-in sessions, each in a worktree, and with a description."""
    with mock.patch.dict(os.environ, rig.env, clear=True):
        with Office(Settings(), lambda: wall_clock() - 2 * DAY) as office, office.write() as write:
            for number in range(IDLE_NAMES):
                cards.refresh(write, f"nightly-{number}")
        for number in range(PEERS - 2):
            session = Session(cwd=rig.worktree(f"worker-{number}"))
            bench.callback(session.kill)
            session.hook("SessionStart")
            with Office(Settings()) as office:
                acts.register(office, session.seat(), None, Profile(description="Moving the orders table to Postgres"))
