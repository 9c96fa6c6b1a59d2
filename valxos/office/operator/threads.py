"""Mail as a person follows it: a send to several is one letter, and letters belong to threads. It marks nothing."""

from collections.abc import Iterable

from ...model.letter import Letter, checked_line
from ...model.operator_view import Entry, Sending, Stretch, ThreadSummary
from ...model.peer import Caller
from ...store import archive, events, letters, threads
from ..mail import history, lookup
from ..office import Office
from . import browse

AT_ONCE = 100  # letters of a thread


def sendings(office: Office, operator: Caller, given: Iterable[Entry]) -> list[Sending]:
    """One for each send, in the order given. The operator's own copy, if there is one, stands for the others."""
    found: dict[str, Sending] = {}
    for entry in given:
        letter = entry.letter
        if (letter.batch or letter.id) in found:
            continue
        seqs = threads.copies(office.db, letter.batch) if letter.batch else []
        copies = browse.entries(office, operator, letters.without_bodies(office.db, seqs))
        chosen = next((copy for copy in copies if copy.incoming), copies[0] if copies else entry)
        if chosen.letter.seq != letter.seq:
            (entry,) = browse.by_seqs(office, operator, [chosen.letter.seq])
        successor = events.resent_as(office.db, entry.letter)
        found[letter.batch or letter.id] = Sending(entry=entry, copies=copies, replaced_by=successor)
    return list(found.values())


def latest(office: Office, operator: Caller, limit: int, before: int | None) -> list[ThreadSummary]:
    seqs = threads.last_letters(office.db, before or history.END, limit)
    return [_summary(office, operator, last) for last in letters.one_by_one(office.db, seqs)]


def stretch(office: Office, operator: Caller, typed: str, after: int | None, at: str | None) -> Stretch | None:
    """The letters past `after`. With none, the thread from its start, unless the letter `at` is too far from that."""
    db = office.db
    thread = lookup.thread(office.roster(), checked_line("thread id", typed, history.QUERY_LIMIT) or "")

    def seqs(beyond: int, limit: int, *, newest_first: bool) -> list[int]:
        return archive.seqs(db, None, None, thread, beyond, limit, newest_first=newest_first)

    last = letters.by_seqs(db, seqs(history.END, 1, newest_first=True))
    if not last:
        return None
    sought = letters.by_id(db, at) if at and after is None else None
    if sought and sought.thread == thread:
        preceding = seqs(sought.seq, AT_ONCE, newest_first=True)
        after = preceding[AT_ONCE // 2] if len(preceding) == AT_ONCE else None
    found = seqs(after or 0, AT_ONCE, newest_first=False)
    return Stretch(
        summary=_summary(office, operator, last[0]),
        entries=browse.by_seqs(office, operator, found),
        earlier=threads.count(db, thread, (after or 0) + 1),
        until=max(found, default=after or 0),
    )


def _summary(office: Office, operator: Caller, last: Letter) -> ThreadSummary:
    db, thread = office.db, last.thread
    return ThreadSummary(
        last=last,
        subject=threads.subject(db, thread),
        names=tuple(threads.names(db, thread)),
        count=threads.count(db, thread, history.END),
        unread=threads.count_open(db, thread, office.roster().scope(operator.name).boxes),
    )
