"""Checks of the traffic: who cannot be woken, and which mail is stuck."""

from collections.abc import Iterator

from ...model.reports import Blocker
from ...office.names import registry
from ...office.operator import attention
from ...office.routes import blockers, unhooked
from ...views import reasons
from ...views.text import count, span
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
    """Stuck mail fails the doctor once it is overdue as well. Either alone is a warning."""
    concerns = sorted(attention.stuck_mail(visit.office.roster()), key=lambda each: not (each.stuck and each.overdue))
    for each in concerns[:SHOWN]:
        oldest, letters = each.letters[0], f"{'at least ' if each.at_least else ''}{count(each.count, 'letter')}"
        detail = f"{letters} for {each.blocker.name}; {oldest.id} has waited {span(visit.now() - oldest.created_at)}"
        yield Finding(FAILED if each.stuck and each.overdue else WARNING, detail, reasons.words(each.blocker))
    if len(concerns) > SHOWN:
        yield Finding(WARNING, f"and mail for {len(concerns) - SHOWN} more", "the web door lists it all")
    if not concerns:
        yield Finding(OK, "nothing is stuck or overdue")
