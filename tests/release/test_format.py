"""A process of the release may have the office open while today's code brings it up to date."""

import sqlite3
from contextlib import closing

from valxos.store import schema


def test_no_table_of_the_first_format_gains_or_loses_a_column():
    columns = "SELECT t.name, c.name FROM sqlite_master AS t, pragma_table_info(t.name) AS c"
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as connection:
        schema.migrate(connection, up_to=1)
        before = set(connection.execute(columns))
        schema.migrate(connection)
        tables = {table for table, _ in before}
        assert {each for each in connection.execute(columns) if each[0] in tables} == before
