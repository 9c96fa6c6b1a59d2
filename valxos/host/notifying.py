"""Running the user's notifier: the desktop's, or a command line of theirs. No shell ever reads a letter's text."""

import html
import json
import os
import shlex
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress

from ..model.errors import BadInput, Problem
from ..model.record import Json
from . import files, paths
from .settings import Settings

DESKTOP = "desktop"
FAILURE_FILE = "notifier-failure"  # under run/, for as long as the last try has failed
_APPLESCRIPT = ("on run argv", "display notification (item 2 of argv) with title (item 1 of argv)", "end run")


def command(line: str, settings: Settings, title: str = "", text: str = "") -> list[str]:
    """The words to run for a value of VALXOS_NOTIFY."""
    if line.lower() == DESKTOP and sys.platform == "darwin":
        return ["osascript", *(word for part in _APPLESCRIPT for word in ("-e", part)), title, text]
    if line.lower() == DESKTOP:  # it reads markup and backslash escapes in the text
        return ["notify-send", "--app-name=VALXOS", "--", title, html.escape(text, quote=False).replace("\\", "\\\\")]
    if os.path.isfile(whole := paths.expand(line, settings.env)) and os.path.isabs(whole):
        return [whole]  # a path with spaces, whose quotes the reading of office.env has taken off
    try:
        words = shlex.split(line)
    except ValueError as error:
        raise BadInput(f"VALXOS_NOTIFY is no command line ({error}): close its quotes") from None
    if not (words and words[0]):
        raise BadInput("VALXOS_NOTIFY names no program: give desktop, or a command line")
    return [paths.expand(word, settings.env) for word in words]


def deliver(settings: Settings, notification: Json) -> str | None:
    """Gives what went wrong, if anything did, and keeps that for the doctor."""
    try:
        words = command(settings.notifier, settings, notification["title"], notification["text"])
        _run(words, json.dumps(notification).encode() + b"\n", settings)
    except Problem as problem:
        files.write_whole(f"{settings.paths.folder('run')}/{FAILURE_FILE}", str(problem))
        return str(problem)
    files.remove(settings.paths.file("run", FAILURE_FILE))
    return None


def last_failure(settings: Settings) -> str:
    return (files.read_small(settings.paths.file("run", FAILURE_FILE)) or b"").decode(errors="replace")


def _run(words: list[str], data: bytes, settings: Settings) -> None:
    # Some clients pass their servers almost no variables, and the desktop's bus is found through this one.
    env = {"XDG_RUNTIME_DIR": f"/run/user/{os.getuid()}", **settings.env}
    seconds = settings.rules.notify_timeout / 1000
    with tempfile.TemporaryFile() as output:  # not a pipe, which a child of the notifier could hold open
        try:
            process = subprocess.Popen(
                words,
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                cwd=paths.home(settings.env),
                env=env,
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            raise Problem("notifier", f"{words[0]} could not be run ({getattr(error, 'strerror', error)})") from None
        try:
            process.communicate(data, timeout=seconds)
        except subprocess.TimeoutExpired:
            with suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            raise Problem("notifier", f"{words[0]} did not end within {seconds:g} s") from None
        if process.returncode:
            output.seek(0)
            said = " ".join(output.read(200).decode(errors="replace").split())
            raise Problem("notifier", f"{words[0]} exited with {process.returncode}" + (f" ({said})" if said else ""))
