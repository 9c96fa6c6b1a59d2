"""Commands, tools and routes answer as the release did. They may add keys."""

import pytest

from tests.release.scenario import CHAPTERS
from tests.release.shapes import assert_holds, lacks, recorded, shape

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_every_answer_keeps_its_status_its_codes_and_its_keys_with_their_types(user, chapter):
    promised = recorded("results")[chapter]
    CHAPTERS[chapter](user)
    assert_holds(user.notes, promised)
    assert user.notes.keys() == promised.keys(), "run: .venv/bin/python -m tests.release.record results"


@pytest.mark.parametrize(
    ("answer", "holds"),
    [
        ({"refus": "busy", "items": [{"seq": 7, "new": 1}, {"other": 1}], "more": True}, True),
        ({"refus": "busy", "items": [{}]}, False),
        ({"refus": "busy", "items": []}, False),
        ({"refus": "busy", "items": [{"seq": "1"}]}, False),
        ({"refus": "busy", "items": [{"seq": True}]}, False),
        ({"refus": "taken", "items": [{"seq": 1}]}, False),
    ],
)
def test_an_answer_may_gain_keys_but_not_lose_one_or_change_a_type_or_a_code(answer, holds):
    assert (not lacks(shape(answer), shape({"refus": "busy", "items": [{"seq": 1}]}))) == holds
