"""One round: for each chair with mail that is due, claim a ring, ring it, and record the attempt.

Running it twice, or in two processes at once, rings nobody twice: the claim is a lease.
"""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Callable

from .. import harnesses
from ..harnesses.base import RingFailure
from ..host import failures
from ..model.peer import Peer
from ..model.ring import Ring
from ..office import Office, notices, reach, ringing
from ..office.ringing import Courier
from ..office.roster import Roster
from ..store import letters, pending
from .journal import Journal

Carrier = Callable[[Office, Ring], None]


def by_harness(office: Office, ring: Ring) -> None:
    harnesses.of(ring.chair.harness).ring(office.settings, ring.chair, ring.text)


def carry(office: Office, ring: Ring, carrier: Carrier = by_harness) -> str:
    """Ring, outside any transaction. Gives "rung", or the code of the failure."""
    try:
        carrier(office, ring)
    except RingFailure as failure:
        ringing.finish(office, ring, str(failure))
        return str(failure)
    ringing.finish(office, ring)
    return "rung"


class Round:
    """The Facteur's round, for every chair. Each ring has a thread, so a slow one delays no other."""

    def __init__(self, office: Office, courier: Courier, journal: Journal) -> None:
        self._office, self._courier, self._journal = office, courier, journal
        self._threads: list[threading.Thread] = []
        self._outcomes: list[tuple[str, int]] = []
        self.again_at: int | None = None

    def run(self, *, count_unroutable: bool = False) -> Round:
        office, roster = self._office, self._office.roster()
        roster.everyone()  # probes each chair
        office.bury(roster)
        for chair in self._chairs_with_mail(roster, count_unroutable):
            self._visit(roster, chair)
        if posted := notices.review(office):
            self._journal.write("notices", letters=posted)
            self.again_at = office.now()  # there may be more
        return self

    def tally(self) -> Counter[str]:
        """Wait for the rings that are under way, then count the letters by what became of them."""
        for thread in self._threads:
            thread.join()
        tally: Counter[str] = Counter()
        for outcome, number in self._outcomes:
            tally[outcome] += number
        return tally

    def _chairs_with_mail(self, roster: Roster, count_unroutable: bool) -> list[Peer]:
        """Those with urgent mail come first."""
        db, only = self._office.db, self._courier.only
        letter = letters.by_id(db, only) if only else None
        addresses = pending.addresses(db) if not only else [letter.address] if letter and not letter.acked_at else []
        chairs: dict[int, Peer] = {}
        urgent: Counter[int] = Counter()
        for address in addresses:
            route = roster.route(address)
            if route.holder and route.holder.is_chair:
                chairs[route.holder.key] = route.holder
                urgent[route.holder.key] += pending.count(db, address)[1]
            elif count_unroutable and (why := reach.routing_hindrance(self._office, route, suggest=False)):
                self._outcomes.append((why.code, 1 if only else pending.count(db, address)[0]))
        return [chairs[key] for key, _ in urgent.most_common()]

    def _visit(self, roster: Roster, chair: Peer) -> None:
        verdict = ringing.claim(self._office, roster, chair, self._courier)
        self.again_at = min(filter(None, (self.again_at, verdict.again_at)), default=None)
        self._outcomes += [(reason, 1) for _, reason in verdict.deferred]
        self._journal.deferred(chair, {reason for _, reason in verdict.deferred})
        if verdict.ring:
            self._threads.append(threading.Thread(target=self._carry, args=(verdict.ring,), daemon=True))
            self._threads[-1].start()

    def _carry(self, ring: Ring) -> None:
        try:
            with self._office.reopened() as office:
                outcome = carry(office, ring)
        except Exception as error:  # the lease will run out, and a later round will ring again
            self._journal.write("failure", error=failures.describe(error))
            outcome = "office-failure"
        self._outcomes.append((outcome, len(ring.letters)))
        ids = [letter.id for letter in ring.letters]
        self._journal.write("ring", chair=ring.chair.short_id, outcome=outcome, number=ring.number, letters=ids)
