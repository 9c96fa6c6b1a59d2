"""What one row works with. All that it starts or writes ends with it."""

import itertools
import random
import shutil
from contextlib import ExitStack

from valxos.host import failures

from . import history
from .hcom import Hcom
from .rows import prove
from .site import Site


class Bench(ExitStack):
    def __init__(self, folder, quick):
        super().__init__()
        self.folder, self.quick, self._sites = folder, quick, []
        self._numbers, self._chance = itertools.count(1), random.Random(0)
        folder.mkdir()
        self.callback(shutil.rmtree, folder, ignore_errors=True)

    def pick(self, full, quick):
        return quick if self.quick else full

    def home(self):
        """An empty folder on the real disk."""
        (home := self.folder / str(next(self._numbers))).mkdir()
        return home

    def site(self, letters=0):
        self._sites.append(self.enter_context(Site(self.home(), history.cached(letters) if letters else None)))
        return self._sites[-1]

    def prove_untroubled(self):
        """Hooks and loops log a failure and go on, and failing can be quick."""
        logged = [entry for site in self._sites for entry in failures.since(site.paths, 0)]
        prove(not logged, "the product logged no failure", logged)

    def hcom(self, *names):
        return Hcom(self.home(), names)

    def letter(self):
        """A marker that stands nowhere else, and a body that opens with it."""
        marker = f"MARK{next(self._numbers)}X"
        return marker, f"{marker} {history.body(self._chance, ticket=1)}"
