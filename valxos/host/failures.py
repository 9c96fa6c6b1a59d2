"""The log of failures that have no person to report to: a hook's, or a background round's."""

import json
import time
from contextlib import suppress

from ..model.errors import Problem
from ..model.record import Json
from . import files
from .paths import Paths

LOG = "failures.log"
LOG_BYTES = 128 * 1024


def describe(error: BaseException) -> str:
    """One line. For a bug it says where, as no traceback is ever shown."""
    if isinstance(error, Problem):
        return str(error)
    place, trace = "", error.__traceback__
    while trace:
        place, trace = f" at {trace.tb_frame.f_code.co_filename}:{trace.tb_lineno}", trace.tb_next
    return " ".join(f"unexpected {type(error).__name__}{place}: {error}".split())[:500]


def record(paths: Paths, where: str, error: BaseException) -> None:
    line = json.dumps({"at": time.time_ns() // 1_000_000, "where": where, "error": describe(error)})
    with suppress(OSError):  # the office itself is what failed, and the doctor will find that by itself
        files.append_to_log(f"{paths.folder('logs')}/{LOG}", f"{line}\n".encode(), LOG_BYTES)


def since(paths: Paths, start: int) -> list[Json]:
    """The failures from `start` on, oldest first, each with `at`, `where` and `error`."""
    found = []
    for name in (f"{LOG}.1", LOG):
        for line in (files.read_small(paths.file("logs", name)) or b"").splitlines():
            try:
                entry = json.loads(line)
            except ValueError:
                continue  # cut short by a crash
            if entry["at"] >= start:
                found.append(entry)
    return found
