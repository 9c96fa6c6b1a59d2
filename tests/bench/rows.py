"""What a row is, and what it gives."""

import statistics
from dataclasses import dataclass

ROWS, UNTIMED = {}, set()


def row(function):
    """A generator of figures, given a `Bench`. Its name is the row's, and its docstring's first line the help."""
    ROWS[function.__name__] = function
    return function


def untimed_row(function):
    """A long row whose figures no load can change. Such rows run last, side by side."""
    UNTIMED.add(function.__name__)
    return row(function)


class Unproven(Exception):
    """The row would have measured something other than what it says."""


def prove(fact, claim, evidence=""):
    if not fact:
        raise Unproven(f"it is not so that {claim}" + (f": {evidence!r:.1500}" if evidence else ""))
    return fact


@dataclass
class Figure:
    """`ours` and `theirs` are samples, or one number. With `theirs`, a target bounds the ratio of the medians."""

    measure: str
    ours: list | float
    theirs: list | float | None = None
    against: str = ""  # what `theirs` is
    unit: str = "ms"
    at_most: float | None = None
    at_least: float | None = None

    @property
    def score(self):
        return median(self.ours) if self.theirs is None else median(self.ours) / median(self.theirs)

    @property
    def met(self):
        """None if there is no target."""
        if self.at_most is not None:
            return self.score <= self.at_most
        return None if self.at_least is None else self.score >= self.at_least


def median(samples):
    return statistics.median(samples) if isinstance(samples, list) else samples
