"""valxos-messenger table"""

from ..client import names
from ..model.errors import BadInput
from ..views.terminal import people as terminal
from ..views.wire import people as wire
from .cli import Arguments, Command, Console


def run(arguments: Arguments, console: Console) -> None:
    action, *given = arguments.words or ["list"]
    console.on_refusal = {}
    if action == "list" and not given:
        found = names.tables(console.clerk)
        console.show(lambda: {"tables": list(map(wire.table, found))}, lambda style: terminal.tables(found, style))
    elif action == "delete" and given:
        table = names.change_table(console.clerk, action, given[0], given[1:])
        console.show(
            lambda: {**wire.table(table), "deleted": True},
            lambda style: f"{style('bold', f'table:{table.name}')} is deleted. Its letters are kept.",
        )
    elif action in ("create", "add", "remove") and given:
        table = names.change_table(console.clerk, action, given[0], given[1:])
        console.show(lambda: wire.table(table), lambda style: terminal.tables([table], style))
    else:
        raise BadInput(f"use it so: {COMMAND.name} {COMMAND.usage}")


COMMAND = Command(
    name="valxos-messenger table",
    group="Names",
    summary="Manage named groups. A letter to table:NAME goes to each member but its sender.",
    usage="list | (create | add | remove) NAME [MEMBER...] | delete NAME",
    words=(0, None),
    examples=(
        "valxos-messenger table create backend api db",
        'valxos-send --to table:backend --body "Freeze at five."',
    ),
    run=run,
)
