"""MCP results. Each stays within a budget, past which a client would divert it to a file unread."""

import json
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any

from ..model.letter import Envelope
from ..model.record import Json, Record
from ..model.reports import Inbox, Outcome, Page, Posting
from ..model.turn import Budget, Item, Shown
from . import fence
from .text import as_json, clipped
from .wire import mail, people

_BOOKKEEPING = frozenset(mail.BOOKKEEPING + people.BOOKKEEPING)
_KEPT_WHEN_NULL = ("reply",)
_SHORTEST_PART = 200
_SHORTEST_ROW = 350  # a letter with hardly any body
_WRAPPING = 300  # the protocol's own keys


class Result(Record):
    data: Json
    prose: str = ""  # fenced letters, whose bodies are then left out of the JSON text
    shown: Shown = Shown()

    @cached_property
    def texts(self) -> list[str]:
        data = as_json(_lean(self.data, without=("body",) if self.prose else ()))
        return [data, self.prose] if self.prose else [data]

    @property
    def structured(self) -> Json:
        """For a program: the same JSON, with the bodies in it."""
        return dict(_lean(self.data))


class Results:
    """Shapes results for one client."""

    def __init__(self, budget: Budget) -> None:
        self._budget, self._most = budget, budget.most

    def _largest(self, most: int, build: Callable[[int], Result], least: int = 0) -> Result:
        """The result for `most`; or, if that is over budget, for a number that is smaller in proportion."""
        while (size := self._size(result := build(most))) > self._most and most > least:
            most = max(least, min(most - 1, max(1, most * self._most * 95 // (100 * size))))
        return result

    def listing(self, data: Json, key: str, offset: int = 0) -> Result:
        """As much of the list under `key` as fits, from `offset` on."""
        rows = data[key][offset:]

        def build(number: int) -> Result:
            rest = {"more": len(rows) - number, "next_offset": offset + number} if number < len(rows) else {}
            return Result(data={**data, key: rows[:number], **rest})

        return self._largest(len(rows), build)

    def tables(self, rows: list[Json], offset: int) -> Result:
        """A table too large for a page by itself loses its last members."""
        result = self.listing({"tables": rows}, "tables", offset)
        if result.data["tables"] or offset >= len(rows):
            return result
        row, rest = rows[offset], {"more": len(rows) - offset - 1, "next_offset": offset + 1}

        def build(number: int) -> Result:
            cut = {**row, "members": row["members"][:number], "more": len(row["members"]) - number}
            return Result(data={"tables": [cut], **(rest if rest["more"] else {})})

        return self._largest(len(row["members"]), build)

    def directory(self, data: Json, offset: int) -> Result:
        """A page of peers, with the lineages of that page alone."""

        def build(number: int) -> Result:
            rows = data["peers"][offset : offset + number]
            names = {row["lineage"] for row in rows}
            left = len(data["peers"]) - offset - number
            page = {"peers": rows, "lineages": [row for row in data["lineages"] if row["lineage"] in names]}
            rest = {"more": left, "next_offset": offset + number} if left > 0 else {}
            return Result(data={**data, **page, "aliases": data["aliases"][:40], **rest})

        return self._largest(max(0, len(data["peers"]) - offset), build)

    def inbox(self, inbox: Inbox, office: str, *, marking: bool) -> Result:
        """Whole letters while they fit. One that fits no page is begun, with word on how to read on."""
        everything, marked = inbox.letters + inbox.copies, inbox.once_shown() if marking else inbox
        result = self._largest(self._plausible(everything), lambda number: _inbox(marked, office, number))
        if everything and not result.prose:
            return self._largest(self._most, lambda stop: _inbox(inbox, office, 1, stop), _SHORTEST_PART)
        return result

    def part(self, item: Item, offset: int, reader: str, now: int) -> Result:
        """One letter, from a character of its body on. It counts as shown once its end has been given."""

        def build(length: int) -> Result:
            entry = _cut(mail.item(item, now), offset, offset + length)
            last = "next_offset" not in entry
            return Result(
                data={"self": reader, "count": 1, "messages": [entry]},
                prose=f"{fence.UNTRUSTED}\n{fence.letter(item, now, offset, offset + length)}",
                shown=Shown(whole=(item.letter,)) if last else Shown(begun=(item.letter,)),
            )

        return self._largest(self._most, build, _SHORTEST_PART)

    def posting(self, posting: Posting, outcome: Outcome | None, now: int, *, broadcast: bool = False) -> Result:
        dropped = {field: clipped(value, 500) for field, value in posting.dropped.items()}
        data = mail.posting(posting.replace(dropped=dropped), broadcast=broadcast)
        if outcome is None:
            return self._sorted_results(data)
        data = {**data, **mail.outcome(outcome, now, several=posting.several), "note": fence.UNTRUSTED}
        given = [item.letter for item in outcome.letters]

        def build(rows: int, length: int) -> Result:
            cut: Json = {
                key: [_cut(x, 0, length) for x in data[key][:rows]] for key in ("replies", "questions") if key in data
            }
            reply = {"reply": _cut(data["reply"], 0, length)} if data.get("reply") else {}
            listed = {item.letter.seq for item in outcome.replies[:rows] + outcome.questions[:rows]}
            whole: list[Envelope] = [x for x in given if x.seq in listed and len(x.body) <= length]
            rest = {"more": len(given) - len(listed)} if len(listed) < len(given) else {}
            results = {"results": data["results"][:rows]} if "results" in data else {}
            wait = {key: each[:rows] if isinstance(each, list) else each for key, each in data["wait"].items()}
            return Result(
                data={**data, "wait": wait, **results, **cut, **reply, **rest}, shown=Shown(whole=tuple(whole))
            )

        rows = max(len(posting.letters), len(outcome.questions))
        if self._size(build(rows, _SHORTEST_PART)) > self._most:
            return self._largest(rows, lambda number: build(number, _SHORTEST_PART), 1)
        return self._largest(self._most, lambda length: build(rows, length), _SHORTEST_PART)

    def history(self, page: Page) -> Result:
        """Long bodies are cut, so that a page holds several letters."""
        length = self._most // 4
        rows = [_cut(mail.letter(letter), 0, length) for letter in page.letters]

        def build(number: int, length: int = length) -> Result:
            before = rows[number - 1]["seq"] if 0 < number < len(rows) else page.before
            messages = [_cut(row, 0, length) for row in rows[:number]]
            return Result(data={"count": number, "messages": messages, "before": before, "note": fence.UNTRUSTED})

        result = self._largest(min(len(rows), self._most // _SHORTEST_ROW), build)
        return result if result.data["count"] or not rows else self._largest(length, lambda shorter: build(1, shorter))

    def _sorted_results(self, data: Json) -> Result:
        """If not every recipient of a large send fits, those whose letter waits come first."""
        if "results" not in data or self._size(Result(data=data)) <= self._most:
            return Result(data=data)
        result = self.listing({**data, "results": sorted(data["results"], key=mail.goes_through)}, "results")
        return Result(data={key: value for key, value in result.data.items() if key != "next_offset"})

    def _plausible(self, items: Sequence[Item]) -> int:
        """How many could fit at best, so that no huge body is rendered in vain."""
        totals = accumulate(len(item.letter.body) for item in items)
        return sum(total <= self._most for total in totals)

    def _size(self, result: Result) -> int:
        return self._budget.size(json.dumps(result.texts, ensure_ascii=False)) + _WRAPPING


def _inbox(inbox: Inbox, office: str, number: int, stop: int | None = None) -> Result:
    letters, copies = inbox.letters[:number], inbox.copies[: max(0, number - len(inbox.letters))]
    rest = inbox.letters[number:]
    urgent = inbox.more_urgent + sum(item.letter.urgent for item in rest)
    data = mail.inbox(
        inbox.replace(letters=letters, copies=copies, more=inbox.more + len(rest), more_urgent=urgent), office
    )
    if stop is not None:
        data.update({key: [_cut(row, 0, stop) for row in data[key]] for key in ("messages", "copies") if key in data})
    blocks = [fence.letter(item, inbox.now, 0, stop) for item in letters]
    blocks += [fence.letter(item, inbox.now, 0, stop, copy=True) for item in copies]
    if "after" in data:
        blocks.append(f"{data['more']:,} more wait, {urgent:,} of them urgent: call inbox(after={data['after']}).")
    listed = tuple(item.letter for item in letters)
    whole = stop is None or all(len(item.letter.body) <= stop for item in letters)
    shown = Shown(whole=listed) if whole else Shown(begun=listed)
    prose = "\n".join([fence.UNTRUSTED, *blocks]) if blocks else ""
    return Result(data=data, prose=prose, shown=shown.replace(copies=tuple(item.letter for item in copies)))


def _cut(row: Json, start: int, stop: int) -> Json:
    size = row.get("body_chars", len(row["body"]))
    if not start and size <= stop:
        return row
    part = {**row, "body": row["body"][start:stop], "body_offset": start, "body_chars": size}
    return {**part, "next_offset": stop} if stop < size else part


def _lean(value: Any, without: tuple[str, ...] = ()) -> Any:
    """Without the nulls and the bookkeeping, which would only cost a model tokens."""
    if isinstance(value, list):
        return [_lean(each, without) for each in value]
    if not isinstance(value, dict):
        return value
    wanted = (key for key in value if key not in _BOOKKEEPING and key not in without)
    return {key: _lean(value[key], without) for key in wanted if value[key] is not None or key in _KEPT_WHEN_NULL}
