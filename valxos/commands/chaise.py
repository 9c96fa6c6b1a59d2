"""valxos-chaise"""

from collections.abc import Callable

from ..client import names
from ..model.errors import BadInput
from ..views.terminal import people as terminal
from ..views.wire import people as wire
from .cli import Arguments, Command, Console, Flag, launch
from .cli.command import columns


def _lineages(_: Arguments, console: Console) -> None:
    found = names.lineages(console.clerk)
    console.show(lambda: wire.lineages(found), lambda style: terminal.lineages(found, style))


def _chairs(_: Arguments, console: Console, name: str) -> None:
    found = names.lineage(console.clerk, name)
    console.show(lambda: wire.chairs(*found), lambda style: terminal.chairs(*found, style))


def _designate(_: Arguments, console: Console, name: str, typed: str) -> None:
    chair = names.designate(console.clerk, name, typed)
    console.show(
        lambda: wire.designated(chair),
        lambda style: f"Mail for {style('bold', chair.lineage)} now goes to {style('green', chair.short_id)}.",
    )


def _release(_: Arguments, console: Console, name: str) -> None:
    released = names.release(console.clerk, name)
    words = "no longer has a designated chair" if released else "had no designated chair"
    console.show(lambda: wire.released(name, released), lambda style: f"{style('bold', name)} {words}.")


def _forwards(_: Arguments, console: Console) -> None:
    found = names.redirections(console.clerk)
    console.show(lambda: wire.redirections(found), lambda style: terminal.redirections(found, style))


def _forward(arguments: Arguments, console: Console, old: str, new: str, always: bool = False) -> None:
    force, note = arguments.has("--force"), arguments.get("--note")
    filed = names.forward(console.clerk, old, new, always=always, force=force, note=note)
    console.show(
        lambda: wire.aliased(filed, force) if always else wire.forwarded(filed),
        lambda style: terminal.redirections([filed], style),
    )


def _alias(arguments: Arguments, console: Console, old: str, new: str) -> None:
    _forward(arguments, console, old, new, always=True)


def _end(_: Arguments, console: Console, old: str) -> None:
    ended = names.end_forward(console.clerk, old)
    console.show(lambda: wire.forward_ended(ended), lambda s: f"{s('bold', ended.old)} is no longer forwarded.")


def _reap(_: Arguments, console: Console) -> None:
    found = names.reap(console.clerk)
    console.show(lambda: wire.reaping(found), lambda style: terminal.reaping(found, style))


# Its names, the one to teach first; the words that it takes; what it does; how.
SUBCOMMANDS: tuple[tuple[str, str, str, Callable[..., None]], ...] = (
    ("lineages lignees", "", "the names that have a live session", _lineages),
    ("chairs chaises", "NAME", "its chairs, ended ones too", _chairs),
    ("designate designer", "NAME CHAIR", "choose the chair that gets its mail", _designate),
    ("release liberer", "NAME", "clear that choice", _release),
    ("forwards anciens-noms", "", "list forwards and aliases", _forwards),
    ("forward reexpedier", "OLD NEW", "send OLD's mail to NEW while nobody bears OLD", _forward),
    ("alias", "OLD NEW", "always send OLD's mail to NEW", _alias),
    ("end unforward unalias", "OLD", "end a forward or an alias", _end),
    ("reap moissonner", "", "retire ended sessions now (it also happens by itself)", _reap),
)


def run(arguments: Arguments, console: Console) -> None:
    word, *given = arguments.words or ["help"]
    if word in ("help", "aide"):
        return console.say(COMMAND.help())
    for spellings, takes, _, action in SUBCOMMANDS:
        if word in spellings.split():
            if len(given) != len(takes.split()):
                raise BadInput(f"use it so: valxos-chaise {word} {takes}".strip())
            return action(arguments, console, *given)
    raise BadInput(f"unknown subcommand {word[:40]!r}: see --help")


def _describe(spellings: str, takes: str, text: str) -> tuple[str, str]:
    name, *twins = spellings.split()
    return f"{name} {takes}", f"{text} [{', '.join(twins)}]" if twins else text


COMMAND = Command(
    name="valxos-chaise",
    group="Names",
    summary="Decide which session gets a name's mail, and where an old name's mail goes.",
    usage="SUBCOMMAND [WORDS]",
    words=(0, None),
    details="Subcommands [and their other names]:\n" + columns([_describe(*row[:3]) for row in SUBCOMMANDS]),
    flags=(
        Flag("--force", "", "make an alias of a name that has live chairs or past letters"),
        Flag("--note", "TEXT", "why a forward or an alias was made"),
    ),
    examples=("valxos-chaise chairs api", "valxos-chaise designate api 7c1e09aa"),
    prints_text=True,
    run=run,
)


def main() -> None:
    launch(COMMAND)
