"""valxos-unregister"""

from ..client import names
from ..model.errors import BadInput
from ..views.wire import people as wire
from .cli import Arguments, Command, Console, Flag, launch


def run(arguments: Arguments, console: Console) -> None:
    if not (typed := arguments.get("--id")):
        raise BadInput("name the peer to retire: --id NAME")
    peer = names.unregister(console.clerk, typed, force=arguments.has("--force"))
    console.show(
        lambda: {"unregistered": True, "peer": wire.peer(peer)},
        lambda style: f"{style('bold', peer.short_id)} is out of service. Its mail is kept.",
    )


COMMAND = Command(
    name="valxos-unregister",
    group="Names",
    summary="Take a name or a chair out of service. Its mail is kept, and it returns when it next acts.",
    usage="--id NAME [--force]",
    flags=(
        Flag("--id", "NAME", "a name, or a chair's name#id"),
        Flag("--force", "", "retire a chair that has not been proven dead"),
    ),
    examples=("valxos-unregister --id lint-bot",),
    run=run,
)


def main() -> None:
    launch(COMMAND)
