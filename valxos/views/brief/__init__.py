"""The results of `mcp --brief`: short English text for a model, which says what happened and what to do next."""

import json
from collections.abc import Callable, Sequence
from functools import cached_property

from ...model.errors import AfterCommit, Problem
from ...model.letter import Envelope
from ...model.turn import Budget
from ..results import Result
from ..text import clipped, defused, one_line

_KEPT_FREE = 400  # for the protocol's own keys, and a last line


class Said(Result):
    """A result that is only prose."""

    in_hand: tuple[Envelope, ...] = ()  # answers of which it says that they need no acknowledgement

    @cached_property
    def texts(self) -> list[str]:
        return [self.prose]


def said(*lines: str) -> Said:
    return Said(data={}, prose="\n".join(filter(None, lines)))


def refusal(problem: Problem, verb: str | None) -> Said:
    """A wait can fail after its letter was stored, and that letter must not be sent twice."""
    words = clipped(defused(one_line(str(problem))), 1_000)
    return said(words if isinstance(problem, AfterCommit) else f"Not {verb or 'done'}: {words}")


def size(budget: Budget, text: str) -> int:
    """Some clients measure a result as JSON."""
    return budget.size(json.dumps(text, ensure_ascii=False))


def fitting(budget: Budget, lines: Sequence[str], rest: Callable[[int], str]) -> list[str]:
    """As many lines as fit. If some do not, a last one says so: `rest` is told how many did."""
    free = budget.most - _KEPT_FREE
    for number, line in enumerate(lines):
        free -= size(budget, line)
        if free < 0:
            return [*lines[:number], rest(number)]
    return list(lines)


def paged(budget: Budget, lines: Sequence[str], offset: int) -> Said:
    def rest(given: int) -> str:
        return f"{len(lines) - offset - given:,} more lines: call again with offset={offset + given}."

    return said(*fitting(budget, lines[offset:], rest) or ["There is nothing at that offset."])
