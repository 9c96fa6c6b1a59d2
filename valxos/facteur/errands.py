"""What every courier, the Facteur or a Guichet's, also sees to at each look."""

from __future__ import annotations

import os

from ..model import link
from ..office import Office
from ..upkeep import legacy


def run(office: Office) -> None:
    legacy.catch_up(office)
    if os.path.exists(office.paths.file(link.FILE)):
        from ..link import keeper

        keeper.ensure(office)
