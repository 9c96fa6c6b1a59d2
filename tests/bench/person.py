"""What keeps a person informed: the status line, and `watch`."""

import json
import time
from functools import partial
from itertools import takewhile

from tests.support import wait_until
from valxos.harnesses import DIRECT
from valxos.host.statusline import shell_line
from valxos.upkeep import programs

from . import timing
from .acts import Agent
from .door import Door
from .rows import Figure, prove, row
from .scale import Sizes
from .site import BIN


@row
def statusline(bench):
    """The status line with nothing waiting, beside the idle hook."""
    agent = Agent(bench, site := bench.site())
    env, python = {**site.env, **agent.session.shell_env()}, programs.messenger("statusline")

    def draw(otherwise):
        return timing.run(["/bin/sh", "-c", shell_line(site.paths, DIRECT.pid_variable, otherwise)], env)

    def kept():
        done = draw(["echo", "Python would start"])
        prove(done.out == "✉ api\n", "the line is drawn with no Python", done.out)
        return done.ms

    prove(draw(python).out == "✉ api\n", "the first line is drawn")
    wait_until(lambda: draw(["true"]).out, "the Guichet to keep the line")
    samples = timing.interleave(bench.pick(100, 10), kept, agent.idle_hook)
    yield Figure("Status line, nothing waiting", *samples, "the idle hook", at_most=2)


@row
def watch(bench):
    """From a change of state to `watch`, among 200 chairs. Each figure is the slowest of its samples."""

    def follow(site):
        watcher = site.start("timeout", "300", BIN / "valxos-messenger", "watch")
        site.callback(watcher.wait)  # or `timeout` is killed before it has passed the signal on
        site.callback(watcher.terminate)
        lines = map(json.loads, watcher.stdout)
        return lambda name, text: any(line.get("name") == name and line["text"].startswith(text) for line in lines)

    yield from _changes_of_state(bench, "watch", follow)


@row
def team(bench):
    """Likewise to the page's live stream. The browser's drawing is not in it."""

    def state_in(desk, name):
        states = ("blocked" if each["blocked"] else each["state"] for each in desk["people"] if each["lineage"] == name)
        return next(states, "ended")

    def follow(site):
        lines = takewhile(lambda _: time.monotonic() < limit, Door(site).live())  # keep-alives would never end
        limit = time.monotonic() + 300
        desks = (json.loads(line[6:]) for line in lines if line.startswith(b"data: {"))
        return lambda name, text: any(state_in(desk, name) == text for desk in desks)

    yield from _changes_of_state(bench, "the open page", follow)


def _changes_of_state(bench, where, follow):
    """`follow(site)` gives a function that waits until a name is seen in a state."""
    site, chairs = bench.site(), Sizes(bench).chairs
    sessions = {name: site.session(name) for name in [f"watched-{n}" for n in range(bench.pick(5, 2))]}
    site.crowd(chairs)
    sees = follow(site)

    def until(name, text, change=lambda: None):
        started = timing.now()
        change()
        prove(sees(name, text), f"{name} is {text}")
        return timing.now() - started

    def ask(session):
        session.register(status="waiting", waitingFor="permission prompt")
        site.hook(session, "PermissionRequest")

    until(min(sessions), "busy")
    changes, kills = [], []
    for number, (name, session) in enumerate(sessions.items()):
        for text, change in (
            ("blocked", ask),
            ("busy", lambda each: each.register(status="busy")),
            ("idle", lambda each: site.hook(each, "Stop")),
            ("busy", lambda each: site.hook(each, "UserPromptSubmit", prompt="Go on")),
        ):
            time.sleep(0.3 * number)  # at another point of its pauses each time
            changes.append(until(name, text, partial(change, session)))
        time.sleep(2.5)  # until it has come to rest
        kills.append(until(name, "ended", session.kill))
    yield Figure(f"A change of state, to {where}, with {chairs} chairs", max(changes), at_most=2000)
    yield Figure("A kill, likewise", max(kills), at_most=6000)
