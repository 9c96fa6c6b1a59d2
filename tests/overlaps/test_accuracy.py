"""`overlaps` against a real `git merge`."""

import pytest

from tests.overlaps import pairs
from tests.support import acts
from valxos.client import overlaps
from valxos.store import peers


@pytest.fixture
def predict(office, session):
    colleague = session("api").seat().chair

    def conflicts(mine, theirs):
        with office.write() as write:
            peers.update(write.db, colleague, folder=str(theirs.root), repository=str(mine.root / ".git"))
        found = overlaps.look(acts.clerk(office), str(mine.root))
        assert not found.unchecked
        return [each.path for each in found.overlaps if each.kind == "conflict"]

    return conflicts


@pytest.mark.slow
def test_a_sample_of_generated_pairs_agrees_with_git(home, predict):
    counts, _, wrong = pairs.tally(range(36, 46), home, predict)
    assert len(wrong) <= 1, wrong
    assert counts["found"] >= 2 and counts["clean"] >= 2


@pytest.mark.real
def test_few_of_300_pairs_are_missed_or_false_alarms(home, predict):
    """With `-s` it prints the figures of docs/overlaps.md. Other versions of Python give it other text."""
    counts, steps, wrong = pairs.tally(range(1000, 1300), home, predict)
    print(counts, steps, *wrong.items(), sep="\n")
    assert min(steps.values()) >= 20
    assert counts["found"] >= 50 and counts["missed"] <= 5 and counts["false alarm"] <= 2, wrong
