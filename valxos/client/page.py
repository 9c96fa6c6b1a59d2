"""The verbs of the operator's page. Its clerk's caller is the operator."""

from collections.abc import Collection, Iterable

from ..model.letter import Event, Letter
from ..model.operator_view import (
    Entry,
    Facets,
    LetterPage,
    NameSummary,
    OwnMail,
    Sending,
    Stretch,
    StuckMail,
    ThreadSummary,
)
from ..model.reports import LetterStatus, Selection
from ..office.mail import history, inbox, status
from ..office.names import cards
from ..office.operator import attention, browse, mailbox, threads
from .clerk import Clerk


def revision(clerk: Clerk) -> int:
    return browse.revision(clerk.office)


def read_own(clerk: Clerk, on_screen: Collection[int] | None) -> OwnMail:
    return mailbox.read(clerk.office, clerk.caller, on_screen)


def with_body(clerk: Clerk, entry: Entry) -> Entry:
    return browse.with_body(clerk.office, entry)


def acknowledge_own(clerk: Clerk, typed: str) -> Letter:
    with clerk.write() as (write, operator):
        cards.note_reader(write, operator)
        return mailbox.acknowledge(write, operator, typed)


def unread(clerk: Clerk) -> tuple[int, Letter | None]:
    return mailbox.unread(clerk.office, clerk.caller)


def own_since(clerk: Clerk, seq: int | None, also: Iterable[int]) -> tuple[Entry, ...]:
    """The letters of these seqs, then the operator's past `seq`; or, with none, their latest."""
    office, operator = clerk.office, clerk.caller
    if seq is None:
        newer = history.envelopes(office, operator, mailbox.CEILING).letters
    else:
        newer = tuple(history.walk(office, operator, Selection(), seq, newest_first=False))
    return browse.by_seqs(office, operator, also) + browse.entries(office, operator, newer)


def letters(clerk: Clerk, selection: Selection, wanted: Facets, limit: int, before: int | None) -> LetterPage:
    return browse.page(clerk.office, clerk.caller, selection, wanted, limit, before)


def letter(clerk: Clerk, typed: str) -> tuple[Entry, LetterStatus]:
    with clerk.read() as (roster, operator):
        found = inbox.one(roster, operator, typed).letter
        return browse.entries(clerk.office, operator, [found])[0], status.of(roster, found)


def by_seqs(clerk: Clerk, seqs: Iterable[int]) -> tuple[Entry, ...]:
    return browse.by_seqs(clerk.office, clerk.caller, seqs)


def sendings(clerk: Clerk, entries: Iterable[Entry]) -> list[Sending]:
    return threads.sendings(clerk.office, clerk.caller, entries)


def hits(query: str, text: str) -> list[tuple[int, int]]:
    return browse.hits(query, text)


def latest_threads(clerk: Clerk, limit: int, before: int | None) -> list[ThreadSummary]:
    return threads.latest(clerk.office, clerk.caller, limit, before)


def thread(clerk: Clerk, typed: str, after: int | None, at: str | None) -> Stretch | None:
    return threads.stretch(clerk.office, clerk.caller, typed, after, at)


def name_summaries(clerk: Clerk) -> list[NameSummary]:
    return browse.name_summaries(clerk.office, clerk.caller)


def stuck_mail(clerk: Clerk) -> list[StuckMail]:
    with clerk.look() as roster:
        return attention.stuck_mail(roster)


def postmaster_entries(clerk: Clerk) -> list[Event]:
    return browse.postmaster_entries(clerk.office)
