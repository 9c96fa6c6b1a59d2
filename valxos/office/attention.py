"""What needs a person: mail that is stuck or overdue, with why, and what would free it."""

from __future__ import annotations

from ..model.address import is_name
from ..model.desk import Concern
from ..model.link import SOURCE
from ..model.reports import Hindrance
from ..store import backlog, letters, pending
from . import fate
from .office import Office
from .roster import Roster

LETTERS_NAMED = 5

# Waits that end by themselves, or that the reader's user chose. Any other code, a new one too, calls for a person.
_PASSING = {"on-its-way", "pushed", "ring-queued", "busy", "interrupted", "quiet", "unacknowledged"}
_CHOSEN = {"withdrawn", "expired", "card", "no-wake", "no-socket", "wake-never", "unattended"}
ROUTINE = frozenset(_PASSING | _CHOSEN)


def is_stuck(hindrance: Hindrance | None) -> bool:
    return hindrance is not None and hindrance.code not in ROUTINE


def concerns(office: Office) -> list[Concern]:
    """Stuck mail before mail that is merely overdue, and the oldest first.

    Only the two ends of a long backlog are looked at; the rest comes into view as they are dealt with.
    """
    roster, now = office.roster(), office.now()
    found: dict[tuple[str, str], Concern] = {}
    for address in pending.addresses(office.db):
        route = roster.route(address)
        lots = backlog.lots(office.db, address, route.holder if route.kind == "chair" else None, now, office.rules)
        at_least = sum(len(lot.seqs) for lot in lots) >= 2 * backlog.WINDOW
        for lot in lots:
            if concern := _concern(office, roster, lot, at_least):
                key = concern.hindrance.name.lower(), concern.hindrance.code
                found[key] = _merged(found[key], concern) if key in found else concern
    office.bury(roster)
    return sorted(found.values(), key=lambda concern: (not concern.stuck, concern.letters[0].seq))


def _concern(office: Office, roster: Roster, lot: backlog.Lot, at_least: bool) -> Concern | None:
    (first,) = letters.by_seqs(office.db, lot.seqs[:1])
    hindrance = fate.of(office, roster, first).hindrance
    if hindrance is None or not (is_stuck(hindrance) or lot.overdue):
        return None
    return Concern(
        hindrance=hindrance,
        stuck=is_stuck(hindrance),
        letters=(first, *letters.by_seqs(office.db, lot.seqs[1:LETTERS_NAMED])),
        count=len(lot.seqs),
        overdue=len(lot.seqs) if lot.overdue else 0,
        at_least=at_least,
        remedies=tuple(each for each in _remedies(office, hindrance) if each != "resend" or first.source != SOURCE),
    )


def _remedies(office: Office, hindrance: Hindrance) -> tuple[str, ...]:
    if hindrance.code == "ambiguous":
        return ("designate", "resend", "withdraw")
    if hindrance.code in ("unknown", "away") and is_name(hindrance.name):
        return ("forward", "resend", "withdraw")
    if hindrance.name.lower() == office.settings.operator.lower():
        return ("acknowledge",)
    return ("resend", "withdraw")


def _merged(one: Concern, other: Concern) -> Concern:
    return one.but(
        letters=tuple(sorted(one.letters + other.letters, key=lambda letter: letter.seq)[:LETTERS_NAMED]),
        remedies=tuple(each for each in one.remedies if each in other.remedies),
        count=one.count + other.count,
        overdue=one.overdue + other.overdue,
        at_least=one.at_least or other.at_least,
    )
