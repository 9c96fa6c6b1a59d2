"""Overlaps and reservations, a line each."""

from collections.abc import Sequence

from ...model.overlap import CONFLICT, Overlap, Reservation, Survey
from ..text import count, quoted, span, token, tokens

MOST_MET = 10


def survey(found: Survey, now: int) -> list[str]:
    if found.off:
        return ["Nothing was checked: VALXOS_OVERLAPS is off."]
    lines = list(map(_overlap, found.overlaps)) or ["No file is changed by two sessions."]
    if found.unchecked:
        lines.append(f"Not compared: {count(len(found.unchecked), 'pair')} of worktrees, as in a rebase.")
    return lines + [_reservation(each, now) for each in found.reservations]


def reserved(made: Sequence[Reservation], met: Sequence[Reservation], now: int) -> list[str]:
    task = f", or until {token(made[0].task)} ends" if made[0].task else ""
    done = f"Reserved {count(len(made), 'path')} for {span(made[0].until - made[0].created_at)}{task}."
    return [done, *(_reservation(each, now) for each in met[:MOST_MET])]


def unreserved(ended: Sequence[Reservation]) -> list[str]:
    return [f"Ended {count(len(ended), 'reservation')}."]


def _overlap(each: Overlap) -> str:
    verdict = "will conflict" if each.kind == CONFLICT else "is changed by several, with no conflict"
    where = f" at {'line' if each.lines.isdecimal() else 'lines'} {each.lines}" if each.lines else ""
    return f"- {quoted(each.path, 200)} {verdict}{where}: {tokens(each.who)}"


def _reservation(each: Reservation, now: int) -> str:
    note = f": {quoted(each.note, 300)}" if each.note else ""
    return f"- {quoted(each.pattern, 200)} is reserved by {token(each.holder)} for {span(each.until - now)}{note}"
