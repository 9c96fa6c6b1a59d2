"""valxos-messenger search"""

from .cli import Arguments, Command, Console, lookback


def run(arguments: Arguments, console: Console) -> None:
    lookback.show_page(arguments, console, " ".join(arguments.words))


COMMAND = Command(
    name="valxos-messenger search",
    group="Looking back",
    summary="Find your letters that hold all these words, whatever their case, accents or endings.",
    usage="WORDS...",
    words=(1, None),
    details='Any text is a valid query. word* matches the start of a word, and "two words" a phrase.',
    flags=lookback.FILTERS + lookback.PAGING,
    examples=("valxos-messenger search users.email migration",),
    run=run,
)
