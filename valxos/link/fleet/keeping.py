"""A fleet's side of `link/transports.py`: one round, a probe, and the keeper."""

from collections import Counter
from contextlib import closing

from ...model.errors import Problem
from ...office import Office
from ..access import membership
from ..access.membership import Pass
from ..exchange import rosters
from ..exchange.change_watcher import ChangeWatcher
from ..http import keeper
from .carrier import Carrier, reach


def sync(office: Office) -> Counter[str]:
    if (access := membership.read(office.paths).working) is None:
        return Counter()
    try:
        rosters.reap(office)
        with closing(Carrier(office, access)) as carrier:
            carrier.run()
    except Problem as problem:
        membership.note_trouble(office, str(problem))
        raise
    membership.note_trouble(office, None)
    return carrier.tally


def probe(office: Office, access: Pass) -> None:
    reach(access).close()


class Keeper(keeper.Keeper):
    longest_pause = 5.0  # a cluster mends itself in seconds
    _carrier: Carrier | None = None

    def _carry(self, access: Pass, watcher: ChangeWatcher) -> float:
        if self._carrier is None:
            self._carrier = Carrier(self._office, access, watcher)
            self._carrier.run()
            membership.note_trouble(self._office, None)
            self._calling.succeed()
        return self._carrier.look()

    def _hang_up(self) -> None:
        if self._carrier:
            self._carrier.close()
        self._carrier = None
