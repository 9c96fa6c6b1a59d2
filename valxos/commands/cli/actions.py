"""For a command whose first word chooses what it does, as in `task add`."""

from collections.abc import Callable

from ...model.errors import BadInput
from ...model.record import Record
from .arguments import Arguments
from .command import Command, columns
from .console import Console


class Action(Record):
    usage: str = ""
    text: str
    run: Callable[[Arguments, Console], int | None]
    words: tuple[int, int | None] = (0, 0)  # how many follow its name, at least and at most
    flags: str = ""  # those of the command's that go with it


def dispatch(
    command: Command, actions: dict[str, Action], arguments: Arguments, console: Console, default: str = ""
) -> int | None:
    name, *given = arguments.words or [default]
    if (action := actions.get(name)) is None:
        raise BadInput(f"unknown action {name[:40]!r}: use one of {', '.join(actions)}")
    least, most = action.words
    if len(given) < least or (most is not None and len(given) > most):
        raise BadInput(f"use it so: {command.name} {name} {action.usage}".rstrip())
    for flag in (each.names[0] for each in command.flags):
        if arguments.has(flag) and flag not in action.flags.split():
            raise BadInput(f"{flag} does not go with {name}: leave it out")
    console.on_refusal = {}
    return action.run(arguments, console)


def section(heading: str, actions: dict[str, Action]) -> str:
    """For the command's help."""
    return f"{heading}:\n" + columns([(f"{name} {each.usage}".strip(), each.text) for name, each in actions.items()])
