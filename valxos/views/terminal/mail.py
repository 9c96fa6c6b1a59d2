"""Letters, and what became of them."""

from collections.abc import Sequence

from ...model.address import short
from ...model.letter import Envelope, Letter
from ...model.operator_view import Freed
from ...model.reasons import Reason
from ...model.reports import Inbox, LetterStatus, Outcome, Page, Posting
from ...model.turn import Item
from .. import fence, reasons
from ..text import count, local_time, span, visible
from ..wire.mail import wait_ending
from .style import Style

_STAGE_LOOKS = {"waiting": "yellow", "carried": "cyan", "delivered": "blue", "acked": "green"}
_ROUTINE = (Reason.CARD, Reason.AWAY)


def short_id(letter: Envelope) -> str:
    """A generated id is cut to a prefix, which every command takes."""
    return fence.prefix(letter.id) or letter.id


def heading(letter: Envelope, now: int, style: Style) -> str:
    marks = [style("dim", f"{span(now - letter.created_at)} ago")]
    if letter.priority != "normal":
        marks.append(style("red" if letter.urgent else "dim", letter.priority))
    if letter.type != "message":
        marks.append(style("blue", letter.type))
    if word := fence.lapse_of(letter, now):
        marks.append(style("red", word))
    parties = f"{style('bold', short(letter.sender))} → {style('', short(letter.recipient))}"
    return "  ".join([style("cyan", short_id(letter)), parties, *marks])


def letter(letter: Letter, now: int, style: Style, remark: str = "") -> str:
    lines = [heading(letter, now, style) + (f"  {remark}" if remark else "")]
    if letter.subject:
        lines.append(f"  {style('bold', letter.subject)}")
    if letter.crossed:
        unseen = ", ".join(map(fence.handle, letter.crossed[-3:]))
        lines.append(_prose(f"Its writer had not seen {unseen}.", "dim", style, 2))
    bar = style("dim", "│")
    body = visible(letter.body).rstrip("\n").split("\n")
    return "\n".join(lines + [f"  {bar} {part}" for line in body for part in style.folded(line, 4)])


def inbox(inbox: Inbox, office: str, style: Style) -> str:
    blocks = [_item(item, inbox.now, style) for item in inbox.letters]
    blocks += [letter(item.letter, inbox.now, style, style("dim", "(a copy)")) for item in inbox.copies]
    if inbox.letters:
        summary = f"{count(len(inbox.letters), 'letter')} for {style('bold', short(inbox.caller.id))}."
        if inbox.more:
            more = f"{inbox.more:,} more waiting, {inbox.more_urgent:,} urgent"
            summary += f" {style('red' if inbox.more_urgent else 'yellow', more)}"
            summary += f" (--after {inbox.letters[-1].letter.seq} lists them)."
        first = inbox.letters[0].letter
        hint = f"When one is dealt with: valxos-inbox --ack {short_id(first)}"
        if first.is_handout and not first.withdrawn_at:
            hint = f"When the task is done: valxos-messenger task done {first.id} --body RESULT"
        blocks.append(f"{summary}\n{style('dim', hint)}")
    else:
        who = f"{style('bold', short(inbox.caller.id))} (named by {inbox.caller.origin})"
        blocks.append(f"No mail{f' after {inbox.after}' if inbox.after else ''} for {who} in {style('', office)}.")
    if inbox.withheld:
        blocks.append(_prose(f"Note: {reasons.words(inbox.withheld)}", "yellow", style))
    return "\n\n".join(blocks)


def posting(posting: Posting, style: Style) -> str:
    lines = []
    for posted in posting.letters:
        verb = "Already stored" if posting.replayed else "Stored"
        lines.append(
            f"{style('green', verb)} {style('cyan', short_id(posted.letter))} "
            f"for {style('bold', short(posted.letter.recipient))}, from {style('', short(posted.letter.sender))}"
        )
        if posted.blocker:
            look = "dim" if posted.blocker.code in _ROUTINE else "yellow"
            lines.append(_prose(reasons.words(posted.blocker), look, style, 2))
    if len(posting.letters) > 1 and (batch := posting.letters[0].letter.batch):
        lines.append(style("dim", f"To follow them all: valxos-messenger status {fence.prefix(batch) or batch}"))
    if posting.acknowledged:
        lines.append(style("dim", f"Acknowledged {fence.handle(posting.acknowledged)}"))
    if posting.crossed:
        unseen = ", ".join(short_id(item.letter) for item in posting.crossed[:5])
        lines.append(_prose(f"It crossed mail that you have not seen ({unseen}): run valxos-inbox.", "yellow", style))
    for old in posting.replaced:
        fate = "Withdrew" if old.withdrawn_at else "Already acknowledged, so not withdrawn:"
        lines.append(style("dim", f"{fate} {short_id(old)}"))
    lines += [_prose(f"{warning}.", "yellow", style) for warning in posting.warnings]
    if posting.dropped:
        lines.append(
            style("yellow", f"That id was used before. Not stored, as they differ: {', '.join(posting.dropped)}.")
        )
    if posting.key_taken:
        lines.append(style("yellow", f"Another sender has the id {posting.key_taken}, so this letter got a new one."))
    return "\n".join(lines) or "Nobody else is in service, so nothing was sent."


def outcome(outcome: Outcome, now: int, style: Style, *, acking: bool = False) -> str:
    blocks = [_item(item, now, style) for item in outcome.letters]
    ending = _prose(wait_ending(outcome, acking), "dim" if outcome.reason == "answered" else "yellow", style)
    return "\n" + "\n\n".join([*blocks, ending])


def freed(verb: str, found: Freed, style: Style) -> str:
    lines = [f"{style('green', verb)} {count(len(found.ids), 'letter')}."]
    if found.refusals:
        lines.append(_prose(f"{len(found.refusals):,} left, such as: {found.refusals[0]}", "yellow", style))
    lines += [_prose(reasons.words(each), "yellow", style) for each in found.untold]
    return "\n".join([*lines, "More are stuck: run this again."] if found.more else lines)


def done(verb: str, letters: Sequence[Envelope], style: Style) -> str:
    return "\n".join(f"{style('green', verb)} {style('cyan', short_id(found))}" for found in letters)


def status(statuses: Sequence[LetterStatus], now: int, style: Style) -> str:
    blocks = []
    for each in statuses:
        overdue = f"  {style('red', 'overdue')}" if each.overdue else ""
        lines = [f"{heading(each.letter, now, style)}  {_stage(each.letter, style)}{overdue}"]
        lines += [f"  {style('dim', local_time(event.at))}  {reasons.happening(event)}" for event in each.timeline]
        if each.blocker:
            lines.append(_prose(f"Now: {reasons.words(each.blocker)}", "yellow", style, 2))
        blocks.append("\n".join(lines))
    return "\n\n".join(blocks)


def page(page: Page, now: int, style: Style) -> str:
    """Oldest first, so that the newest letter ends up beside the prompt."""
    blocks = [letter(each, now, style, _stage(each, style)) for each in reversed(page.letters)]
    if page.before:
        blocks.insert(0, style("dim", f"Earlier letters: --before {page.before}"))
    return "\n\n".join(blocks) or "No letters."


def _prose(text: str, look: str, style: Style, indent: int = 0) -> str:
    return "\n".join(" " * indent + style(look, line) for line in style.wrapped(text, indent))


def _stage(letter: Envelope, style: Style) -> str:
    return style(_STAGE_LOOKS[letter.stage], letter.stage)


def _item(item: Item, now: int, style: Style) -> str:
    return letter(item.letter, now, style, style("dim", "(to an earlier session)") if item.route.earlier else "")
