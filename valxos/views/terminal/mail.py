"""Letters, and what became of them."""

from __future__ import annotations

from collections.abc import Sequence

from ...model.address import short
from ...model.letter import Envelope, Letter
from ...model.reports import Fate, Inbox, Outcome, Page, Posting
from ...model.turn import Item
from .. import fence, reasons
from ..text import count, local_time, span, visible
from ..wire.mail import wait_ending
from .style import Style

_STAGE_LOOKS = {"waiting": "yellow", "carried": "cyan", "delivered": "blue", "acked": "green"}
_ROUTINE = ("card", "away")


def short_id(found: Envelope) -> str:
    """A generated id is cut to a prefix, which every command takes."""
    return found.id[:12] if found.id.startswith("msg-") and len(found.id) == 40 else found.id


def heading(found: Envelope, now: int, style: Style) -> str:
    marks = [style("dim", f"{span(now - found.created_at)} ago")]
    if found.priority != "normal":
        marks.append(style("red" if found.urgent else "dim", found.priority))
    if found.type != "message":
        marks.append(style("blue", found.type))
    if word := fence.lapse_of(found, now):
        marks.append(style("red", word))
    parties = f"{style('bold', short(found.sender))} → {style('', short(found.recipient))}"
    return "  ".join([style("cyan", short_id(found)), parties, *marks])


def letter(found: Letter, now: int, style: Style, remark: str = "") -> str:
    lines = [heading(found, now, style) + (f"  {remark}" if remark else "")]
    if found.subject:
        lines.append(f"  {style('bold', found.subject)}")
    bar = style("dim", "│")
    body = visible(found.body).rstrip("\n").split("\n")
    return "\n".join(lines + [f"  {bar} {part}" for line in body for part in style.folded(line, 4)])


def inbox(found: Inbox, office: str, style: Style) -> str:
    blocks = [_item(item, found.now, style) for item in found.letters]
    blocks += [letter(item.letter, found.now, style, style("dim", "(a copy)")) for item in found.copies]
    if found.letters:
        summary = f"{count(len(found.letters), 'letter')} for {style('bold', short(found.caller.id))}."
        if found.more:
            more = f"{found.more:,} more waiting, {found.more_urgent:,} urgent"
            summary += f" {style('red' if found.more_urgent else 'yellow', more)}"
            summary += f" (--after {found.letters[-1].letter.seq} lists them)."
        hint = f"When one is dealt with: valxos-inbox --ack {short_id(found.letters[0].letter)}"
        blocks.append(f"{summary}\n{style('dim', hint)}")
    else:
        who = f"{style('bold', short(found.caller.id))} (named by {found.caller.origin})"
        blocks.append(f"No mail{f' after {found.after}' if found.after else ''} for {who} in {style('', office)}.")
    if found.withheld:
        blocks.append(_prose(f"Note: {reasons.words(found.withheld)}", "yellow", style))
    return "\n\n".join(blocks)


def posting(found: Posting, style: Style) -> str:
    lines = []
    for posted in found.letters:
        verb = "Already stored" if found.replayed else "Stored"
        lines.append(
            f"{style('green', verb)} {style('cyan', short_id(posted.letter))} "
            f"for {style('bold', short(posted.letter.recipient))}, from {style('', short(posted.letter.sender))}"
        )
        if posted.hindrance:
            look = "dim" if posted.hindrance.code in _ROUTINE else "yellow"
            lines.append(_prose(reasons.words(posted.hindrance), look, style, 2))
    if len(found.letters) > 1 and (batch := found.letters[0].letter.batch):
        lines.append(style("dim", f"To follow them all: valxos-messenger status {batch[:14]}"))
    if found.acknowledged:
        lines.append(style("dim", f"Acknowledged {found.acknowledged}"))
    if found.dropped:
        lines.append(
            style("yellow", f"That id was used before. Not stored, as they differ: {', '.join(found.dropped)}.")
        )
    if found.key_taken:
        lines.append(style("yellow", f"Another sender has the id {found.key_taken}, so this letter got a new one."))
    return "\n".join(lines) or "Nobody else is in service, so nothing was sent."


def outcome(found: Outcome, now: int, style: Style) -> str:
    blocks = [_item(item, now, style) for item in found.letters]
    ending = _prose(wait_ending(found), "dim" if found.reason == "answered" else "yellow", style)
    return "\n" + "\n\n".join([*blocks, ending])


def done(verb: str, letters: Sequence[Envelope], style: Style) -> str:
    return "\n".join(f"{style('green', verb)} {style('cyan', short_id(found))}" for found in letters)


def status(fates: Sequence[Fate], now: int, style: Style) -> str:
    blocks = []
    for fate in fates:
        overdue = f"  {style('red', 'overdue')}" if fate.overdue else ""
        lines = [f"{heading(fate.letter, now, style)}  {_stage(fate.letter, style)}{overdue}"]
        lines += [f"  {style('dim', local_time(event.at))}  {reasons.happening(event)}" for event in fate.timeline]
        if fate.hindrance:
            lines.append(_prose(f"Now: {reasons.words(fate.hindrance)}", "yellow", style, 2))
        blocks.append("\n".join(lines))
    return "\n\n".join(blocks)


def page(found: Page, now: int, style: Style) -> str:
    """Oldest first, so that the newest letter ends up beside the prompt."""
    blocks = [letter(each, now, style, _stage(each, style)) for each in reversed(found.letters)]
    if found.before:
        blocks.insert(0, style("dim", f"Earlier letters: --before {found.before}"))
    return "\n\n".join(blocks) or "No letters."


def _prose(text: str, look: str, style: Style, indent: int = 0) -> str:
    return "\n".join(" " * indent + style(look, line) for line in style.wrapped(text, indent))


def _stage(found: Envelope, style: Style) -> str:
    return style(_STAGE_LOOKS[found.stage], found.stage)


def _item(item: Item, now: int, style: Style) -> str:
    return letter(item.letter, now, style, style("dim", "(to an earlier session)") if item.route.earlier else "")
