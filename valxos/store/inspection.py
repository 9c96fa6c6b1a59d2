"""The doctor's way into `office.db`: it creates nothing, upgrades nothing and cannot write."""

import sqlite3

from ..host.paths import Paths
from ..model.errors import OfficeFailure
from ..model.record import Json
from ..model.schedule import Rules
from . import schema, snapshots
from .conditions import OVERDUE, STAGE, overdue_at
from .database import RESTORE, Database, uri

_STAGES = f"""
SELECT {STAGE} AS stage, count(*) AS letters
FROM letters INDEXED BY letters_pending WHERE acked_at IS NULL GROUP BY stage
"""
_OVERDUE = f"""
SELECT address, count(*) AS letters, min(seq) AS oldest, max(attempts) AS attempts
FROM letters INDEXED BY letters_pending WHERE {OVERDUE}
GROUP BY box, address ORDER BY oldest
"""


class Inspection(Database):
    last_resort = RESTORE

    def __init__(self, paths: Paths) -> None:
        self.path, self.openings = paths.database, 1
        # A read-only connection could not clear away the side files that it makes for a file at rest.
        mode = "rw" if snapshots.is_at_rest(self.path) else "ro"
        try:
            self._connection = sqlite3.connect(uri(self.path, mode), uri=True, isolation_level=None)
        except sqlite3.Error as error:
            raise self.failure(error) from None
        self.run("PRAGMA query_only = ON")

    def begin(self, patience: float | None = None) -> None:
        raise OfficeFailure("an inspection changes nothing")

    def is_in_place(self) -> bool:
        return True  # it lasts for one visit

    def close(self) -> None:
        self._connection.close()

    def version(self) -> int:
        return int(self.value("PRAGMA user_version"))

    def damage(self) -> str | None:
        """It reads every page."""
        verdict = str(self.value("PRAGMA integrity_check(1)"))
        return None if verdict == "ok" else verdict.splitlines()[-1]

    def misfit(self) -> str | None:
        try:
            return schema.misfit(self._connection)
        except sqlite3.Error as error:
            raise self.failure(error) from None

    def stages(self) -> dict[str, int]:
        counts = {row["stage"]: row["letters"] for row in self.rows(_STAGES)}
        return {**counts, "acked": self.value("SELECT count(*) FROM letters") - sum(counts.values())}

    def overdue(self, now: int, rules: Rules) -> list[Json]:
        """For each address: `letters`, the seq of the `oldest`, and the most `attempts`."""
        return self.rows(_OVERDUE, overdue_at(now, rules))

    def count_peers(self) -> tuple[int, int]:
        """Those in service, and all."""
        (row,) = self.rows("SELECT count(*) AS every, total(status = 'active') AS active FROM peers")
        return int(row["active"]), row["every"]
