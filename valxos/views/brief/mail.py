"""Sending, reading and asking after letters. A letter itself has the one form of `views/fence.py`."""

from collections.abc import Sequence
from functools import partial

from ...model.address import short
from ...model.letter import Envelope, Letter
from ...model.reasons import Reason
from ...model.reports import Blocker, Inbox, LetterStatus, Outcome, Page, Posting
from ...model.routing import Route
from ...model.task import ENDINGS
from ...model.turn import Budget, Item, Shown
from .. import fence, reasons
from ..room import Filer, Room
from ..text import clipped, count, one_line, span, token
from . import Said, fitting, paged, said, size

MOST_NAMED, MOST_REASONS = 8, 3
HISTORY_BODY = 1_000

_ENDINGS = {
    "answered": "Answered.",
    "timeout": "No answer yet from {who}. Do not send it again: go on, or wait more with inbox(wait_seconds).",
    "question": "The wait for {who} ended early: the sender of a letter below waits too, and may have answered you "
    "there. Reply to it first.",
    "urgent": "No answer yet from {who}. An urgent letter came: deal with it, then wait with inbox(wait_seconds).",
    "refused": "It was refused, so no answer is coming from {who}.",
    "recipient-ended": "No session is in service as {ended}, so no answer is coming. {fate}",
    "lapsed": "It was withdrawn or has expired, so no answer is expected.",
}


