"""Overlaps and reservations."""

from collections.abc import Sequence

from ...model.overlap import CONFLICT, Overlap, Reservation, Survey
from ..text import local_time
from .style import Cell, Style

_OFF = "Nothing was checked: VALXOS_OVERLAPS is off."
_WHY_UNCHECKED = "one is in a rebase or a merge, or they have no single merge base"


def survey(found: Survey, style: Style) -> str:
    if found.off:
        return _OFF
    headings = ("KIND", "PATH", "LINES", "WHO", "WORKTREES")
    rows = list(map(_overlap, found.overlaps))
    parts = [style.table(headings, rows, loose_from=4) if rows else "No file is changed by two sessions."]
    parts += [style("yellow", gap) for gap in gaps(found)]
    return "\n\n".join([*parts, _reservations(found.reservations, style)] if found.reservations else parts)


def gaps(found: Survey) -> list[str]:
    """Where a conflict would not have been seen."""
    if found.off:
        return [_OFF]
    return [f"Not compared: {one} and {other} ({_WHY_UNCHECKED})." for one, other in found.unchecked]


def reserved(made: Sequence[Reservation], met: Sequence[Reservation], style: Style) -> str:
    done = style("", f"Reserved until {local_time(made[0].until)}: {', '.join(each.pattern for each in made)}")
    return f"{done}\n\nOthers have reserved there too:\n{_reservations(met, style)}" if met else done


def unreserved(ended: Sequence[Reservation], style: Style) -> str:
    paths = ", ".join(each.pattern for each in ended)
    return style("", f"No longer reserved: {paths}") if ended else "You have no reservation in this repository."


def _overlap(each: Overlap) -> list[Cell]:
    kind = ("red" if each.kind == CONFLICT else "dim", each.kind)
    return [kind, ("bold", each.path), each.lines or "", ", ".join(each.who), ", ".join(each.worktrees)]


def _reservations(reservations: Sequence[Reservation], style: Style) -> str:
    rows: list[list[Cell]] = [
        [("bold", each.pattern), each.holder, local_time(each.until), each.task or "", each.note or ""]
        for each in reservations
    ]
    return style.table(("RESERVED", "BY", "UNTIL", "TASK", "NOTE"), rows, loose_from=4)
