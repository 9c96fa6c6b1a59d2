"""One finding of the doctor."""

from typing import NamedTuple, Self

from ..model.errors import Problem

OK, WARNING, FAILED, UNKNOWN = "ok", "warning", "failed", "unknown"
INSTALL = "run `valxos-messenger install`"
FORCE_INSTALL = "run `valxos-messenger install --force`"


def reinstall(name: str) -> str:
    return f"run `valxos-messenger install --harness {name}`"


class Finding(NamedTuple):
    status: str
    detail: str
    remedy: str | None = None
    name: str = ""  # of what was checked; the doctor fills it in

    @classmethod
    def of(cls, problem: Problem | str) -> Self:
        """From words of the form "cause: remedy"."""
        cause, colon, remedy = str(problem).rpartition(": ")
        return cls(FAILED, cause, remedy) if colon else cls(FAILED, remedy)
