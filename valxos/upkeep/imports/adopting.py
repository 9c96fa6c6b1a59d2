"""Adopting `broker.db`: one pass over whatever is new in it since the last.

A pass is a series of short transactions, each of which also records how far it came. So it can be
cut off anywhere, and several processes can start one at once.
"""

import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial

from ...host import failures
from ...host.paths import BROKER
from ...model.errors import OfficeFailure, Problem
from ...model.record import Json
from ...office import Office, Write
from ...store import adoption, events
from .. import broker_file
from . import mail, names
from .broker import BATCH_ROWS, Broker
from .values import line, text

LETTERS, EVENTS = "messages", "delivery_events"
BRIEF_SECONDS = 0.2
PATIENCE_SECONDS = 3  # with a lock on the file itself
BREATH_SECONDS = 0.005  # between two batches: longer than a writer sleeps between its tries at the lock
RIVAL_SECONDS = 0.3  # another process that has stored no batch for this long is no longer left to it
SETTLING_SECONDS = 2  # a file's time is coarse, and changes a moment before the commit can be read

Steps = Iterator[None]  # yields after each transaction


def adopt(office: Office, path: str, briefly: bool, progress: Callable[[int, int], None]) -> str | None:
    """Gives what kept it from adopting everything, if anything did."""
    try:
        return _adopt(office, path, briefly, progress)
    except OfficeFailure as failure:  # a locked office or a full disk: the mail that it has can still be read
        return f"the latest mail in {path} is not adopted yet: {failure}"
    finally:
        progress(1, 1)


def _adopt(office: Office, path: str, briefly: bool, progress: Callable[[int, int], None]) -> str | None:
    deadline = time.monotonic() + BRIEF_SECONDS if briefly else float("inf")
    signature, trouble, lasting = broker_file.signature(path), None, True
    settled = all(abs(time.time() - facts[0] / 1e9) > SETTLING_SECONDS for facts in signature)
    try:
        with closing(Broker(path, BRIEF_SECONDS if briefly else PATIENCE_SECONDS)) as broker:
            work = _Pass(office, broker, progress)
            if briefly and work.letters_left() > BATCH_ROWS:
                return None
            if any(time.monotonic() > deadline for _ in work.steps()):
                return None
    except sqlite3.Error as error:
        trouble, lasting = _explained(path, error)
    _conclude(office, signature if settled and lasting else None, trouble)
    return trouble


def _explained(path: str, error: sqlite3.Error) -> tuple[str, bool]:
    """The trouble in words, and whether it will last for as long as the file stays as it is."""
    name = getattr(error, "sqlite_errorname", "")
    damaged = not name.startswith(("SQLITE_BUSY", "SQLITE_CANTOPEN", "SQLITE_READONLY", "SQLITE_IOERR"))
    remedy = "put a sound copy in its place, or move it away" if damaged else "unlock it, or make it readable"
    return f"some mail of the Node program may be missing, as {path} cannot be read ({error}): {remedy}", damaged


def _conclude(office: Office, signature: object, trouble: str | None) -> None:
    last = broker_file.last_adoption(office.db)
    if (last.get("signature"), last.get("trouble")) != (signature, trouble):
        with office.write() as write:
            adoption.see(write.db, "file", BROKER, {"signature": signature, "trouble": trouble})
    if trouble and trouble != last.get("trouble"):
        failures.record(office.paths, "adoption", Problem("broker-unreadable", trouble))


