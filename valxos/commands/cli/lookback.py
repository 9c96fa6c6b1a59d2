"""What `history`, `search` and `export` share."""

from ...client import past
from ...model.reports import Selection
from ...views.terminal import mail as terminal
from ...views.wire import mail as wire
from .arguments import Arguments, Flag
from .console import Console

FILTERS = (
    Flag("--peer", "NAME", "only letters to or from this name or chair"),
    Flag("--thread --thread-id", "ID", "only this thread"),
    Flag("--all", "", "everybody's mail (for the operator)"),
)
PAGING = (
    Flag("--limit", "N", "at most this many letters (50)"),
    Flag("--before", "SEQ", "the page before: give the `before` of the last one"),
)


def selection(arguments: Arguments, query: str | None = None) -> Selection:
    peer, thread = arguments.get("--peer"), arguments.get("--thread")
    return Selection(peer=peer, thread=thread, query=query, everything=arguments.has("--all"))


def show_page(arguments: Arguments, console: Console, query: str | None = None) -> None:
    console.on_refusal = {}
    limit, before = arguments.number("--limit", 50), arguments.number("--before", 0)
    page = past.page(console.clerk, selection(arguments, query), limit, before)
    console.show(lambda: wire.page(page), lambda style: terminal.page(page, console.office.now(), style))
