"""The operator looking at mail, anybody's. None of it marks anything."""

import heapq
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import groupby, islice

from ...model import schedule
from ...model.address import box_of
from ...model.errors import BadInput, Refusal
from ...model.letter import PRIORITIES, TYPES, Event, Letter, one_of
from ...model.operator_view import Entry, Facets, LetterPage, NameSummary
from ...model.peer import Caller
from ...model.reasons import STUCK
from ...model.reports import Blocker, Selection
from ...store import events, facets, letters, search
from .. import routes
from ..mail import history, lookup, status
from ..office import Office
from ..roster import Scope

SIFTED_AT_ONCE = 2_000  # a search with a rare filter answers in parts, and never holds a thread for long
MOST_OVERDUE = 1_000
MOST_HITS = 100  # in one letter


def revision(office: Office) -> int:
    """It grows whenever anything happens to a letter, or to who is who."""
    return events.last_id(office.db)


def page(
    office: Office, operator: Caller, selection: Selection, wanted: Facets, limit: int, before: int | None
) -> LetterPage:
    wanted = Facets(
        priority=one_of("priority", wanted.priority, PRIORITIES),
        type=one_of("type", wanted.type, TYPES),
        state=one_of("state", wanted.state, facets.STATES),
    )
    if selection.query or selection.peer or selection.thread:
        found, before = _sifted(office, operator, selection, wanted, limit, before)
    else:  # nothing else narrows the walk, so the store does
        anybodys = selection.everything and wanted.state != "unread"
        boxes = None if anybodys else office.roster().scope(operator.name).all_boxes
        seqs = facets.newest(office.db, wanted, boxes, before or history.END, limit + 1, office.now(), office.rules)
        found, before = letters.by_seqs(office.db, seqs[:limit]), seqs[limit - 1] if len(seqs) > limit else None
    return LetterPage(entries=entries(office, operator, found), before=before)


def entries(office: Office, operator: Caller, given: Iterable[Letter]) -> tuple[Entry, ...]:
    roster, now = office.roster(), office.now()
    mine = roster.scope(operator.name)
    known: dict[object, Blocker] = {}

    def entry(letter: Letter) -> Entry:
        # Asking can mean probing a process, so letters that nothing has happened to yet share one answer.
        untouched = letter.stage == "waiting" and not letter.attempts and letter.lapsed_at(now) is None
        shared = untouched and routes.of(roster.route(letter.address)).is_home
        alike = (letter.address, box_of(letter.sender), letter.insists(now)) if shared else letter.seq
        if letter.acked_at is None and alike not in known:
            known[alike] = status.why_open(roster, letter)
        blocker = None if letter.acked_at else known[alike]
        return Entry(
            letter=letter,
            outgoing=mine.holds(letter.sender),
            incoming=mine.holds(letter.address),
            overdue=schedule.is_overdue(letter, now, office.rules),
            blocker=blocker,
            stuck=blocker is not None and blocker.implies(STUCK),
        )

    return tuple(map(entry, given))


def by_seqs(office: Office, operator: Caller, seqs: Iterable[int]) -> tuple[Entry, ...]:
    """Oldest first. A number that no letter has is left out."""
    return entries(office, operator, letters.by_seqs(office.db, facets.existing(office.db, set(seqs))))


def with_body(office: Office, entry: Entry) -> Entry:
    (whole,) = letters.by_seqs(office.db, [entry.letter.seq])
    return entry.replace(letter=entry.letter.replace(body=whole.body))


def hits(query: str, text: str) -> list[tuple[int, int]]:
    return list(islice(search.Query(query).spans(text), MOST_HITS))


def name_summaries(office: Office, operator: Caller) -> list[NameSummary]:
    """Every name that anybody bears or bore, in order."""
    roster = office.roster()
    present = roster.everyone()
    office.retire_dead(roster)
    boxes, overdue = roster.scope(operator.name).all_boxes, Facets(state="overdue")
    seqs = facets.newest(office.db, overdue, boxes, history.END, MOST_OVERDUE, roster.now, office.rules)
    late = entries(office, operator, letters.without_bodies(office.db, seqs[::-1]))
    return [
        NameSummary(
            name=name,
            status=status,
            present=tuple(peer for peer in present if peer.lineage == name),
            overdue=tuple(entry for entry in late if box_of(entry.letter.address) == name.lower()),
        )
        for name, status in facets.names(office.db)
    ]


def postmaster_entries(office: Office) -> list[Event]:
    """What has lately gone through the postmaster folder, newest first. It carries no letter of ours."""
    ids = facets.latest_events(office.db, "postmaster", limit=10, among=200)
    return [event for event_id in ids for event in events.after(office.db, event_id - 1, 1)]


def _sifted(
    office: Office, operator: Caller, selection: Selection, wanted: Facets, limit: int, before: int | None
) -> tuple[list[Letter], int | None]:
    found: list[Letter] = []
    mine = office.roster().scope(operator.name)
    walk = islice(_walk(office, operator, selection, before), SIFTED_AT_ONCE)
    for sifted, letter in enumerate(walk, 1):
        if _matches(office, mine, letter, wanted):
            if len(found) == limit:
                return found, found[-1].seq
            found.append(letter)
        if sifted == SIFTED_AT_ONCE:
            return found, letter.seq
    return found, None


def _walk(office: Office, operator: Caller, selection: Selection, before: int | None) -> Iterator[Letter]:
    """A query of one word may also be a letter's id, or a name, whether or not anybody still bears it."""
    word = selection.query or ""
    walks: list[Iterable[Letter]] = [history.walk(office, operator, selection, before)]
    if len(word.split()) == 1 and not (selection.peer or selection.thread):
        walks.append(history.walk(office, operator, selection.replace(query=None, peer=word), before))
        with suppress(BadInput, Refusal):  # it is no id
            mine, letter = office.roster().scope(operator.name), lookup.sending(office.roster(), operator, word)[0]
            if letter.seq < (before or history.END) and (selection.everything or mine.covers(letter)):
                walks.append([letter])
    merged = heapq.merge(*walks, key=lambda letter: -letter.seq)
    return (next(same) for _, same in groupby(merged, lambda letter: letter.seq))


def _matches(office: Office, mine: Scope, letter: Letter, wanted: Facets) -> bool:
    if wanted.priority not in (None, letter.priority) or wanted.type not in (None, letter.type):
        return False
    if wanted.state == "unread":
        return letter.acked_at is None and mine.holds(letter.address)
    if wanted.state == "overdue":
        return schedule.is_overdue(letter, office.now(), office.rules)
    return letter.acked_at is None if wanted.state == "open" else wanted.state in (None, letter.stage)