class _Pass:
    def __init__(self, office: Office, broker: Broker, progress: Callable[[int, int], None]) -> None:
        self._office, self._broker, self._progress = office, broker, progress
        self._last: dict[str, int] = {}
        self._reached: dict[str, int] = {}

    def letters_left(self) -> int:
        return self._broker.last_row(LETTERS) - self._resumption(LETTERS, self._bookmark(LETTERS))

    def steps(self) -> Steps:
        """A damaged table does not keep the others back: its error comes at the end."""
        if LETTERS not in self._broker.tables and (self._broker.tables or self._bookmark(LETTERS)):
            raise sqlite3.DatabaseError(f"it has no table of {LETTERS}")
        parts: list[Callable[[], Steps]] = [partial(self._changing, kind) for kind in names.KINDS]
        errors = []
        for part in (*parts, self._mail, self._markers):
            try:
                yield from part()
            except sqlite3.Error as error:
                errors.append(error)
        if errors:
            raise errors[0]

    def _changing(self, kind: names.Kind) -> Steps:
        db = self._office.db
        seen, news = adoption.all_seen(db, kind.table), []
        for row in self._broker.whole(kind.table):
            key, facts = [line(row.get(c)) or "" for c in kind.key], {fact: line(row.get(fact)) for fact in kind.facts}
            if all(key) and seen.get("\n".join(key)) != facts:
                news.append(("\n".join(key), facts, row))
        for start in range(0, len(news), BATCH_ROWS):
            with self._office.write() as write:
                for name, facts, row in news[start : start + BATCH_ROWS]:
                    if (before := adoption.seen(db, kind.table, name)) == seen.get(name, {}):  # or another was quicker
                        kind.apply(write, row, before)
                        adoption.see(db, kind.table, name, facts)
                write.alert_everyone()
            yield

    def _markers(self) -> Steps:
        """What old processes have done since with the letters that were still open."""
        after = 0
        while watched := adoption.watched(self._office.db, after, BATCH_ROWS):
            theirs, after, news = self._broker.markers([row for _, row, _ in watched]), watched[-1][1], []
            for their_id, row, letter in watched:
                markers = mail.markers_of(theirs.get(their_id, {}), self._office.now())
                if letter.acked_at or any(getattr(letter, marker) is None for marker in markers):
                    news.append((their_id, row, letter, markers))
            if news:
                with self._office.write() as write:
                    for their_id, row, letter, markers in news:
                        adoption.pair(write.db, their_id, row, mail.mark(write, letter, markers))
            yield

    def _mail(self) -> Steps:
        try:
            self._last[EVENTS] = self._broker.last_row(EVENTS)  # first, so that each event's letter is taken too
        except sqlite3.Error:
            yield from self._growing(LETTERS, _letters)
            raise
        yield from self._growing(LETTERS, _letters)
        yield from self._growing(EVENTS, _events)

    def _growing(self, table: str, store: Callable[[Write, list[Json]], None]) -> Steps:
        last, bookmark = self._last.setdefault(table, self._broker.last_row(table)), self._bookmark(table)
        while rows := self._broker.batch(table, self._resumption(table, bookmark), last):
            with self._office.write() as write:
                if ours := self._bookmark(table) == bookmark:
                    store(write, rows)
                    adoption.see(write.db, "bookmark", table, _bookmark_of(rows[-1]))
            yield
            while True:  # if another process is at it too, leave it to that one for as long as it advances
                bookmark = self._bookmark(table)
                self._report(table, bookmark["row"])
                if bookmark["row"] >= last:
                    break
                time.sleep(BREATH_SECONDS if ours else RIVAL_SECONDS)
                if self._bookmark(table) == bookmark:
                    break
                ours = False
                yield

    def _bookmark(self, table: str) -> Json:
        return adoption.seen(self._office.db, "bookmark", table)

    def _resumption(self, table: str, bookmark: Json) -> int:
        """The row to go on after. If the file was replaced by another, that is its start."""
        row = bookmark.get("row", 0)
        return int(row) if list(map(_bookmark_of, self._broker.batch(table, row - 1, row))) == [bookmark] else 0

    def _report(self, table: str, row: int) -> None:
        self._reached[table] = row
        self._progress(sum(self._reached.values()), sum(self._last.values()))


def _bookmark_of(row: Json) -> Json:
    return {"row": row["rowid"], "id": text(row.get("msg_id")), "at": text(row.get("event_at"))}


def _letters(write: Write, rows: list[Json]) -> None:
    for row in rows:
        stored, _ = mail.take(write, mail.letter_of(row, write.now))
        adoption.pair(write.db, text(row.get("msg_id")), row["rowid"], stored)


def _events(write: Write, rows: list[Json]) -> None:
    """An event has no id to know it by. If the file was replaced by an older copy, its place and time do."""
    taken = adoption.seen(write.db, "bookmark", "newest event") or {"row": 0, "at": 0}
    newest = {**taken, "row": max(taken["row"], rows[-1]["rowid"])}
    for row in rows:
        event = mail.event_of(row, adoption.seq_of(write.db, text(row.get("msg_id"))), write.now)
        if event and (row["rowid"] > taken["row"] or event.at > taken["at"]):
            events.add(write.db, event)
            newest["at"] = max(newest["at"], event.at)
    adoption.see(write.db, "bookmark", "newest event", newest)
