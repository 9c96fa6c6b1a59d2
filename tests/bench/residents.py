"""The long-lived processes: what they cost at rest, and whether they grow."""

import subprocess
import time

import psutil

from valxos.host import bell
from valxos.upkeep import programs

from . import timing
from .door import PAGE, Door
from .rows import Figure, prove, row, untimed_row
from .scale import SMALL, Sizes, busy_office
from .site import BIN

AT_REST_PERCENT = 0.2
ALLOCATOR_SLACK_MIB = 1  # over 100,000 letters, a leak of 11 bytes a letter is past it
LETTERS_A_ROUND, ROUNDS_A_PAGE = 50, 20
WARMING_PAGES = 32  # the door's 16 threads take turns, and malloc gives each a heap of its own


class Residents:
    """A session's Guichet and monitor, the Facteur, and the web door with one page open."""

    def __init__(self, agent):
        site, quiet = agent.site, {"stdout": subprocess.DEVNULL}
        self._journal = site.home / "journal"
        with self._journal.open("wb") as journal:
            facteur = site.start(BIN / "facteur", stderr=journal, **quiet)
        monitor = site.start(*programs.messenger("monitor", "--plugin"), env=agent.session.shell_env(), **quiet)
        self.door = Door(site)
        self.door.watch()
        site.wait_listening(bell.COURIER)
        site.wait_listening(bell.MONITOR, agent.session)
        self._processes = {
            "Guichet": agent.guichet.process,
            "Facteur": facteur,
            "Monitor": monitor,
            "Web door": self.door.process,
        }

    def cpu(self):
        return {name: timing.cpu_seconds(pid) for name, pid in self._pids().items()}

    def memory(self):
        return {name: psutil.Process(pid).memory_info().rss / 2**20 for name, pid in self._pids().items()}

    def _pids(self):
        prove(all(process.poll() is None for process in self._processes.values()), "all four are running")
        prove(self.door.stream.is_alive(), "the page's live stream is open")
        prove('"failure"' not in (journal := self._journal.read_text()), "the Facteur's rounds succeed", journal)
        return {name: process.pid for name, process in self._processes.items()}


@row
def idle(bench):
    """CPU and resident memory at rest, in the large offices."""
    sizes = Sizes(bench)
    seconds = bench.pick(120, 10)  # a whole number of looks, and in full the longest pause between two
    offices = {
        sizes.history: Residents(busy_office(bench, sizes.letters, sizes.chairs)),
        sizes.backlog: Residents(busy_office(bench, SMALL, sizes.chairs, sizes.unread)),
    }
    time.sleep(bench.pick(15, 2))  # their first looks, of which the door takes three
    before = {case: residents.cpu() for case, residents in offices.items()}
    time.sleep(seconds)
    after = {case: residents.cpu() for case, residents in offices.items()}
    for case in offices:
        for name, used in after[case].items():
            share = 100 * prove(used - before[case][name], f"the {name} keeps looking") / seconds
            measure = f"{name} at rest, {sizes.chairs} chairs, {case}"
            yield Figure(measure, share, unit="% of a core", at_most=AT_REST_PERCENT)
    for name, size in offices[sizes.history].memory().items():
        yield Figure(f"{name}, resident memory, {sizes.history}", size, unit="MiB")


@untimed_row
def growth(bench):
    """Resident memory over 100,000 letters, which one Guichet reads and acknowledges while all four look on."""
    warm_up, letters = bench.pick((10_000, 100_000), (1000, 2000))  # SQLite's page caches fill first
    agent = busy_office(bench, SMALL, Sizes(bench).chairs)
    residents = Residents(agent)
    _traffic(bench, agent, residents.door, warm_up)
    for path in PAGE * WARMING_PAGES:
        residents.door.get(path)
    before, cpu, updates = residents.memory(), residents.cpu(), residents.door.updates
    _traffic(bench, agent, residents.door, letters)
    prove(all(used > cpu[name] for name, used in residents.cpu().items()), "all four were at work")
    prove(residents.door.updates > updates, "the open page followed the mail")
    for name, size in residents.memory().items():
        measure = f"{name}, growth over {letters:,} letters, from {before[name]:.0f} MiB"
        yield Figure(measure, size - before[name], unit="MiB", at_most=ALLOCATOR_SLACK_MIB)


def _traffic(bench, agent, door, letters):
    """Most arrive in bulk, or their syncs alone would take minutes. The Guichet sends one in each round."""
    guichet = agent.guichet
    for number in range(letters // LETTERS_A_ROUND):
        agent.site.deliver("api", *(bench.letter()[0] for _ in range(LETTERS_A_ROUND - 1)))
        guichet.call("send", to="api", body=bench.letter()[1])
        read = []
        while len(read) < LETTERS_A_ROUND:
            found = guichet.call("inbox", limit=LETTERS_A_ROUND // 2, after=read[-1]["seq"] if read else 0)
            read += prove(found.data["messages"], "every letter is read")
        guichet.call("ack", msg_ids=[letter["msg_id"] for letter in read])
        if number % ROUNDS_A_PAGE == 0:
            for path in PAGE:
                door.get(path)
    prove(not agent.site.clear("api"), "every letter is acknowledged")
