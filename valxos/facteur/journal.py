"""The Facteur's journal: one JSON line for each thing that it does. Never a body, subject or token."""

from collections.abc import Callable

from ..model.record import Json
from ..office.office import wall_clock
from ..views.text import iso


class Journal:
    def __init__(self, sink: Callable[[Json], None] | None = None) -> None:
        self._sink = sink
        self._reasons: dict[str, set[str]] = {}
        self._last: object = None

    def write(self, event: str, **detail: object) -> None:
        if self._sink:
            self._sink({"ts": iso(wall_clock()), "event": event, **detail})

    def once(self, event: str, **detail: object) -> None:
        """As `write`, unless it only repeats what was last written this way."""
        if self._last != (event, detail):
            self._last = event, detail
            self.write(event, **detail)

    def deferred(self, reader: str, reasons: set[str]) -> None:
        """Why a reader's mail was not rung: said once, and not at every round."""
        for reason in sorted(reasons - self._reasons.pop(reader, set())):
            self.write("deferred", to=reader, reason=reason)
        if reasons:
            self._reasons[reader] = reasons
