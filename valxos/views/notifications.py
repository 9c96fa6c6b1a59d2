"""Notifications. However much is untold, there is one for each event."""

from collections.abc import Sequence

from ..model.address import short
from ..model.letter import Letter
from ..model.operator_view import BLOCKED, Need, Untold
from ..model.record import Json
from . import reasons
from .text import clipped, count, excerpt, one_line

NEEDS_NAMED = 3
TEST = {"event": "test", "title": "VALXOS Messenger", "text": "Notifications work.", "count": 1}


def folded(untold: Untold, now: int, *, with_bodies: bool) -> list[Json]:
    found = [_of_letters(untold.letters, untold.letter_count, with_bodies)] if untold.letters else []
    for event in dict.fromkeys(need.event for need in untold.needs):
        found.append(_of_needs(event, [need for need in untold.needs if need.event == event], now))
    return found


def _of_letters(latest: Sequence[Letter], number: int, with_bodies: bool) -> Json:
    lines = []
    for letter in latest:
        said = excerpt(letter) if with_bodies else clipped(letter.subject or "(no subject)", 100)
        lines.append(f"{short(letter.sender)}: {said}")
    title = f"Letter from {short(latest[0].sender)}" if number == 1 else f"{count(number, 'letter')} for you"
    return _notification("letter", title, lines, number)


def _of_needs(event: str, needs: Sequence[Need], now: int) -> Json:
    if event == BLOCKED:
        title = f"Blocked: {needs[0].name}" if len(needs) == 1 else f"{len(needs)} sessions are blocked"
    else:
        title = f"Stuck: {needs[0].name}" if len(needs) == 1 else f"{len(needs)} things are stuck"
    lines = [f"{reasons.waited(need, now)}: {reasons.advice(need)}" for need in needs[:NEEDS_NAMED]]
    return _notification(event, title, lines, len(needs))


def _notification(event: str, title: str, lines: list[str], number: int) -> Json:
    if number > len(lines):
        lines = [*lines, f"and {number - len(lines):,} more"]
    return {"event": event, "title": one_line(title), "text": "\n".join(map(one_line, lines)), "count": number}
