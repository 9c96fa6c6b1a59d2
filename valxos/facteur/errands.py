"""What every courier, the Facteur or a Guichet's, also sees to at each look."""

from __future__ import annotations

from ..office import Office
from ..upkeep import legacy


def run(office: Office) -> None:
    legacy.catch_up(office)
