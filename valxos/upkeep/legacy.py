"""Whether the office holds a `broker.db` of the Node program, whose mail is to be adopted.

This runs at every door, so the importer is loaded only when that file has changed.
"""

import os
from collections.abc import Callable

from ..office import Office


def catch_up(
    office: Office, *, briefly: bool = False, progress: Callable[[int, int], None] = lambda done, whole: None
) -> str | None:
    """Every door calls this before it reads. With `briefly`, as in a hook, no long import is begun.

    Gives what is wrong with the file, if anything is. That never stops the office's own mail.
    """
    path = office.paths.broker
    if not os.path.exists(path):
        return None
    from . import broker_file

    last = broker_file.last_adoption(office.db)
    if last.get("signature") == broker_file.signature(path):
        return last.get("trouble")
    from .imports import adopting

    return adopting.adopt(office, path, briefly, progress)
