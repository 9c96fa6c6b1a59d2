"""The one hook program: `main()` takes the harness's name as its argument, and the event on stdin.

Whatever goes wrong, it exits 0 within its time and lets the session go on. The failure is logged
for the doctor, and the mail is still there for the next hook.
"""

import json
import os
import signal as os_signal
import sys
from collections.abc import Callable
from functools import partial

from valxos import harnesses
from valxos.client import Clerk, hooks
from valxos.harnesses.base import Evidence, Harness
from valxos.hooks import asides
from valxos.host import failures
from valxos.host.settings import Settings
from valxos.model.errors import Problem
from valxos.model.record import Json
from valxos.model.turn import Signal
from valxos.office import Office
from valxos.office.office import wall_clock
from valxos.views import briefing

INPUT_SECONDS = 1.0
WORK_SECONDS = 3.0
LOCK_SECONDS = 0.3
RESTING_LOCK_SECONDS = 1.5  # a start or a stop that goes unrecorded leaves a session that is not rung
INPUT_BYTES = 64 * 1024 * 1024  # the input holds whole tool results


def main() -> None:
    try:
        settings = Settings()
    except Problem as problem:  # with no office there is no log; exit 1 shows the user, and blocks nothing
        print(f"VALXOS Messenger: {problem}", file=sys.stderr)
        sys.exit(1)
    output = _Output()
    try:
        os_signal.signal(os_signal.SIGALRM, _out_of_time)
        os_signal.setitimer(os_signal.ITIMER_REAL, INPUT_SECONDS)
        payload = _read_input()
        os_signal.setitimer(os_signal.ITIMER_REAL, WORK_SECONDS)
        harness = harnesses.of(sys.argv[1]) if len(sys.argv) > 1 else harnesses.ORIGINAL
        if harnesses.is_borrowed(harness, settings):
            output.give({})
        elif sys.argv[2:] == ["edit"]:
            from . import edits

            edits.answer(settings, harness, payload, output.give)
        else:
            answer(settings, harness, payload, output.give)
        os_signal.setitimer(os_signal.ITIMER_REAL, 0)
    except Exception as error:
        os_signal.setitimer(os_signal.ITIMER_REAL, 0)
        failures.record(settings.paths, "hook", error)
    try:
        output.give({})
    finally:
        os._exit(0)  # tidying the interpreter would cost the session another 4 ms


class _Output:
    """A hook answers once."""

    given = False

    def give(self, answer: Json) -> None:
        if not self.given:
            self.given = True
            with open(1, "wb", closefd=False) as stdout:
                stdout.write(json.dumps(answer).encode() + b"\n")


def answer(
    settings: Settings,
    harness: Harness,
    payload: Json,
    give: Callable[[Json], None],
    clock: Callable[[], int] = wall_clock,
) -> None:
    """Nothing is marked as shown until `give` has put it out."""
    if (signal := harness.read_signal(payload)) is None:
        return
    try:
        _answer(settings, harness, signal, give, clock)
    except Exception:
        if signal.ring and (signal.bypass or signal.mode == "plan"):  # whether its user allows it is not known
            _cancel(settings, harness, briefing.RING_UNCHECKED, give)
        raise


def _answer(
    settings: Settings, harness: Harness, heard: Signal, give: Callable[[Json], None], clock: Callable[[], int]
) -> None:
    patience = RESTING_LOCK_SECONDS if heard.moment in ("start", "stop", "failure") else LOCK_SECONDS
    with Office(settings, clock, patience) as office:
        signal = None if heard.moment in asides.MOMENTS else harness.observe(settings, heard)
        if signal is None:
            asides.answer(office, harness, heard, give)
            return
        if signal.moment == "stop" and harness.drowned_by(settings):
            signal = signal.replace(moment="failure")  # the turn will end, whatever we say
        clerk = Clerk(office, Evidence(door="hook", harness=harness.name, signal=signal))
        if (due := hooks.begin(clerk, signal)) is None:
            return
        if due.cancel:
            _cancel(settings, harness, briefing.RING_CANCELLED, give)
        if due.cancel or signal.mute:
            return
        filer = partial(hooks.file_of, clerk)
        text, shown = briefing.compose(due, signal, harness.hook_budget, filer, teach=not harness.passes_instructions)
        if text:
            headline = briefing.headline(due, shown) if signal.moment != "stop" else ""  # a held stop is printed whole
            give({**harness.hook_output(signal, text), **({"systemMessage": headline} if headline else {})})
        if not shown.is_empty and (file := harness.drowned_by(settings)):
            raise Problem("hook-drowned", briefing.drowned(file, harness.title))
        hooks.record(clerk, due, signal, shown)


def _cancel(settings: Settings, harness: Harness, reason: str, give: Callable[[Json], None]) -> None:
    if harness.drowned_by(settings):  # exit 2 cancels a prompt too, whatever is on stdout
        print(reason, file=sys.stderr, flush=True)
        os._exit(2)
    give(harness.cancel_output(reason))


def _read_input() -> Json:
    """One JSON object. It does not wait for the end of a stdin that is left open."""
    data = bytearray()
    while True:
        chunk = os.read(0, 1 << 20)
        data += chunk
        if len(data) > INPUT_BYTES:
            raise Problem("hook-input", "the hook's input is past the limit of 64 MiB")
        if not chunk or chunk[-8:].rstrip().endswith(b"}"):
            try:
                payload = json.loads(data.decode("utf-8-sig", "replace"))
            except (ValueError, RecursionError):
                payload = None
            if isinstance(payload, dict):
                return payload
        if not chunk:
            raise Problem("hook-input", "the hook's input is not a JSON object")


def _out_of_time(*_: object) -> None:
    raise Problem("hook-timeout", "the hook ran out of time")
