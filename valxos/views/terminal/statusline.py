"""The status line, in two parts: `✉ api · 2 unread` and `· needs you: web blocked, 1 letter`."""

from collections.abc import Sequence

from ...model.operator_view import BLOCKED, Need
from ..text import clipped, count, one_line

NAMED = 2


def own_part(name: str, unread: int) -> str:
    return one_line(f"✉ {name}" + (f" · {unread:,} unread" if unread else ""))


def shared_part(needs: Sequence[Need], operators_letters: int) -> str:
    blocked = [clipped(need.name, 24) for need in needs if need.event == BLOCKED]
    stuck = sum(need.stuck and need.event != BLOCKED for need in needs)
    parts = []
    if blocked:
        parts.append(f"{' and '.join(blocked) if len(blocked) <= NAMED else len(blocked)} blocked")
    if stuck:
        parts.append(f"{stuck} stuck")
    if operators_letters:
        parts.append(count(operators_letters, "letter"))
    return one_line(f"· needs you: {', '.join(parts)}") if parts else ""
