"""`overlaps` against a real `git merge`."""

import pytest

from tests.docs.reference import DOCS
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


def test_a_sample_of_generated_pairs_agrees_with_git(home, predict):
    counts, _, wrong = pairs.tally(range(36, 46), home, predict)
    assert not wrong
    assert counts["found"] >= 2 and counts["clean"] >= 2


@pytest.mark.real
def test_the_docs_give_the_measured_rates(home, predict):
    counts, steps, wrong = pairs.tally(range(1000, 1300), home, predict)
    print(counts, steps, *wrong.items(), sep="\n")
    assert min(steps.values()) >= 20
    rows = (
        f"| Conflicts | {counts['found'] + counts['missed']} | {counts['missed']} missed",
        f"| Merges cleanly | {counts['clean'] + counts['false alarm']} | {counts['false alarm']} false alarm",
    )
    assert [row for row in rows if row not in (DOCS / "overlaps.md").read_text()] == []
