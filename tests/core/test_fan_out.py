"""A long letter to many is folded and indexed once, and each copy is still found."""

from unittest import mock

from tests.support import acts
from tests.support.acts import post, send
from valxos.client import past
from valxos.host import files
from valxos.model.reports import Selection
from valxos.store import search

NAMES = [f"n{number}" for number in range(20)]
LONG = "Le zéppelin est prêt. " * 1000


def found(office, who, query, limit=50, before=None):
    return [each.seq for each in past.page(acts.clerk(office, who), Selection(query=query), limit, before).letters]


def test_it_is_folded_once_outside_the_lock_and_indexed_once(office):
    real, under_lock = search._folded, []

    def folded(text):
        if len(text) > 1000:
            under_lock.append(files.is_locked(office.paths.file("run", "write.lock")))
        return real(text)

    with mock.patch.object(search, "_folded", folded):
        post(office, "ada", ",".join(NAMES), f"{LONG} once")
    assert under_lock == [False]
    assert office.db.value("SELECT count(*) FROM letter_words WHERE letter_words MATCH 'zeppelin'") == 1


def test_each_party_finds_its_own_copies_in_order_among_other_letters(office):
    first = send(office, "ada", "n7", "a zeppelin").seq
    copies = [each.letter.seq for each in post(office, "ada", ",".join(NAMES), LONG, subject="Airships").letters]
    last = send(office, "ada", "n7", "the last zeppelin").seq
    assert found(office, "n7", "zeppelin") == [last, copies[7], first]
    assert found(office, "n19", 'airship "est pret"') == [copies[19]]
    assert found(office, "stranger", "zeppelin") == found(office, "n7", "balloon") == []
    everything = [last, *reversed(copies), first]
    assert found(office, "ada", "zep*") == everything
    assert found(office, "ada", "zeppelin", 3, before=everything[4]) == everything[5:8]
    oldest_first, _ = past.everything(acts.clerk(office, "ada"), Selection(query="zeppelin"))
    assert [each.seq for each in oldest_first] == everything[::-1]
