"""valxos-messenger export"""

import os
from itertools import chain, islice

from ..client import past
from ..host.files import write_all
from ..model.errors import BadInput, Refusal
from ..views.export import FORMATS
from ..views.text import count
from .cli import Arguments, Command, Console, Flag, lookback
from .cli.progress import Progress

_ENDINGS = {".md": "markdown", ".markdown": "markdown", ".mbox": "mbox"}
_TWINS = {"md": "markdown", "json": "jsonl"}


def run(arguments: Arguments, console: Console) -> None:
    path = arguments.get("--output")
    name = (arguments.get("--format") or _ENDINGS.get(os.path.splitext(path or "")[1].lower(), "jsonl")).lower()
    if (render := FORMATS.get(_TWINS.get(name, name))) is None:
        raise BadInput(f"unknown format {name[:40]!r}: use jsonl, markdown or mbox")
    selection = lookback.selection(arguments, arguments.get("--query"))
    letters, last_seq = past.everything(console.clerk, selection)
    letters = chain(list(islice(letters, 1)), letters)  # a refusal comes before any file is made
    output, number = 1 if path is None or path == "-" else _create(path), 0
    with Progress("Exporting", wanted=not os.isatty(output)) as progress:
        while stretch := list(islice(letters, 32)):
            write_all(output, b"".join(map(render, stretch)))
            number += len(stretch)
            progress(stretch[-1].seq, last_seq)
    if output != 1:
        os.fsync(output)
        console.show(
            lambda: {"exported": number, "path": path},
            lambda s: f"Wrote {count(number, 'letter')} to {s('', path or '')}",
        )


def _create(path: str) -> int:
    try:
        return os.open(os.path.expanduser(path), os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    except OSError as error:
        raise Refusal("cannot-write", f"cannot create {path} ({error.strerror}): choose another path") from None


COMMAND = Command(
    name="valxos-messenger export",
    group="Looking back",
    summary="Write out your letters, oldest first, as JSON Lines, Markdown or mbox.",
    usage="[--format FORMAT] [--output FILE]",
    flags=(
        Flag("--format", "FORMAT", "jsonl, markdown or mbox; else by the file's ending, else jsonl"),
        Flag("--output", "FILE", "a new file to write, instead of stdout"),
        Flag("--query", "WORDS", "only letters that hold these words"),
        *lookback.FILTERS,
    ),
    examples=(
        "valxos-messenger export --peer api --output api.md",
        "valxos-messenger export --format mbox > mail.mbox",
    ),
    run=run,
)
