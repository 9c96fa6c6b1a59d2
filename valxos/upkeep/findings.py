"""One finding of the doctor."""

from __future__ import annotations

from ..model.record import Record

OK, WARNING, FAILED, UNKNOWN = "ok", "warning", "failed", "unknown"


class Check(Record):
    name: str
    status: str
    detail: str
    remedy: str | None = None