class Mail:
    """Shapes the results of one call. With `hooked`, the end of the caller's turn will be seen."""

    def __init__(self, budget: Budget, now: int, filer: Filer, *, hooked: bool) -> None:
        self._budget, self._now, self._filer, self._hooked = budget, now, filer, hooked

    def posting(self, posting: Posting, outcome: Outcome | None = None) -> Said:
        lines = _sent(posting, with_reasons=outcome is None)
        if outcome is None:
            if posting.crossed:
                lines.append("It crossed the mail below, which you had not seen. If the two conflict, settle that now.")
            return self._with_letters(lines, posting.crossed)
        if posting.crossed:
            lines.append(f"It crossed {_ids([item.letter for item in posting.crossed])}, which you had not seen.")
        items = {item.letter.seq: item for item in (*outcome.urgent, *outcome.letters, *outcome.unseen)}
        return self._with_letters([*lines, *_ending(outcome)], list(items.values()), answers=outcome.replies)

    def inbox(self, inbox: Inbox, *, waited: bool) -> Said:
        notes = [fence.withdrawn(inbox.withdrawn)] if inbox.withdrawn else []
        if inbox.kept_open:
            ids = _listed([fence.handle(letter_id) for letter_id in inbox.kept_open], 3)
            notes.append(f"Shown before, and still open: {ids}. inbox with no wait has the text.")
        if not (inbox.letters or inbox.copies):
            nothing = "No new mail." if inbox.kept_open else "No mail."
            return said(nothing, *notes, reasons.words(inbox.withheld) if inbox.withheld else "")
        answers = inbox.answers if waited else ()
        result = self._with_letters(notes, inbox.letters, answers, inbox.copies, announce_rest=False)
        given = result.shown.whole + result.shown.begun
        if more := inbox.more + len(inbox.letters) - len(given):
            urgent = inbox.more_urgent + sum(item.letter.urgent for item in inbox.letters[len(given) :])
            after = max((letter.seq for letter in given), default=inbox.after)
            return result.replace(prose=f"{result.prose}\n{more:,} more ({urgent:,} urgent): inbox(after={after}).")
        return result

    def part(self, item: Item, offset: int) -> Said:
        """One letter, from a character of its body on. It counts as shown once its end has been given."""
        length = self._budget.most
        while size(self._budget, text := fence.letter(item, self._now, offset, offset + length)) > self._room:
            if length < 2:
                break
            length = length * 3 // 4
        if offset + length >= len(item.letter.body):
            return said(fence.UNTRUSTED, text).replace(shown=Shown(whole=(item.letter,)))
        path = None if offset else self._filer(item.letter)
        return said(fence.UNTRUSTED, text, fence.filed(path)).replace(shown=Shown(begun=(item.letter,)))

    def history(self, page: Page) -> Said:
        def block(letter: Letter) -> str:
            past = Item(letter=letter.replace(awaited_until=None), route=Route(name=""))
            return fence.letter(past, self._now, 0, HISTORY_BODY // (1 if letter.body.isprintable() else 2))

        def earlier(given: int) -> str:
            return f"Earlier letters: history(before={page.letters[max(given, 1) - 1].seq})."

        blocks = list(map(block, page.letters))
        if page.before:
            blocks.append(f"Earlier letters: history(before={page.before}).")
        return said(fence.UNTRUSTED, *fitting(self._budget, blocks, earlier)) if blocks else said("No letters.")

    def status(self, statuses: Sequence[LetterStatus], offset: int) -> Said:
        lines = []
        for each in statuses:
            letter = each.letter
            lines.append(f"{fence.handle(letter.id)} to {token(short(letter.recipient))}: {letter.stage}.")
            lines += [f"- {span(self._now - event.at)} ago: {reasons.happening(event)}" for event in each.timeline]
            lines += [f"Now: {reasons.words(each.blocker)}"] if each.blocker else []
        return paged(self._budget, lines, offset)

    @property
    def _room(self) -> int:
        return self._budget.most - 1_000

    def _with_letters(
        self,
        lines: list[str],
        items: Sequence[Item],
        answers: Sequence[Item] = (),
        copies: Sequence[Item] = (),
        *,
        announce_rest: bool = True,
    ) -> Said:
        room = Room(self._budget.most, partial(size, self._budget), "\n".join(lines), self._now, self._filer)
        whole, begun = room.take(items)
        copied = sum(room.take(copies, copy=True), ())
        plain = {item.letter.seq for item in answers if self._hooked and not item.letter.asks_back}
        in_hand = tuple(letter for letter in whole if letter.seq in plain)
        still_open = [letter for letter in whole + begun if letter not in in_hand and not letter.acked_at]
        if room.blocks:
            lines = [*lines, fence.UNTRUSTED, *room.blocks, _next_step(in_hand, still_open, self._now)]
        if announce_rest and (left := len(items) - len(whole + begun)):
            lines = [*lines, f"{count(left, 'more letter')} did not fit here: call inbox."]
        return said(*lines).replace(shown=Shown(whole=whole, begun=begun, copies=copied), in_hand=in_hand)


def done(verb: str, letters: Sequence[Envelope], warnings: Sequence[Blocker] = ()) -> Said:
    return said(f"{verb} {_ids(letters)}.", *(f"Note: {reasons.words(each)}" for each in warnings))


def _sent(posting: Posting, *, with_reasons: bool) -> list[str]:
    if not posting.id:
        return ["Nobody else is in service, so nothing was sent."]
    names = _listed([token(short(posted.letter.recipient)) for posted in posting.letters])
    effect = f", and acked {fence.handle(posting.acknowledged)}" if posting.acknowledged else ""
    if posting.outcome:
        effect = f", and {ENDINGS[posting.outcome]}"
    lines = [f"{'Already sent' if posting.replayed else 'Sent'} {fence.handle(posting.id)} to {names}{effect}."]
    if posting.dropped:
        lines.append(f"That msg_id was used before, so the new {', '.join(posting.dropped)} went nowhere.")
    if withdrawn := [old for old in posting.replaced if old.withdrawn_at]:
        lines.append(f"Withdrew {_ids(withdrawn)}.")
    if too_late := [old for old in posting.replaced if not old.withdrawn_at]:
        lines.append(f"{_ids(too_late)} had been acked already, and may have been acted on.")
    blockers = [posted.blocker for posted in posting.letters if posted.blocker and with_reasons]
    if any(posted.letter.reply_to for posted in posting.letters):  # a script that asked will look for its answer
        blockers = [blocker for blocker in blockers if blocker.code is not Reason.CARD]
    blockers.sort(key=lambda blocker: not blocker.code.implies)
    lines += [clipped(reasons.words(blocker), 600) for blocker in blockers[:MOST_REASONS]]
    if len(blockers) > MOST_REASONS:
        lines.append(f"{len(blockers) - MOST_REASONS} more must wait: letter(msg_id) says why.")
    return lines


def _ending(outcome: Outcome) -> list[str]:
    who = _listed([token(short(letter.recipient)) for letter in outcome.unanswered])
    if outcome.reason == "timeout" and all(letter.acked_at for letter in outcome.unanswered):
        return [f"{who} acked it without an answer, so perhaps none is coming."]
    ended = _listed([token(short(name)) for name in outcome.ended])
    lines = [_ENDINGS[outcome.reason].format(who=who, ended=ended, fate=reasons.after_ending(outcome))]
    if any(reply.letter.interim and not reply.letter.awaited_until for reply in outcome.replies):
        lines.append("More is to come: wait for it with inbox(wait_seconds).")
    return lines + [clipped(one_line(reasons.words(blocker)), 600) for blocker in outcome.blockers]


def _next_step(in_hand: Sequence[Envelope], still_open: Sequence[Envelope], now: int) -> str:
    # The letter of a task says how to end it, which an ack does not do.
    ordinary = [letter for letter in still_open if letter.withdrawn_at or not letter.is_handout]
    if not ordinary:
        return "No ack is needed." if in_hand else ""
    is_only_some = in_hand or len(ordinary) < len(still_open)
    which = _ids(ordinary) if is_only_some else "it" if len(ordinary) == 1 else "each"
    if all(letter.lapsed_at(now) is not None for letter in ordinary):
        return f"Ack {which}: no answer is wanted."
    return f"Answer {which} with send(reply_to), or ack once dealt with."


def _ids(letters: Sequence[Envelope]) -> str:
    return _listed([fence.handle(letter.id) for letter in letters], 3)


def _listed(words: Sequence[str], most: int = MOST_NAMED) -> str:
    return ", ".join(words[:most]) + (f" and {len(words) - most} more" if len(words) > most else "")
