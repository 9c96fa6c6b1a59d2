"""What the page is given of letters and threads, over HTTP."""

from urllib.parse import urlencode

import pytest

from tests.support import acts
from tests.web.doors import card, post
from valxos.model.letter import Draft


def found(door, **asked):
    return door.get(f"/api/letters?{urlencode({'scope': 'all', 'drawn': 1, **asked})}").json["letters"]


def test_threads_are_listed_once_each_by_their_last_letter(door, office):
    for n in range(42):
        post(office, "bo", "cy", thread=f"t{n}")
    acts.post_draft(office, card("cy"), Draft(to=("ada", "bo"), body="again", thread="t0", subject="Back"))
    first = door.get("/api/threads").json
    second = door.get(f"/api/threads?before={first['before']}").json
    assert [each["id"] for each in first["threads"] + second["threads"]] == [f"t{n}" for n in (0, *range(41, 0, -1))]
    latest = first["threads"][0]
    assert [latest[key] for key in ("subject", "names", "count", "unread")] == ["Back", ["bo", "cy", "ada"], 2, 1]
    assert second["before"] is None


def test_a_word_finds_an_id_and_a_name_as_well_as_a_text_but_only_within_its_scope(door, office):
    post(office, "bo", "cy", "by id", key="scout")
    post(office, "scout", "cy", "by name")
    post(office, "scout", "ada", "scout, by both")
    post(office, "bo", "ada", "neither")
    assert [each["body"] for each in found(door, q="scout")] == ["scout, by both", "by name", "by id"]
    for narrowing in ({"scope": "mine"}, {"state": "unread"}):
        assert [each["body"] for each in found(door, q="scout", **narrowing)] == ["scout, by both"]
    assert [each["body"] for each in found(door, state="unread")] == ["neither", "scout, by both"]


@pytest.mark.parametrize(
    ("query", "hit"),
    [("retry", "Retried"), ("ret*", "Ret"), ('"the cafe"', "the Café"), ("c++", "C++"), ("東京", "東京")],
)
def test_a_hit_is_given_as_it_was_written(door, office, query, hit):
    post(office, "bo", "cy", "ﬁ " * 200 + "Retried the Café in C++ at 東京都")
    (letter,) = found(door, q=query)
    assert letter["hits"] == [hit] and hit in letter["passage"]


@pytest.mark.parametrize("odd", ["", "\0", "(", "a#", "a/b", "table:", "session:", "x" * 2000, "-1", "9" * 30])
def test_odd_input_is_answered_or_refused(door, office, odd):
    post(office, "bo", "cy", thread="t")
    asked = [("letters", {"drawn": 1, key: odd}) for key in ("q", "kept")] + [("threads", {"before": odd})]
    asked += [("thread", {"id": "t", key: odd}) for key in ("id", "at", "after", "kept")]
    for route, query in asked:
        assert door.get(f"/api/{route}?{urlencode(query)}").status < 500, (route, query)
