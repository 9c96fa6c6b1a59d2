"""valxos-unregister"""

from ..client import names
from ..model.errors import BadInput
from ..views.text import count, one_line
from ..views.wire import people as wire
from .cli import Arguments, Command, Console, Flag, launch


def run(arguments: Arguments, console: Console) -> None:
    if (idle := arguments.duration("--idle")) is not None:
        if arguments.has("--id") or arguments.has("--force"):
            raise BadInput("--idle chooses the names itself, and never a session: leave out --id and --force")
        if not (arguments.get("--idle") or "").strip()[-1].isalpha():  # 30 would be seconds, and retire them all
            raise BadInput("--idle needs a unit, as in 30d or 12h")
        _retire_idle(idle, console)
        return
    if not (typed := arguments.get("--id")):
        raise BadInput("name the peer to retire: --id NAME, or --idle 30d")
    peer = names.unregister(console.clerk, typed, force=arguments.has("--force"))
    console.show(
        lambda: {"unregistered": True, "peer": wire.peer(peer)},
        lambda style: f"{style('bold', peer.short_id)} is out of service. Its mail is kept.",
    )


def _retire_idle(seconds: float, console: Console) -> None:
    retired = names.unregister_idle(console.clerk, seconds)
    listed = "".join(f"\n  {one_line(peer.id)}" for peer in retired)
    console.show(
        lambda: {"unregistered": True, "peers": list(map(wire.peer, retired))},
        lambda _: f"Took {count(len(retired), 'idle name')} out of service. Mail is kept.{listed}",
    )


COMMAND = Command(
    name="valxos-unregister",
    group="Names",
    summary="Take a name or a chair out of service. Its mail is kept, and it returns when it next acts.",
    usage="--id NAME [--force] | --idle TIME",
    flags=(
        Flag("--id", "NAME", "a name, or a chair's name#id"),
        Flag("--force", "", "retire a chair that has not been proven dead"),
        Flag("--idle", "TIME", "retire every script's name that has not acted for this long"),
    ),
    examples=("valxos-unregister --id lint-bot", "valxos-unregister --idle 30d"),
    run=run,
)


def main() -> None:
    launch(COMMAND)
