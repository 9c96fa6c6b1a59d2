"""Reading the Node program's `broker.db`, while that program may still be writing to it.

Its version number and the order of its columns vary with its history, so everything goes by name, and
a table that is not there is empty. sqlite3's errors pass through.
"""

import sqlite3
from collections.abc import Sequence
from functools import cached_property

from ...model.record import Json
from ...store import snapshots
from ...store.database import marks
from .. import broker_file
from .mail import MARKERS
from .values import text

BATCH_ROWS, BATCH_CHARACTERS = 100, 250_000  # what one turn at the office's write lock takes in


class Broker:
    def __init__(self, path: str, patience: float) -> None:
        self._path, self._patience = path, patience
        self.signature = broker_file.signature(path)
        self._connect(at_rest=snapshots.is_at_rest(path))

    def close(self) -> None:
        self._connection.close()

    @cached_property
    def tables(self) -> set[str]:
        return {row["name"] for row in self._rows("SELECT name FROM sqlite_master WHERE type = 'table'")}

    def whole(self, table: str) -> list[Json]:
        return self._rows(f"SELECT * FROM {table}") if table in self.tables else []

    def last_row(self, table: str) -> int:
        if table not in self.tables:
            return 0
        return int(self._rows(f"SELECT max(rowid) AS last FROM {table}")[0]["last"] or 0)

    def batch(self, table: str, after: int, last: int) -> list[Json]:
        """The next rows past `after` and up to `last`, each with its `rowid`."""
        if table not in self.tables:
            return []
        sql = f"SELECT *, rowid AS rowid FROM {table} WHERE rowid > ? AND rowid <= ? ORDER BY rowid LIMIT ?"
        return self._rows(sql, (after, last, BATCH_ROWS), BATCH_CHARACTERS)

    def markers(self, rows: Sequence[int]) -> dict[str, Json]:
        """The markers of the letters in these rows, by id."""
        present = [each["name"] for each in self._rows("PRAGMA table_info(messages)") if each["name"] in MARKERS]
        if not present:
            return {}
        sql = f"SELECT msg_id, {', '.join(present)} FROM messages WHERE rowid IN ({marks(len(rows))})"
        return {text(row["msg_id"]): row for row in self._rows(sql, rows)}

    def _connect(self, *, at_rest: bool) -> None:
        self._at_rest = at_rest
        self._connection = snapshots.read_only(self._path, at_rest=at_rest, patience=self._patience)
        self._connection.text_factory = text  # one badly encoded letter must not hide the others

    def _rows(self, sql: str, parameters: Sequence[object] = (), characters: float = float("inf")) -> list[Json]:
        try:
            rows = self._fetch(sql, parameters, characters)
            if not self._was_disturbed():
                return rows
        except sqlite3.Error:
            if not self._was_disturbed():
                raise
        self.close()
        self._connect(at_rest=False)
        return self._fetch(sql, parameters, characters)

    def _was_disturbed(self) -> bool:
        """Whether a writer came while we were reading with no lock."""
        return self._at_rest and broker_file.signature(self._path) != self.signature

    def _fetch(self, sql: str, parameters: Sequence[object], characters: float) -> list[Json]:
        cursor, rows = self._connection.execute(sql, parameters), []
        names = [column[0] for column in cursor.description or ()]
        for values in cursor:
            rows.append(dict(zip(names, values, strict=True)))
            characters -= sum(len(value) for value in values if isinstance(value, str | bytes))
            if characters < 0:
                break
        cursor.close()
        return rows
