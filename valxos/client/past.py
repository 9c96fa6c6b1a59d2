"""The verbs of looking back. None marks a letter."""

from collections.abc import Iterator

from ..model.letter import Letter
from ..model.reports import Page, Selection
from ..office.mail import history
from .clerk import Clerk


def page(clerk: Clerk, selection: Selection, limit: int, before: int | None, most: int = history.END) -> Page:
    clerk.note_reader()
    return history.page(clerk.office, clerk.caller, selection, limit, before, most)


def everything(clerk: Clerk, selection: Selection) -> tuple[Iterator[Letter], int]:
    """Oldest first, in flat memory; and the seq at which it will end."""
    return history.walk(clerk.office, clerk.caller, selection, newest_first=False), history.last_seq(clerk.office)
