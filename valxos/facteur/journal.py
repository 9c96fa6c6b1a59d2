"""The Facteur's journal: one JSON line for each thing that it does. Never a body, subject or token."""

from __future__ import annotations

from collections.abc import Callable

from ..model.peer import Peer
from ..model.record import Json
from ..office.office import wall_clock
from ..views.text import iso


class Journal:
    def __init__(self, sink: Callable[[Json], None] | None = None) -> None:
        self._sink = sink
        self._reasons: dict[int, set[str]] = {}

    def write(self, event: str, **detail: object) -> None:
        if self._sink:
            self._sink({"ts": iso(wall_clock()), "event": event, **detail})

    def deferred(self, chair: Peer, reasons: set[str]) -> None:
        """Why a chair's mail was not rung: said once, and not at every round."""
        for reason in sorted(reasons - self._reasons.pop(chair.key, set())):
            self.write("deferred", chair=chair.short_id, reason=reason)
        if reasons:
            self._reasons[chair.key] = reasons
