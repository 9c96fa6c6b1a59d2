"""What every courier, the Facteur or a Guichet's, also sees to at each look."""

import os
import time
from contextlib import suppress

from ..host import files
from ..model import link
from ..office import Office, tasks
from ..office.mail import notices
from ..upkeep import legacy
from . import lookout

COSTLY_ROUND_SECONDS, LONGEST_PAUSE_SECONDS = 0.02, 3.0


def run(office: Office) -> None:
    legacy.catch_up(office)
    _share_the_round_of_tasks(office)
    lookout.run(office)
    if os.path.exists(office.paths.file(link.FILE)):
        from ..link import transports

        transports.ensure_kept(office)


def _share_the_round_of_tasks(office: Office) -> None:
    """It probes every holder, and one courier's round serves all. So after a costly one in vain, they all pause."""
    stamp = office.paths.file("run", "last-costly-round")
    with suppress(FileNotFoundError):
        if 0 <= time.time() - os.stat(stamp).st_mtime < LONGEST_PAUSE_SECONDS:
            return
    started = time.thread_time()
    if tasks.keep_up(office) and time.thread_time() - started > COSTLY_ROUND_SECONDS:
        files.write_whole(stamp, "")


def post_notices(office: Office, sender: str | None = None) -> int:
    """To one sender, or to all. Gives their number."""
    if not notices.are_due(office.roster(), sender):
        return 0
    with office.write() as write:
        return notices.review(write, sender)
