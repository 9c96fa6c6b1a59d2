"""The check of the notifier. It sends nothing."""

import os
import shutil
from collections.abc import Iterator

from ...host import notifying, paths
from ...model.errors import BadInput
from ..findings import OK, WARNING, Finding
from .visit import Visit

_REMEDY = "mend it, and test it with `valxos-messenger install --notify COMMAND`"


def check(visit: Visit) -> Iterator[Finding]:
    """Only a warning, as mail goes on without it."""
    if not (line := visit.settings.notifier):
        return
    try:
        program = notifying.command(line, visit.settings)[0]
    except BadInput as problem:
        yield Finding(WARNING, str(problem), _REMEDY)
        return
    if os.sep in program:
        program = os.path.join(paths.home(visit.settings.env), program)  # it is run from there
    if not shutil.which(program, path=visit.settings.env.get("PATH")):
        yield Finding(WARNING, f"VALXOS_NOTIFY runs {program}, which is not here", _REMEDY)
    elif failure := notifying.last_failure(visit.settings):
        yield Finding(WARNING, f"the last notification failed: {failure}", _REMEDY)
    else:
        yield Finding(OK, f"notifications go through {program}")
