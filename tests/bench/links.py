"""Two offices, linked on loopback."""

import json
import socket
import time

from tests.link.relay import relay
from tests.support import wait_until
from valxos.host import bell
from valxos.model.link import CARRIER
from valxos.upkeep import programs

from . import timing
from .rows import Figure, prove, row, untimed_row

ASLEEP_SECONDS = 0.3  # a reader says that it waits a moment before it sleeps, and the last receipts must be home
SETTLE_SECONDS = 3


def _linked(bench, through=lambda port: port):
    """A hub and a far office, whose link is kept by the first Guichet or Facteur to start there."""
    hub, lab = bench.site(), bench.site()
    port = json.loads(hub.start(*programs.messenger("link", "serve", "--port", "0")).stdout.readline())["port"]
    asked = lab.timed("valxos-messenger", "link", "connect", f"http://127.0.0.1:{through(port)}", "--name", "lab")
    hub.timed("valxos-messenger", "link", "approve", json.loads(asked.out)["request_id"])
    prove(json.loads(lab.timed("valxos-messenger", "link", "sync").out)["state"] == "connected", "the office attaches")
    return hub, lab


def wait_kept(site):
    wait_until(lambda: bell.Bells(site.paths).is_listening(*CARRIER), "the link's keeper")


def stopwatch(bench, *seats):
    """Seat an agent at each site and name. Gives a maker of samplers, for a trip from one of them to another."""
    agents = {}
    for site, name in seats:
        session = site.session(name)
        agents[site, name] = session, site.guichet(session)

    def trip(near, sender, far, name, to):
        (_, writer), (session, reader) = agents[near, sender], agents[far, name]

        def sample():
            marker, body = bench.letter()
            reader.begin("inbox", wait_seconds=60)
            far.wait_listening(bell.WAITER, session)
            time.sleep(ASLEEP_SECONDS)
            writer.begin("send", to=to, body=body)
            got, sent = reader.answer(), writer.answer()
            prove(marker in got.text, "the reader gets the letter", got.text)
            far.clear(name)
            return got.came_at - sent.asked_at

        return sample

    return trip


@row
def link(bench):
    """From the start of a send to the letter in the hands of a reader who was waiting in another office."""
    (hub, lab), alone = _linked(bench), bench.site()
    trip = stopwatch(bench, (hub, "api"), (lab, "web"), (alone, "api"), (alone, "web"))
    wait_kept(lab)
    trips = trip(hub, "api", lab, "web", "lab/web"), trip(lab, "web", hub, "api", "hub/api")
    out, back, local = timing.interleave(bench.pick(30, 4), *trips, trip(alone, "api", alone, "web", "web"))
    yield Figure("Send to a waiting reader, hub to far office", out, local, "in an office with no link", at_most=5)
    yield Figure("Send to a waiting reader, far office to hub", back, local, "in an office with no link", at_most=5)


@untimed_row
def link_idle(bench):
    """The requests of a link that has nothing to carry, counted on the wire."""
    requests, listener = [], bench.enter_context(socket.create_server(("127.0.0.1", 0)))
    hub, lab = _linked(
        bench, lambda port: relay(listener, port, note=lambda data: requests.append(data.count(b"POST /")))
    )
    lab.guichet(lab.session("web"))
    wait_kept(lab)
    time.sleep(SETTLE_SECONDS)

    before, seconds = sum(requests), bench.pick(150, 30)
    time.sleep(seconds)
    made = sum(requests) - before

    hub.timed("valxos-send", "--to", "lab/web", "--body", "Still there?")
    wait_until(lambda: lab.clear("web"), "a letter, which shows that the link was up")
    yield Figure("Requests of an idle link", made * 60 / seconds, unit="a minute", at_most=3)
