"""Tasks on a terminal."""

from collections.abc import Sequence

from ...model.address import short
from ...model.task import ENDINGS, Report, State, Waited
from .. import tasks as words
from ..text import span, visible
from .style import Cell, Style

_LOOKS = {State.DONE: "green", State.TAKEN: "cyan", State.FAILED: "red", State.STUCK: "red", State.CANCELLED: "dim"}


def listing(reports: Sequence[Report], now: int, style: Style) -> str:
    def row(report: Report) -> list[Cell]:
        task = report.task
        state = (_LOOKS.get(task.state, "yellow"), task.state.value)
        people = [short(task.asker), short(report.owner or task.target)]
        return [task.id, state, span(now - task.changed_at), *people, task.subject or "", words.why(report) or ""]

    headings = ("TASK", "STATE", "FOR", "ASKER", "WITH", "SUBJECT", "WHY")
    return style.table(headings, list(map(row, reports)), loose_from=5) if reports else "No tasks."


def brief(report: Report, style: Style) -> str:
    task = report.task
    owner = f" by {short(report.owner)}" if report.owner else ""
    rest = style("", owner + (f": {words.why(report)}" if report.why else ""))
    return f"{style('bold', task.id)} {style(_LOOKS.get(task.state, 'yellow'), task.state)}{rest}"


def whole(report: Report, style: Style) -> str:
    task = report.task
    lines = [brief(report, style), style("dim", f"From {short(task.asker)} to {short(task.target)}")]
    lines += _section(task.subject or "", report.body, style)
    for needed, result in report.after:
        lines += _section(f"After {needed.id} ({needed.state})", result.body if result else "", style)
    lines += [
        style("", f"{short(each.holder)} had it: {ENDINGS[each.ending]}") for each in report.attempts if each.ending
    ]
    for note in report.notes:
        lines += _section(f"Note from {short(note.sender)}", note.body, style)
    return "\n".join(lines + (_section("Result", report.result.body, style) if report.result else []))


def waited(found: Waited, style: Style) -> str:
    lines = []
    for report in found.reports:
        lines += [brief(report, style), *_section("", report.result.body if report.result else "", style)]
    return "\n".join([*lines, words.WAIT_ENDINGS[found.reason]]).rstrip()


def _section(heading: str, text: str, style: Style) -> list[str]:
    quoted = [f"  {part}" for line in visible(text).splitlines() for part in style.folded(line, 2)]
    return [style("bold", heading), *quoted] if heading else quoted
