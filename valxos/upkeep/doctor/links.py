"""The check of links, at either end. An office with none is not listed."""

import os
from collections.abc import Iterator

from ...link import transports
from ...link.access import admissions, membership
from ...link.exchange.lives import refusal
from ...model.errors import Problem
from ...model.link import FILE, FLEET, SERVER_LOCK, LinkStatus
from ...store import lives, schema
from ...views.terminal.links import double
from ...views.text import count
from ..findings import FAILED, OK, WARNING, Finding
from .daemons import server
from .visit import Visit

_LINK = "valxos-messenger link"
_MAY_PASS = ("hub-unreachable", "fleet-unreachable", "fleet-not-ready")


def link(visit: Visit) -> Iterator[Finding]:
    if os.path.lexists(visit.paths.file(FILE)):
        yield from _far_side(visit)
    if visit.version == schema.VERSION:  # or else the first checks say what is wrong
        yield from _hub(visit)
        yield from _doubles(visit)


def _doubles(visit: Visit) -> Iterator[Finding]:
    db, now = visit.office.db, visit.office.now()
    for known in lives.refusing(db):
        yield Finding.of(refusal(visit.office, known.neighbour))
    for known in lives.doubled_since(db, now - admissions.LISTED_FOR):
        remedy = "run valxos-doctor in each: the copy must stop, or join under a name of its own"
        name = "this office" if known.neighbour == FLEET else known.neighbour
        yield Finding(WARNING, double(name, known.double_at or now, now), remedy)


def _far_side(visit: Visit) -> Iterator[Finding]:
    status, access = membership.status(visit.office), membership.read(visit.paths).working
    if access is None:
        yield _unlinked(status)
        return
    try:
        transports.probe(visit.office, access)
    except Problem as problem:  # a hub may sleep, and mail then waits; the other faults will not pass by themselves
        yield Finding.of(problem)._replace(status=WARNING if problem.code in _MAY_PASS else FAILED)
    else:
        yield Finding(OK, f"{access.url} answers, and knows this office as {access.name}")
    if not status.kept:
        detail = f"nothing keeps the link running, with {count(status.waiting, 'letter')} to send"
        yield Finding(WARNING, detail, f"start `facteur` or a session, or run `{_LINK} sync`")


def _unlinked(status: LinkStatus) -> Finding:
    if status.state in ("pending", "approved"):
        detail = f"the request {status.request_id} is {status.state}"
        remedy = status.trouble or f"once the hub's operator has approved it, run `{_LINK} sync`"
        return Finding(WARNING, detail, remedy)
    if status.state in ("cancelled", "disconnected", "none") and not status.waiting:
        return Finding(OK, f"the link is {status.state}")
    detail = f"the link is {status.state}, with {count(status.waiting, 'letter')} to send"
    return Finding(FAILED if status.state == "revoked" else WARNING, detail, f"run `{_LINK} connect`")


def _hub(visit: Visit) -> Iterator[Finding]:
    members = [each for each in admissions.members(visit.office) if each.standing != "revoked"]
    if serving := server(visit, SERVER_LOCK, "the link server"):
        yield serving
    elif members:
        yield Finding(
            FAILED, f"the link server is down, with {count(len(members), 'office')} linked", f"run `{_LINK} serve`"
        )
    for each in members:
        if each.standing == "away" and each.waiting:
            detail = f"{each.office.name} is away, with {count(each.waiting, 'letter')} to take"
            yield Finding(WARNING, detail, "run valxos-doctor in that office")
    if asking := admissions.pending(visit.office):
        yield Finding(WARNING, f"{count(len(asking), 'request')} to join, undecided", f"run `{_LINK} list`")
