"""valxos-messenger up"""

from __future__ import annotations

from ..facteur.daemon import LOCK, Facteur
from ..host import daemon, singleton
from .cli import Arguments, Command, Console, journal


def run(_: Arguments, console: Console) -> None:
    office, style = console.office, console.style
    with singleton.sole(office.paths, LOCK):
        facteur = Facteur(office, journal.to_stderr(console))
        console.say(
            f"{style('bold', 'The post office is open')}: {style('', office.paths.root)}\n\n"
            "Send a first letter from another terminal:\n"
            '  VALXOS_SELF=ada valxos-send --to bo --body "hello"\n'
            "  VALXOS_SELF=bo valxos-inbox\n\nCtrl-C stops the Facteur. The mail stays."
        )
        if not daemon.run((facteur.run, facteur.stop)):
            console.abandon_office()


COMMAND = Command(
    name="valxos-messenger up",
    group="Running",
    summary="Open the post office: create it if need be, and run the Facteur until Ctrl-C.",
    usage="",
    examples=("valxos-messenger up",),
    prints_text=True,
    run=run,
)
