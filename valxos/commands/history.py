"""valxos-messenger history"""

from .cli import Command, lookback

COMMAND = Command(
    name="valxos-messenger history",
    group="Looking back",
    summary="Show the letters that you sent or received. It marks nothing.",
    usage="[--peer NAME | --thread ID]",
    flags=lookback.FILTERS + lookback.PAGING,
    examples=("valxos-messenger history --peer api --limit 10",),
    run=lookback.show_page,
)
