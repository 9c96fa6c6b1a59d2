"""Where the Facteur's journal goes: stderr, as JSON lines, or as plain lines for a person."""

import os
import time
from contextlib import suppress

from ...facteur.journal import Journal
from ...host.files import write_all
from ...model.record import Json
from ...views.text import as_json
from .console import Console


def to_stderr(console: Console) -> Journal:
    def sink(entry: Json) -> None:
        line = _plain(entry, console) if console.as_text and os.isatty(2) else as_json(entry)
        with suppress(OSError):  # mail is carried whether or not anybody reads the journal
            write_all(2, f"{line}\n".encode())

    return Journal(sink)


def _plain(entry: Json, console: Console) -> str:
    details = [f"{key}={value if isinstance(value, str) else as_json(value)}" for key, value in entry.items()][2:]
    style = console.style
    return f"{style('dim', time.strftime('%H:%M:%S'))} {style('bold', entry['event'])} {style('', ' '.join(details))}"
