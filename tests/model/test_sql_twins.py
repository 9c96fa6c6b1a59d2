"""Where SQL repeats a rule of the model, the two agree."""

import sqlite3
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from valxos.model import schedule
from valxos.model.letter import Envelope
from valxos.store import conditions

SMALL = st.integers(0, 5)  # so that every boundary is met
MARKERS = ("carried_at", "injected_at", "delivered_at", "withdrawn_at", "acked_at", "expires_at")
SENDERS = st.sampled_from(["ada", "facteur"])
FACTS = st.fixed_dictionaries(
    {"sender": SENDERS, "created_at": SMALL, "attempts": SMALL, **dict.fromkeys(MARKERS, st.none() | SMALL)}
)


@settings(derandomize=True, database=None, deadline=None, max_examples=500)
@given(facts=FACTS, now=SMALL, age=SMALL, attempts=SMALL)
@pytest.mark.slow
def test_each_rule_is_the_same_in_sql(facts, now, age, attempts):
    letter = Envelope(id="m", recipient="b", address="b", thread="m", **facts)
    rules = schedule.Rules(overdue_age=age, overdue_attempts=attempts)
    row = ", ".join(f":its_{column} AS {column}" for column in facts)
    values = {f"its_{column}": value for column, value in facts.items()} | conditions.overdue_at(now, rules)
    twins = {
        conditions.STAGE: letter.stage,
        conditions.LIVE: letter.lapsed_at(now) is None,
        conditions.NEEDS_READER: schedule.needs_reader(letter, now),
        conditions.OVERDUE: schedule.is_overdue(letter, now, rules),
        conditions.WITHDRAWN_UNSEEN: letter.withdrawn_unseen,
    }
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE TABLE deliveries (letter, told_at)")
        found = db.execute(f"SELECT {', '.join(twins)} FROM (SELECT 1 AS seq, {row})", values).fetchone()
    assert found == tuple(twins.values())
