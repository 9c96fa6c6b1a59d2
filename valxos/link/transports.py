"""The one place that chooses between a hub and a fleet."""

import threading
from collections import Counter
from collections.abc import Callable
from contextlib import closing

from ..model.errors import Problem
from ..model.record import Record
from ..office import Office
from ..office.routes import linked
from .access import membership
from .access.membership import Membership, Pass
from .http import keeper, syncing
from .http.line import Line


class Transport(Record):
    keeper: type[keeper.Keeper]
    sync: Callable[[Office], Counter[str]]  # one round
    probe: Callable[[Office, Pass], None]  # whether the pass works, with nothing changed


def _probe_hub(office: Office, access: Pass) -> None:
    with closing(Line(office, access)) as line:
        line.probe()


def of(found: Membership) -> Transport:
    """With no link that works, it is HTTP, which follows a request, or says how the link stands."""
    if found.working and found.working.is_fleet:
        from .fleet import keeping

        return Transport(keeper=keeping.Keeper, sync=keeping.sync, probe=keeping.probe)
    return Transport(keeper=keeper.Keeper, sync=syncing.sync, probe=_probe_hub)


def sync(office: Office) -> Counter[str]:
    return of(membership.read(office.paths)).sync(office)


def probe(office: Office, access: Pass) -> None:
    of(Membership(access=access)).probe(office, access)


def ensure_kept(office: Office) -> None:
    """Start a keeper here, if the link wants keeping and nobody keeps it."""
    try:
        if linked.is_kept(office.roster()) or not (found := membership.read(office.paths)).is_active:
            return
    except Problem:  # a damaged link.json must not stop the office's own mail; the doctor reports it
        return
    transport = of(found)
    run = transport.keeper(office.reopened()).run
    threading.Thread(target=run, args=(lambda now: of(now) == transport,), name=keeper.LOCK, daemon=True).start()
