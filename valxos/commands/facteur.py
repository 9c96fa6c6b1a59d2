"""facteur"""

from ..facteur.daemon import LOCK, Facteur, one_round
from ..facteur.journal import Journal
from ..host import singleton
from ..model.errors import Refusal
from ..views.text import as_json, count
from ..views.wire import rounds as wire
from .cli import NO_ANSWER, Arguments, Command, Console, Flag, journal, launch


def run(arguments: Arguments, console: Console) -> int:
    arguments.refuse_together("--once", "--rounds")
    rounds, only = arguments.number("--rounds", 0), arguments.get("--only")
    if houses := arguments.get("--houses"):
        console.settings.env["VALXOS_HOUSES"] = houses
    if arguments.has("--postmaster"):
        console.settings.env["VALXOS_POSTMASTER"] = "1"
    log = Journal() if arguments.has("--quiet") else journal.to_stderr(console)
    for ignored in console.settings.ignored:
        log.write("setting", warning=ignored)
    if arguments.has("--once"):
        return _one_round(console, log, only)
    try:
        with singleton.kept(console.office.paths, LOCK):
            done = _serve(console, Facteur(console.office, log, only), rounds)
    except Refusal as refusal:
        if refusal.code == "already-running" and not console.as_text:
            console.say(as_json(wire.daemon(0, started=False)))
        raise
    console.say(f"Stopped after {count(done, 'round')}." if console.as_text else as_json(wire.daemon(done)))
    return 0


def _one_round(console: Console, log: Journal, only: str | None) -> int:
    tally = one_round(console.office, log, only)
    summary = ", ".join(f"{count(number, 'letter')} {outcome}" for outcome, number in tally.most_common())
    console.say(summary or "Nothing to carry." if console.as_text else as_json(wire.one_round(tally)))
    return NO_ANSWER if only and not tally else 0


def _serve(console: Console, facteur: Facteur, rounds: int) -> int:
    facteur.journal.write("started", office=facteur.office.paths.root)
    console.serve((lambda: facteur.run(until=lambda: 0 < rounds <= facteur.looks), facteur.stop))
    facteur.journal.write("stopped")
    return facteur.looks


COMMAND = Command(
    name="facteur",
    group="Running",
    summary="Run the courier, which wakes idle sessions that have mail. Sessions with the plugin need none.",
    usage="[--once]",
    flags=(
        Flag("--once --une-tournee", "", "do one round and exit, for cron"),
        Flag("--rounds --tours", "N", "do this many rounds and exit"),
        Flag("--houses --maisons", "A:B", "the Claude Code config folders to scan"),
        Flag("--only --seulement-la-lettre", "ID", "ring for this letter alone; with --once, exit 4 if it is not due"),
        Flag("--postmaster", "", "also serve the postmaster folder (or set VALXOS_POSTMASTER=1)"),
        Flag("--quiet --silencieux", "", "write no journal on stderr"),
    ),
    examples=("facteur", "facteur --once --quiet"),
    run=run,
)


def main() -> None:
    launch(COMMAND)
