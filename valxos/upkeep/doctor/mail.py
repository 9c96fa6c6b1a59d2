"""Checks of the traffic: who cannot be woken, and which mail is stuck."""

from collections.abc import Iterator

from ...model.reports import Blocker
from ...office.names import registry
from ...office.operator import needs
from ...office.routes import blockers, unhooked
from ...views import reasons
from ..findings import FAILED, OK, UNKNOWN, WARNING, Finding
from .visit import Visit

SHOWN = 20


def sessions(visit: Visit) -> Iterator[Finding]:
    roster = visit.office.roster()
    chairs, reaping = roster.chairs(), registry.find_dead(roster)
    for chair in chairs:
        found = blockers.reach_at_present(roster, chair)
        if chair in reaping.undecided:
            remedy = f"if it has ended, run `valxos-unregister --id {chair.short_id} --force`"
            yield Finding(UNKNOWN, f"nothing here can tell whether {chair.short_id} is alive", remedy)
        elif found.socket_ignored:
            instead = "so its monitor wakes it instead" if found.way else "and it has no monitor to wake it"
            remedy = "restart that session; if this comes back, upgrade VALXOS Messenger"
            yield Finding(WARNING, f"{chair.short_id} ignores the rings on its socket, {instead}", remedy)
        elif found.obstacle:
            why = reasons.words(Blocker(code=found.obstacle, name=chair.short_id))
            yield Finding(WARNING, f"{chair.short_id} cannot be woken", why)
        else:
            yield Finding(OK, f"{chair.short_id} can be woken ({found.way})")
    unseated = [
        each for each in unhooked.sessions(roster) if all(each.session.process != c.session.process for c in chairs)
    ]
    for each in unseated:
        detail = f"{each.address} in {each.session.folder} runs without the plugin"
        yield Finding(WARNING, detail, "restart it once the plugin is installed")
    if reaping.reaped:
        ended = ", ".join(chair.short_id for chair, _ in reaping.reaped)
        yield Finding(
            WARNING, f"ended, and not yet retired: {ended}", "the next round does that, or run `valxos-doctor --reap`"
        )
    if not (chairs or unseated or reaping.reaped):
        yield Finding(OK, "none is running")


def stuck(visit: Visit) -> Iterator[Finding]:
    """What is stuck fails the doctor once it is overdue as well. Either alone is a warning."""
    found = sorted(needs.needs(visit.office.roster()), key=lambda need: not (need.stuck and need.overdue))
    for need in found[:SHOWN]:
        status = FAILED if need.stuck and need.overdue else WARNING
        yield Finding(status, reasons.waited(need, visit.now()), reasons.advice(need))
    if len(found) > SHOWN:
        yield Finding(WARNING, f"and mail for {len(found) - SHOWN} more", "the web door lists it all")
    if not found:
        yield Finding(OK, "nothing is stuck or overdue")
