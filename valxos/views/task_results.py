"""The results of the `task` tool, as JSON or as brief text, each within its client's budget."""

from collections.abc import Callable, Sequence
from typing import Any

from ..model.task import Report, Waited
from ..model.turn import Budget, Shown
from . import tasks as words
from .brief import said, size
from .results import Result
from .wire import tasks as wire

_SHORTEST, _KEPT_FREE = 200, 400


class TaskResults:
    def __init__(self, budget: Budget, *, brief: bool) -> None:
        self._budget, self._brief = budget, brief

    def listing(self, reports: Sequence[Report]) -> Result:
        def build(_: int, most: int) -> Result:
            if self._brief:
                return said(words.lines(reports, most))
            return Result(data={"tasks": list(map(wire.line, reports[:most])), "more": len(reports[most:]) or None})

        return self._largest(build, len(reports), _SHORTEST)

    def whole(self, report: Report) -> Result:
        def build(room: int, most: int) -> Result:
            recent = report.replace(
                notes=report.notes[-most:], after=report.after[:most], attempts=report.attempts[-most:]
            )
            if self._brief:
                return said(words.whole(recent, room))
            return Result(data={**_cut(wire.whole(recent), room), "note": words.UNTRUSTED})

        return self._largest(build, 20, self._budget.most)

    def waited(self, found: Waited) -> Result:
        def build(room: int, most: int) -> Result:
            listed = found.reports[:most]
            shown = Shown(whole=tuple(each.result for each in listed if each.result and len(each.result.body) <= room))
            if self._brief:
                return said(words.waited(found, room, most)).replace(shown=shown)
            rows = [{**wire.line(each), "result": _cut(wire.said(each.result), room)} for each in listed]
            more = len(found.reports) - len(listed) or None
            return Result(
                data={"reason": found.reason, "tasks": rows, "more": more, "note": words.UNTRUSTED}, shown=shown
            )

        return self._largest(build, len(found.reports), self._budget.most)

    def _largest(self, build: Callable[[int, int], Result], most: int, room: int) -> Result:
        """Each text is given less room until all fit. Only then are some left out."""
        while size(self._budget, (result := build(room, most)).texts[0]) > self._budget.most - _KEPT_FREE:
            if room > _SHORTEST:
                room = max(_SHORTEST, room * 3 // 4)
            elif most > 1:
                most = most * 3 // 4
            else:
                break
        return result


def _cut(value: Any, room: int) -> Any:
    if isinstance(value, list):
        return [_cut(each, room) for each in value]
    if not isinstance(value, dict):
        return value
    row = {key: _cut(each, room) for key, each in value.items()}
    body = row.get("body", "")
    return {**row, "body": body[:room], "body_chars": len(body), "next_offset": room} if len(body) > room else row
