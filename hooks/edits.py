"""The hook program's work around an edit. It carries no mail, and leaves the session's turn alone."""

from collections.abc import Callable

from valxos.client import Clerk, overlaps
from valxos.harnesses.base import Evidence, Harness
from valxos.host.settings import Settings
from valxos.model.record import Json
from valxos.office import Office
from valxos.views import cautions


def answer(settings: Settings, harness: Harness, payload: Json, give: Callable[[Json], None]) -> None:
    if (heard := harness.read_edit(payload)) is None:
        return
    signal, call = heard
    with Office(settings, patience=overlaps.HOOK_PATIENCE) as office:
        clerk = Clerk(office, Evidence(door="hook", harness=harness.name, signal=signal))
        if not (found := overlaps.around_edit(clerk, call)):
            return
        if call.before:
            give(harness.refusal_output(signal, cautions.refusal(found, office.now())))
        else:
            give(harness.hook_output(signal, cautions.notice(found, office.now())))
