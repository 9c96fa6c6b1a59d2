"""valxos-doctor"""

import os
from collections import Counter

from ..client import names
from ..model.errors import Problem
from ..model.reports import Reaping
from ..upkeep import doctor
from ..upkeep.doctor import facts
from ..upkeep.findings import FAILED, OK, UNKNOWN, WARNING, Finding
from ..views.terminal import people
from ..views.terminal.style import Cell, Style
from ..views.text import count
from .cli import Arguments, Command, Console, Flag, launch

_LOOKS = {OK: "green", WARNING: "yellow", FAILED: "red", UNKNOWN: "dim"}


def run(arguments: Arguments, console: Console) -> int:
    reaped, error = _reap(console) if arguments.has("--reap") else (None, None)
    with doctor.Visit(console.settings) as visit:
        checks = doctor.examine(visit) + ([Finding(FAILED, error, name="reap")] if error else [])
        healthy = doctor.is_healthy(checks)
        console.show(
            lambda: {
                "product": "VALXOS Messenger",
                "ok": healthy,
                "findings": [
                    {"name": c.name, "status": c.status, "detail": c.detail, "remedy": c.remedy} for c in checks
                ],
                "checks": facts.gather(visit, reaped, error),
            },
            lambda style: (f"{people.reaping(reaped, style)}\n\n" if reaped else "") + _report(checks, style),
        )
    return 0 if healthy else 1


def _reap(console: Console) -> tuple[Reaping | None, str | None]:
    try:
        return names.reap(console.clerk) if os.path.exists(console.settings.paths.database) else None, None
    except Problem as problem:
        return None, str(problem)


def _report(findings: list[Finding], style: Style) -> str:
    rows: list[list[Cell]] = []
    indent = max(len(each.status) for each in findings) + max(len(each.name) for each in findings) + 4
    for each in findings:
        first, *rest = style.wrapped(each.detail, indent)
        rows.append([(_LOOKS[each.status], each.status), ("bold", each.name), first])
        for line in rest:
            rows.append(["", "", line])
        for number, line in enumerate(style.wrapped(each.remedy, indent + 2) if each.remedy else ()):
            rows.append(["", "", ("cyan", f"{' ' if number else '→'} {line}")])
    return f"{style.table((), rows)}\n\n{_verdict(Counter(each.status for each in findings), style)}."


def _verdict(tally: Counter[str], style: Style) -> str:
    failures = count(tally[FAILED], "failure")
    parts = [style("red", f"Not healthy: {failures}") if tally[FAILED] else style("green", "Healthy")]
    if tally[WARNING]:
        parts.append(count(tally[WARNING], "warning"))
    if tally[UNKNOWN]:
        parts.append(f"{tally[UNKNOWN]} unknown")
    return ", ".join(parts)


COMMAND = Command(
    name="valxos-doctor",
    group="Setting up",
    summary="Probe the office, the wiring, the daemons and the sessions. Each fault comes with its remedy.",
    usage="[--reap]",
    flags=(Flag("--reap", "", "first retire the chairs whose sessions have ended"),),
    details="It changes nothing, except under --reap. It exits 1 if a check has failed.",
    examples=("valxos-doctor", "valxos-doctor --json"),
    run=run,
)


def main() -> None:
    launch(COMMAND)
