"""Nothing is erased: what stands in the way gets another name."""

import itertools
import os
from datetime import UTC, datetime


def name_for(path: str) -> str:
    """A free name beside `path`, such as `office.db.aside-2026-10-18T09-15-02-123Z`."""
    stem = f"{path}.aside-{datetime.now(UTC).strftime('%Y-%m-%dT%H-%M-%S-%f')[:-3]}Z"
    names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(1)))
    return next(name for name in names if not os.path.lexists(name))
