"""valxos-messenger: every module of this package that has a `COMMAND` is one of its subcommands."""

import os
import sys
from importlib import import_module

from ..model.errors import BadInput
from .cli import Arguments, Command, Console, launch
from .cli.command import columns

GROUPS = ("Setting up", "Mail", "Teamwork", "Looking back", "Names", "Running", "Upkeep")
_ELSEWHERE = {"ack": "inbox --ack ID", "reply": "send --reply-to ID", "broadcast": "send --broadcast"}


def subcommand(word: str) -> Command | None:
    module = word.replace("-", "_")
    if module not in _modules():
        return None
    found: Command | None = getattr(import_module(f".{module}", __package__), "COMMAND", None)
    return found


def subcommands() -> dict[str, Command]:
    words = (module.replace("_", "-") for module in _modules())
    return {word: found for word in words if (found := subcommand(word))}


def _modules() -> list[str]:
    return sorted(name[:-3] for name in os.listdir(os.path.dirname(__file__)) if name.endswith(".py"))


def _overview() -> Command:
    offered = subcommands()
    sections = (
        (group, [(word, _gist(each.summary)) for word, each in offered.items() if each.group == group])
        for group in GROUPS
    )
    return Command(
        name="valxos-messenger",
        group="",
        summary="VALXOS Messenger, a post office for coding agents.",
        usage="COMMAND [OPTIONS]",
        words=(0, None),
        details="\n\n".join(f"{group}:\n{columns(rows)}" for group, rows in sections if rows),
        examples=("valxos-messenger up", "valxos-messenger send --help"),
        run=_explain,
    )


def _gist(summary: str) -> str:
    return summary.partition(". ")[0].rstrip(".")


def _explain(arguments: Arguments, console: Console) -> None:
    word, *rest = arguments.words or ["help"]
    if word != "help":
        from difflib import get_close_matches

        close = [_ELSEWHERE[word]] if word in _ELSEWHERE else get_close_matches(word, subcommands(), n=1)
        raise BadInput(f"unknown command {word[:40]!r}: " + (f"did you mean {close[0]}?" if close else "see --help"))
    console.say(((rest and subcommand(rest[0])) or _overview()).help())


def main() -> None:
    argv = sys.argv[1:]
    at = next((at for at, word in enumerate(argv) if word not in ("--json", "--text")), None)
    if at is not None and (command := subcommand(argv[at])):
        launch(command, argv[:at] + argv[at + 1 :])
    launch(_overview(), argv[: at + 1] if at is not None and argv[at] != "help" else argv)
