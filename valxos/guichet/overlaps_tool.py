"""The `overlaps` tool. It gives names and line numbers, and nothing that is in a file."""

import os

from ..client import Clerk, overlaps
from ..model.errors import BadInput
from ..model.letter import seconds
from ..model.record import Json
from ..model.turn import Budget
from ..views.brief import overlaps as words
from ..views.brief import paged
from ..views.results import Result, Results
from ..views.wire import overlaps as wire

MOST_BESIDE = 5  # JSON is paged by one list, so any other is cut
_TAKES = {"list": ("offset",), "reserve": ("paths", "note", "for"), "unreserve": ("paths",)}


def call(clerk: Clerk, given: Json, budget: Budget, *, brief: bool) -> Result:
    action, paths = given.get("action", "list"), given.get("paths", [])
    if stray := sorted(given.keys() - {"action", *_TAKES[action]}):
        raise BadInput(f"{stray[0]} does not go with {action}: leave it out, or give another action")
    chair, now, offset = clerk.caller.chair, clerk.office.now, given.get("offset", 0)
    folder = (chair and chair.folder) or os.getcwd()
    if action == "reserve":
        duration = seconds(given["for"]) if given.get("for") else None
        made, met = overlaps.reserve(clerk, folder, paths, given.get("note"), duration)
        lines, data, key = words.reserved(made, met, now()), wire.reserved(made, met[:MOST_BESIDE]), "reserved"
    elif action == "unreserve":
        ended = overlaps.unreserve(clerk, folder, paths)
        lines, data, key = words.unreserved(ended), wire.unreserved(ended), "unreserved"
    else:
        found = overlaps.look(clerk, folder)
        cut = found.replace(reservations=found.reservations[:MOST_BESIDE], unchecked=found.unchecked[:MOST_BESIDE])
        more = {"more_reservations": rest} if (rest := len(found.reservations[MOST_BESIDE:])) else {}
        lines, data, key = words.survey(found, now()), wire.survey(cut) | more, "overlaps"
    return paged(budget, lines, offset) if brief else Results(budget).listing(data, key, offset)
