"""The hook calls that concern only the person: a dialog that opens or closes, and `/mail`."""

from collections.abc import Callable
from contextlib import suppress

from valxos.client import Clerk, hooks
from valxos.harnesses.base import Evidence, Harness
from valxos.model.errors import Refusal
from valxos.model.record import Json
from valxos.model.turn import Signal
from valxos.office import Office

MOMENTS = ("dialog", "overview")
OVERVIEW_COLUMNS, OVERVIEW_LINES = 110, 30


def answer(office: Office, harness: Harness, signal: Signal, give: Callable[[Json], None]) -> None:
    evidence = Evidence(door="hook", harness=harness.name, signal=signal, watching=True)
    if signal.moment in ("dialog", "interrupt"):
        with suppress(Refusal):  # a session with no chair blocks no mail
            hooks.note_dialog(Clerk(office, evidence), signal)
    elif signal.moment == "overview":
        from valxos.client import person  # no other hook needs these
        from valxos.views.terminal import board, style

        plain = style.Style(colour=False, width=OVERVIEW_COLUMNS)
        lines = board.screen(*person.overview(Clerk(office, evidence)), plain, OVERVIEW_LINES)
        give(harness.cancel_output("\n".join(lines), signal.event))
