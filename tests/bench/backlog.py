"""Whether a hook's cost follows its own chair's backlog."""

import json
import sys
from functools import partial

from . import timing
from .rows import Figure, prove, row
from .site import AFTER_TOOL, TOOL_CALL

SHORT = 1_000
# A child starts with its parent's peak, so the hook is measured from a parent far smaller than the benchmark.
PEAK = (
    "import os, sys; pid = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ); print(os.wait4(pid, 0)[2].ru_maxrss)"
)


@row
def backlog(bench):
    """A hook with 100,000 of its own letters unread, beside one with 1,000."""
    long = bench.pick(100_000, 3_000)
    readers = [_reader(bench, long), _reader(bench, SHORT)]
    measure, against = f"with {long:,} of its own unread", f"with {SHORT:,}"
    for event in (AFTER_TOOL, "Stop"):
        samples = timing.interleave(bench.pick(7, 2), *(partial(_hook, *reader, event) for reader in readers))
        yield Figure(f"{event} hook, {measure}", *samples, against, at_most=2)
    yield Figure(f"A hook's memory, {measure}", *(_peak(*reader) for reader in readers), against, "MiB", at_most=2)


def _reader(bench, unread):
    site = bench.site()
    session = site.own_session("api")
    site.deliver("api", *(bench.letter()[1] for _ in range(unread)))
    return site, session


def _hook(site, session, event):
    done = site.hook(session, event)
    prove("--- letter " in done.out, "the hook shows letters", done.out)
    return done.ms


def _peak(site, session):
    command = [sys.executable, "-IS", "-c", PEAK, sys.executable, "-Ic", "from valxos.hooks.hook import main; main()"]
    payload = json.dumps(session.payload(AFTER_TOOL, **TOOL_CALL))
    out = timing.run(command, {**site.env, **session.hook_env()}, payload).out
    prove("--- letter " in out, "the hook shows letters", out)
    return int(out.split()[-1]) / 1024
