"""One finding of the doctor."""

from __future__ import annotations

from typing import NamedTuple

from ..model.errors import Problem

OK, WARNING, FAILED, UNKNOWN = "ok", "warning", "failed", "unknown"
INSTALL = "run `valxos-messenger install`"


class Finding(NamedTuple):
    status: str
    detail: str
    remedy: str | None = None
    name: str = ""  # of what was checked; the doctor fills it in

    @classmethod
    def of(cls, problem: Problem) -> Finding:
        cause, colon, remedy = str(problem).rpartition(": ")
        return cls(FAILED, cause, remedy) if colon else cls(FAILED, remedy)
