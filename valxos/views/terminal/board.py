"""The office at a glance: who is doing what, what needs a person, and the latest traffic."""

from collections.abc import Sequence

from ...model.address import short
from ...model.operator_view import BLOCKED, CONFLICT, Board, Happening
from ...model.reports import Colleague
from .. import cautions, reasons
from ..text import count, excerpt, local_time, span
from .mail import short_id
from .people import STATE_LOOKS
from .style import Cell, Style


def screen(board: Board, traffic: Sequence[Happening], style: Style, height: int) -> list[str]:
    """No more than `height` lines. The sessions get up to half of them, and the traffic what is left."""
    lines = [_summary(board, style), *_at_most(_chairs(board, style), height // 2 - 1, style)]
    if board.open_mail:
        amounts = ", ".join(f"{number:,} for {short(address)}" for address, number in board.open_mail[:20])
        lines += ["", style.line(("bold", "Open mail:"), amounts)]
    if needs := [need for need in board.needs if need.event not in (BLOCKED, CONFLICT)]:  # those are in the table
        told = [style.line(("yellow", f"{reasons.waited(need, board.now)}:"), reasons.advice(need)) for need in needs]
        lines += ["", style.line(("bold", "Needs you")), *_at_most(told, height // 6, style)]
    room = max(1, height - len(lines) - 2)
    latest = [happening(each, style) for each in traffic[-room:]] or [style.line(("dim", "Nothing yet."))]
    return [*lines, "", style.line(("bold", "Traffic")), *latest][:height]


def happening(happening: Happening, style: Style) -> str:
    event, letter = happening.event, happening.letter
    time: Cell = ("dim", local_time(event.at)[-8:])
    if letter is None:
        return style.line(time, ("dim", reasons.news(event)))
    if event.kind != "posted":
        return style.line(time, ("dim", f"{short_id(letter)} {reasons.news(event)}"))
    parties = f"{short(letter.sender)} → {short(letter.recipient)}"
    label: list[Cell] = [("cyan", short_id(letter))] if style.has_room(80) else []
    return style.line(time, *label, ("red" if letter.urgent else "bold", parties), excerpt(letter))


def _summary(board: Board, style: Style) -> str:
    states = [_state(each) for each in board.chairs]
    tally = [f"{states.count(state)} {state}" for state in ("blocked", "busy", "idle") if state in states]
    return style.line(("bold", count(len(states), "session") + (":" if tally else "")), ", ".join(tally))


def _chairs(board: Board, style: Style) -> list[str]:
    rows: list[list[Cell]] = []
    for each in sorted(board.chairs, key=lambda each: (not each.reach.blocked, each.reach.state == "idle")):
        dialog = each.reach.blocked
        rows.append(
            [
                ("bold", each.peer.short_id),
                (STATE_LOOKS.get(_state(each), "dim"), _state(each)),
                ("red", f"{span(board.now - dialog.since)} at {reasons.dialog(dialog)}" if dialog else ""),
                ("yellow", cautions.summary(each.conflicts) if each.conflicts else ""),
                f"{each.unread:,} unread" if each.unread else "",
                ("dim", each.branch or ""),
                ("dim", each.peer.description or ""),
            ]
        )
    return style.table((), rows, loose_from=0).split("\n") if rows else []


def _state(colleague: Colleague) -> str:
    return "blocked" if colleague.reach.blocked else colleague.reach.state


def _at_most(lines: list[str], room: int, style: Style) -> list[str]:
    kept = max(1, room - 1)
    return lines if len(lines) <= kept + 1 else [*lines[:kept], style.line(("dim", f"and {len(lines) - kept:,} more"))]
