"""Offices on three nats-server nodes on loopback, beside the same offices on a hub."""

import itertools
import json
import statistics
import subprocess
import time
from contextlib import ExitStack

import psutil

from tests.rigs.fleet import Fleet
from tests.support import wait_until
from valxos.link.access import admissions
from valxos.link.fleet import joining as fleet_joining
from valxos.link.http import joining
from valxos.model.letter import Letter, new_id
from valxos.office import Office
from valxos.office.mail import send
from valxos.store import letters
from valxos.upkeep import programs

from . import timing
from .links import SETTLE_SECONDS, stopwatch, wait_kept
from .rows import Figure, prove, row
from .site import environment

READERS = 5  # each office writes to this many others
BURST = 4  # letters to one reader, in one transaction
LONGEST_SECONDS = 240


def _in_a_fleet(bench, names):
    """Gives a site for each name, and the pids of what carries their mail."""
    home = bench.home()
    fleet = bench.enter_context(Fleet(home / "fleet", environment(home), names))
    sites = {name: bench.site() for name in names}
    for name, site in sites.items():
        with site.office() as office:
            fleet_joining.connect(office, str(fleet.credential(name)))
    return sites, fleet.pids()


def _on_a_hub(bench, names):
    hub, sites = bench.site(), {name: bench.site() for name in names}
    server = hub.start(*programs.messenger("link", "serve", "--port", "0"))
    url = json.loads(server.stdout.readline())["url"]
    for number, (name, site) in enumerate(sites.items(), 1):
        asked_at = int(time.time() - 10 * (len(names) - number)) * 1000  # a hub takes only ten requests a minute
        with site.office() as far, Office(hub.settings, lambda at=asked_at: at) as then:
            request = admissions.ask(then, joining.connect(far, url, name, None).request.secret, name, None)
            admissions.approve(then, "op", request.id)
    return sites, [server.pid]


@row
def fleet(bench):
    """From the start of a send to the letter in the hands of a reader who was waiting in another office of a fleet."""
    lab, yard = _in_a_fleet(bench, ["lab", "yard"])[0].values()
    alone = bench.site()
    trip = stopwatch(bench, (lab, "api"), (yard, "web"), (alone, "api"), (alone, "web"))
    wait_until(lambda: _hears(lab, 2) and _hears(yard, 2), "the two offices to hear of each other")
    trips = trip(lab, "api", yard, "web", "yard/web"), trip(alone, "api", alone, "web", "web")
    across, local = timing.interleave(bench.pick(30, 4), *trips)
    yield Figure("Send to a waiting reader, across a fleet", across, local, "in an office with no link", at_most=5)


@row
def fleet_load(bench):
    """10,000 letters among 50 offices, each with its Facteur, until every receipt is home: in a fleet, and on a hub."""
    names, count = [f"office-{number}" for number in range(bench.pick(50, 6))], bench.pick(10_000, 300)
    ours, theirs = (_load(bench, set_up, names, count) for set_up in (_in_a_fleet, _on_a_hub))
    for (measure, unit), figure in ours.items():
        yield Figure(measure.format(count, len(names)), figure, theirs[measure, unit], "on a hub", unit)


def _load(bench, set_up, names, count):
    sites, servers = set_up(bench, names)
    with ExitStack() as stack:
        facteurs = [site.start(*programs.messenger("facteur"), stdout=subprocess.DEVNULL) for site in sites.values()]
        for process in (*map(psutil.Process, servers), *facteurs):
            stack.callback(process.kill)  # so that the other half is measured alone
        for site in sites.values():
            wait_kept(site)
            wait_until(lambda site=site: _hears(site, len(names)), "each office to know them all", LONGEST_SECONDS)
        offices = {name: stack.enter_context(site.office()) for name, site in sites.items()}
        time.sleep(SETTLE_SECONDS)

        def cpu():
            return [sum(map(timing.cpu_seconds, pids)) for pids in (servers, [each.pid for each in facteurs])]

        settled, rest = cpu(), bench.pick(20, 3)
        time.sleep(rest)
        rested, started = cpu(), time.monotonic()
        _write(bench, offices, count)
        for office in offices.values():
            while _uncarried(office):  # slower than `wait_until`, whose looks would be a load of their own
                prove(time.monotonic() < started + LONGEST_SECONDS, f"all is carried in {LONGEST_SECONDS} s")
                time.sleep(0.2)
        seconds, done = time.monotonic() - started, cpu()

        stored = [letter for office in offices.values() for letter in letters.select(office.db, "1")]
        written = [letter for letter in stored if letter.carried_at]
        arrived = sorted(letter.body for letter in stored if "/" in letter.sender)
        prove(len(written) == count and arrived == sorted(each.body for each in written), "each letter arrived once")
        delays = [letter.carried_at - letter.created_at for letter in written]
        memory = sum(psutil.Process(pid).memory_info().rss for pid in servers)
    at_rest = [1000 * (after - before) / rest / len(names) for before, after in zip(settled, rested, strict=True)]
    return {
        ("{:,} letters among {} offices", "a second"): count / seconds,
        ("Meanwhile, from a send to its receipt", "ms"): delays,
        ("The same, for the slowest hundredth", "ms"): statistics.quantiles(delays, n=100)[-1],
        ("The servers' CPU, for each burst of 4", "ms"): 1000 * (done[0] - rested[0]) * BURST / count,
        ("The offices' CPU, for each burst of 4", "ms"): 1000 * (done[1] - rested[1]) * BURST / count,
        ("The servers' CPU at rest, for each office", "ms a second"): at_rest[0],
        ("An office's CPU at rest", "ms a second"): at_rest[1],
        ("The servers' memory afterwards", "MiB"): memory / 2**20,
    }


def _write(bench, offices, count):
    """In bursts, by turns, and as fast as one process can."""
    names = list(offices)
    pairs = [(name, names[(at + step) % len(names)]) for step in range(1, READERS + 1) for at, name in enumerate(names)]
    for near, far in itertools.islice(itertools.cycle(pairs), count // BURST):
        with offices[near].write() as write:
            to = f"{far}/reader"
            facts = {"sender": "writer", "recipient": to, "address": to, "created_at": write.now}
            for new in (new_id() for _ in range(BURST)):
                send.store_letter(write, Letter(id=new, thread=new, body=bench.letter()[1], **facts))


def _uncarried(office):
    return office.db.value("SELECT count(*) FROM letters WHERE sender = 'writer' AND carried_at IS NULL")


def _hears(site, number):
    """Whether it has that many offices on its map, besides a hub."""
    with site.office() as office:
        return len(office.roster().offices.keys() - {"hub"}) == number
