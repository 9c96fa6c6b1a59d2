"""One round: for each chair with mail that is due, claim a ring, ring it, and record the attempt.

Running it twice, or in two processes at once, rings nobody twice: the claim is a lease.
"""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from .. import harnesses
from ..harnesses.base import RingFailure
from ..host import failures
from ..model.errors import OfficeFailure
from ..model.peer import Chair
from ..model.ring import Ring
from ..model.routing import Route
from ..office import Office
from ..office.roster import Roster
from ..office.routes import of as destination_of
from ..office.wake import pushes, rings
from ..office.wake.pushes import Claim
from ..office.wake.rings import Courier
from ..store import letters, peers, pending
from ..views import fence
from . import housekeeping
from .idle_cache import IdleCache
from .journal import Journal
from .reply_socket import ReplySockets

_SLOTS = threading.Semaphore(16)  # each ring holds half a dozen descriptors, of 256 on macOS

Carrier = Callable[[Office, Ring], None]


def by_harness(office: Office, ring: Ring) -> None:
    harnesses.of(ring.chair.session.harness).ring(office.settings, ring.chair, ring.text)


def carry(office: Office, ring: Ring, carrier: Carrier = by_harness) -> str:
    """Ring, outside any transaction. Gives "rung", or the code of the failure."""
    failure = _failure_of(lambda: carrier(office, ring))
    with office.write() as write:
        rings.finish(write, ring, failure)
    return failure or "rung"


def push(office: Office, claim: Claim) -> str:
    """As `carry`, for a plain session, which is sent the letter itself."""
    now, size = office.now(), len(claim.letter.body)
    text = fence.largest_part(
        lambda stop: fence.pushed(claim.letter, claim.number, now, stop), size, harnesses.DIRECT.fits
    )
    failure = _failure_of(lambda: harnesses.DIRECT.write(office.settings, claim.session, text, claim.push.id))
    pushes.finish(office, claim, failure)
    return failure or "rung"


def _failure_of(attempt: Callable[[], None]) -> str | None:
    try:
        attempt()
    except RingFailure as failure:
        return str(failure)
    return None


class Round:
    """The Facteur's round, for everybody. Each session has a thread, so a slow one delays no other."""

    def __init__(
        self, office: Office, courier: Courier, journal: Journal, sockets: ReplySockets, idle: IdleCache | None = None
    ) -> None:
        self._office, self._courier, self._journal, self._sockets = office, courier, journal, sockets
        self._idle = idle or IdleCache(office)
        self._threads: list[threading.Thread] = []
        self._outcomes: list[tuple[str, int]] = []
        self.again_at: int | None = None

    def run(self, *, sweep: bool = True) -> Round:
        """Routing probes the chairs that have mail. A sweep probes the others too."""
        office, roster = self._office, self._office.roster()
        for peer in peers.in_service(office.db) if sweep else []:
            with self._alone(peer.id):
                roster.probed(peer)
        routes = {}
        for address in self._addresses():
            with self._alone(address):
                routes[address] = roster.route(address)
        office.retire_dead(roster)
        for chair, state in self._stirring(roster, routes):
            with self._alone(chair.short_id):
                self._visit(roster, chair, state)
        for address, route in routes.items():
            with self._alone(address):
                self._visit_address(roster, address, route)
        if posted := housekeeping.post_notices(office):
            self._journal.write("notices", letters=posted)
            self._look_again(office.now())  # there may be more
        return self

    def tally(self) -> Counter[str]:
        """Wait for the rings that are under way, then count the letters by what became of them."""
        for thread in self._threads:
            thread.join()
        tally: Counter[str] = Counter()
        for outcome, number in self._outcomes:
            tally[outcome] += number
        return tally

    @contextmanager
    def _alone(self, reader: str) -> Iterator[None]:
        """One reader's trouble stops no other's mail. The office's own trouble is everybody's."""
        try:
            yield
        except OfficeFailure:
            raise
        except Exception as error:
            self._journal.once("failure", to=reader, error=failures.describe(error))

    def _addresses(self) -> list[str]:
        if self._courier.only is None:
            return pending.addresses(self._office.db)
        letter = letters.by_id(self._office.db, self._courier.only)
        return [letter.address] if letter and not letter.acked_at else []

    def _stirring(self, roster: Roster, routes: dict[str, Route]) -> list[tuple[Chair, object]]:
        """The chairs that need a look, each with its state. Those with urgent mail come first."""
        holders = {route.chair.key: route.chair for route in routes.values() if route.chair}
        awake = {}
        for key, chair in holders.items():
            with self._alone(chair.short_id):
                state = self._idle.state(roster, chair)
                if wakes_at := self._idle.wakes_at(chair, state):
                    self._look_again(wakes_at)
                else:
                    awake[key] = chair, state
        urgent = Counter(dict.fromkeys(awake, 0))
        for address, route in routes.items():
            if route.holder and route.holder.key in awake and len(awake) > 1:
                urgent[route.holder.key] += pending.count_urgent(self._office.db, address)
        return [awake[key] for key, _ in urgent.most_common()]

    def _visit(self, roster: Roster, chair: Chair, state: object) -> None:
        plan = rings.claim(self._office, roster, chair, self._courier)
        self._note(chair.short_id, plan.deferred, plan.again_at)
        if plan.restful:
            self._idle.begin(chair, state, plan.again_at)
        if ring := plan.ring:
            self._dispatch(chair.short_id, [([each.id for each in ring.letters], lambda office: carry(office, ring))])

    def _visit_address(self, roster: Roster, address: str, route: Route) -> None:
        if route.kind == "unhooked":
            self._visit_plain(address)
        elif self._courier.counting and (why := destination_of(route).why_nobody(roster, route)):
            self._outcomes.append((why.code, 1 if self._courier.only else pending.count(roster.db, address)[0]))

    def _visit_plain(self, address: str) -> None:
        plan = pushes.claim(self._office, address, self._courier.only)
        self._note(address, plan.deferred, plan.again_at)
        if plan.claims:
            self._sockets.open_for(plan.claims[0].session)
            self._dispatch(address, [([each.letter.id], partial(push, claim=each)) for each in plan.claims])

    def _note(self, reader: str, reasons: Sequence[str], again_at: int | None) -> None:
        self._look_again(again_at)
        self._outcomes += [(reason, 1) for reason in reasons]
        self._journal.deferred(reader, set(reasons))

    def _look_again(self, at: int | None) -> None:
        self.again_at = min(filter(None, (self.again_at, at)), default=None)

    def _dispatch(self, reader: str, attempts: Sequence[tuple[list[str], Callable[[Office], str]]]) -> None:
        def work() -> None:
            try:
                with _SLOTS, self._office.reopened() as office:
                    for ids, attempt in attempts:
                        outcome = attempt(office)
                        self._outcomes.append((outcome, len(ids)))
                        self._journal.write("ring", to=reader, outcome=outcome, letters=ids)
            except Exception as error:  # the lease will run out, and a later round will try again
                self._journal.write("failure", error=failures.describe(error))

        self._threads.append(threading.Thread(target=work, daemon=True))
        self._threads[-1].start()
