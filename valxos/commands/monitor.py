"""valxos-monitor"""

import os
import time

from ..facteur.monitor import Fallback, Printer
from ..harnesses import DIRECT
from ..host import processes
from ..model.errors import BadInput, Problem
from .cli import Arguments, Command, Console, Flag, launch

RETRY_SECONDS = 5


def run(arguments: Arguments, console: Console) -> None:
    if arguments.has("--reap-only"):
        raise BadInput("--reap-only is not the monitor's job: use `valxos-chaise reap`")
    if arguments.has("--plugin"):
        _stand_by(console)
        return
    monitor = Printer(console.office, console.say)
    monitor.take_post(monitor.identify())
    console.serve((monitor.run, monitor.stop))


def _stand_by(console: Console) -> None:
    """Its exit would wake the model, so it outlasts any trouble, and ends only with its session."""
    pid = os.environ.get(DIRECT.pid_variable, "")
    session = processes.identify(int(pid) if pid.isdecimal() else os.getppid())

    def orphaned() -> bool:
        return session is None or processes.liveness(session) in processes.DEAD

    while not _opens(console):
        if orphaned():
            return
        time.sleep(RETRY_SECONDS)
    monitor = Fallback(console.office, console.say)
    console.serve((lambda: monitor.run(until=orphaned), monitor.stop))


def _opens(console: Console) -> bool:
    try:
        return bool(console.office)
    except Problem:
        return False  # the hooks meet the same trouble, and report it


COMMAND = Command(
    name="valxos-monitor",
    group="Running",
    summary="Print each new letter as one CC2CC_EVENT line, until stopped. It acknowledges nothing.",
    usage="",
    flags=(
        Flag("--plugin", "", "as the plugin runs it: print only rings, and only where the socket fails"),
        Flag("--reap-only", "", "refused; use `valxos-chaise reap`"),
    ),
    examples=("VALXOS_SELF=bo valxos-monitor",),
    run=run,
)


def main() -> None:
    launch(COMMAND)
