"""Memory follows what is given at once, however many long letters there are."""

import http.client
import re
import sys
import tracemalloc
from pathlib import Path

import psutil
import pytest

from tests.support import acts
from tests.web.doors import OPERATOR
from valxos.client import page, past
from valxos.model.letter import MOST_FOR_A_MODEL, Letter
from valxos.model.reports import Selection
from valxos.store import letters

NUMBER, SIZE = 80, 500_000


@pytest.fixture
def long_mail(office, monkeypatch):
    monkeypatch.setattr(letters.search, "index", lambda *_, **__: None)  # it would be most of this test's time
    with office.write() as write:
        for number in range(NUMBER):
            facts = {"sender": "bob", "recipient": OPERATOR, "address": OPERATOR, "thread": "t", "created_at": 0}
            letters.add(write.db, Letter(id=f"m{number}", body="x" * SIZE, **facts))


def peak(work):
    tracemalloc.start()
    try:
        return work(), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.slow
def test_the_operators_mail_is_given_whole_and_never_held_whole(long_mail, door, monkeypatch):
    def drained(response):
        return b'{"bytes": %d}' % sum(iter(lambda: response.readinto(buffer), 0))

    buffer = bytearray(65_536)
    monkeypatch.setattr(http.client.HTTPResponse, "read", drained)
    answer, most = peak(lambda: door.get("/api/fil"))
    assert answer.json["bytes"] > NUMBER * SIZE > 3 * most


@pytest.mark.slow
def test_a_models_history_and_the_lists_of_names_load_few_bodies(long_mail, office):
    clerk = acts.clerk(office, OPERATOR)
    found, most = peak(lambda: past.page(clerk, Selection(), 200, None, MOST_FOR_A_MODEL))
    assert most < NUMBER * SIZE / 4 and found.before == found.letters[-1].seq
    assert peak(lambda: (page.name_summaries(clerk), page.own_since(clerk, None, ())))[1] < NUMBER * SIZE / 4


def test_a_waits_look_at_a_long_thread_loads_only_the_answer(office, request):
    question = acts.send(office, OPERATOR, "bob", thread="t")
    request.getfixturevalue("long_mail")
    outcome, most = peak(lambda: acts.look(office, OPERATOR, [question]))
    assert len(outcome.replies[0].letter.body) == SIZE and most < NUMBER * SIZE / 4


@pytest.mark.slow
def test_the_copies_of_one_send_are_not_each_held_to_wait_for_them_repeat_them_or_ask_after_them(office):
    def post():
        return acts.post(office, "ada", ",".join(f"n{n}" for n in range(40)), "x" * SIZE, key="wide")

    sent = [posted.letter for posted in post().letters]
    for work in (lambda: acts.look(office, "ada", sent), post, lambda: acts.status(office, sent[0])):
        assert peak(work)[1] < 10 * SIZE


@pytest.mark.skipif(sys.platform != "linux", reason="it reads a peak from /proc")
@pytest.mark.slow
def test_the_inbox_tool_loads_few_bodies_and_still_counts_the_rest(long_mail, guichet):
    def high_water():
        statuses = [Path(f"/proc/{child.pid}/status").read_text() for child in psutil.Process().children()]
        return sum(int(size) for text in statuses for size in re.findall(r"VmHWM:\s+(\d+)", text)) * 1024

    tools = guichet(who=OPERATOR)
    tools.call("inbox", limit=1)
    before = high_water()
    assert tools.call("inbox", limit=100)["more"] == NUMBER - 1
    assert high_water() - before < NUMBER * SIZE / 2
