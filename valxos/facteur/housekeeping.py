"""What every courier, the Facteur or a Guichet's, also sees to at each look."""

import os

from ..model import link
from ..office import Office, tasks
from ..office.mail import notices
from ..upkeep import legacy
from . import lookout


def run(office: Office) -> None:
    legacy.catch_up(office)
    tasks.keep_up(office)
    lookout.run(office)
    if os.path.exists(office.paths.file(link.FILE)):
        from ..link import keeper

        keeper.ensure(office)


def post_notices(office: Office, sender: str | None = None) -> int:
    """To one sender, or to all. Gives their number."""
    if not notices.are_due(office.roster(), sender):
        return 0
    with office.write() as write:
        return notices.review(write, sender)
