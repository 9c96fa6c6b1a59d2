"""Memory follows what is given at once, however many long letters there are."""

import http.client
import tracemalloc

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


def test_the_operators_mail_is_given_whole_and_never_held_whole(long_mail, door, monkeypatch):
    def drained(response):
        return b'{"bytes": %d}' % sum(iter(lambda: response.readinto(buffer), 0))

    buffer = bytearray(65_536)
    monkeypatch.setattr(http.client.HTTPResponse, "read", drained)
    answer, most = peak(lambda: door.get("/api/fil"))
    assert answer.json["bytes"] > NUMBER * SIZE > 3 * most


def test_a_models_history_and_the_lists_of_names_load_few_bodies(long_mail, office):
    clerk = acts.clerk(office, OPERATOR)
    found, most = peak(lambda: past.page(clerk, Selection(), 200, None, MOST_FOR_A_MODEL))
    assert most < NUMBER * SIZE / 4 and found.before == found.letters[-1].seq
    assert peak(lambda: (page.name_summaries(clerk), page.own_since(clerk, None, ())))[1] < NUMBER * SIZE / 4
