"""What starts a Python of its own."""

import os

from . import timing
from .acts import Agent
from .rows import Figure, prove, row

ACTS = {
    "`valxos-send`": Agent.send_command,
    "`valxos-inbox`": Agent.inbox_command,
    "A hook with mail": Agent.hook_with_mail,
}


@row
def cli(bench):
    """valxos-send, valxos-inbox and a hook with mail, with and without a Guichet holding the office open."""
    samplers = {}
    for resident, case in ((True, "office held open"), (False, "nothing resident")):
        site = bench.site(letters=1000)
        site.session("web")
        agent = Agent(bench, site, resident=resident)
        samplers |= {f"{name}, {case}": _sampler(agent, act) for name, act in ACTS.items()}
    bare, *samples = timing.interleave(
        bench.pick(100, 4), lambda: site.timed("python", "-c", "pass").ms, *samplers.values()
    )
    for name, taken in zip(samplers, samples, strict=True):
        yield Figure(name, taken, bare, "`python -c pass`", at_most=5)


def _sampler(agent, act):
    def sample():
        ms = act(agent)
        held = os.path.exists(f"{agent.site.paths.database}-shm")  # the last connection to close removes it
        prove(held == bool(agent.guichet), "the office is held open by the Guichet, and by nothing else")
        return ms

    return sample
