"""What a model is told of a collision. No content of any file is in it, and all that others chose is quoted."""

from collections.abc import Sequence

from ..model.overlap import CONFLICT, EDITED, Caution
from .text import WHOLE_ID, count, quoted, span, token

MOST_LINES = 5
MOST_BYTES = 1_500


def refusal(cautions: Sequence[Caution], now: int) -> str:
    advice = "This edit is refused once: the same edit again will go through. Keep their work, or write to them first."
    return f"{_listed(cautions, now)}\n{advice}"


def notice(cautions: Sequence[Caution], now: int) -> str:
    """Only the editor is asked to act, or each would write to the other."""
    if not cautions:
        return ""
    advice = "\nAvoid the collision, or agree it with them by mail. You will not be told again."
    return _listed(cautions, now) + (advice if any(each.own for each in cautions) else "")


def summary(conflicts: Sequence[Caution]) -> str:
    """For a list of peers."""
    first, rest = conflicts[0], len(conflicts) - 1
    return f"conflicts with {token(first.who)} in {quoted(first.path, 60)}" + (f" and {rest} more" if rest else "")


def _listed(cautions: Sequence[Caution], now: int) -> str:
    # Two reservations of one colleague may cover one file, and read the same.
    distinct = list(dict.fromkeys(f"VALXOS Messenger: {_line(caution, now)}" for caution in cautions))
    lines = distinct[:MOST_LINES]
    while len(lines) > 1 and len("\n".join(lines).encode()) > MOST_BYTES:
        lines.pop()
    if rest := len(distinct) - len(lines):
        lines.append(f"And {count(rest, 'more collision')}: the overlaps tool lists them.")
    return "\n".join(lines)


def _line(caution: Caution, now: int) -> str:
    path, who = quoted(caution.path, 120), token(caution.who, WHOLE_ID)
    about = quoted(caution.about, 80 if caution.kind in (CONFLICT, EDITED) else 300) if caution.about else ""
    work = f", who works on {about}" if about else ""
    if caution.kind == CONFLICT:
        lines = f" ({'line' if caution.lines.isdecimal() else 'lines'} {caution.lines})" if caution.lines else ""
        branch = f" on branch {token(caution.branch)}" if caution.branch else ""
        return f"your {path}{lines} will conflict at the merge with the changes{branch} by {who}{work}."
    if caution.kind == EDITED:
        return f"{path} has uncommitted edits, made {span(now - caution.at)} ago in this checkout by {who}{work}."
    note = f", with the note {about}" if about else ""
    return f"{path} is reserved for {span(caution.at - now)} more by {who}{note}."
