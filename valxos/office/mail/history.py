"""Looking back: history, search and export. None of it marks anything."""

from collections.abc import Iterator
from itertools import islice

from ...model.address import box_of, composed, parse
from ...model.errors import BadInput, Refusal
from ...model.letter import Letter, checked_line, heap
from ...model.peer import Caller
from ...model.reports import Page, Selection
from ...store import archive, letters, search
from .. import routes
from ..office import Office
from ..roster import Scope
from . import lookup

QUERY_LIMIT = 1000
END = 2**62  # past every seq
_STRETCH = 64


def page(
    office: Office, caller: Caller, selection: Selection, limit: int = 50, before: int | None = None, most: int = END
) -> Page:
    """It ends early once its bodies come to `most` characters."""
    walked = walk(office, caller, selection, before, stretch=min(limit + 1, _STRETCH))
    found = tuple(heap(islice(walked, limit), most))
    return Page(letters=found, before=found[-1].seq if any(walked) else None)


def envelopes(office: Office, caller: Caller, limit: int) -> Page:
    """The caller's latest letters, each with an empty body."""
    walked = walk(office, caller, Selection())
    found = tuple(letter.without_body() for letter in islice(walked, limit))
    return Page(letters=found, before=found[-1].seq if any(walked) else None)


def walk(
    office: Office,
    caller: Caller,
    selection: Selection,
    beyond: int | None = None,
    *,
    newest_first: bool = True,
    stretch: int = _STRETCH,
) -> Iterator[Letter]:
    """Every selected letter past seq `beyond`, in flat memory."""
    if selection.everything:
        check_oversight(office, caller)
    sieve = _Sieve(office, caller, selection)
    beyond = beyond or (END if newest_first else 0)
    while seqs := sieve.next_seqs(beyond, stretch, newest_first):
        yield from filter(sieve.passes, letters.one_by_one(office.db, seqs))
        beyond, stretch = seqs[-1], _STRETCH


def check_oversight(office: Office, caller: Caller) -> None:
    """Refuse a caller who may not see everybody's mail."""
    if not (caller.is_plain_shell or office.settings.is_operator(caller.name)):
        allowed = f"{office.settings.the_operator} and a shell outside any session"
        raise Refusal("not-the-operator", f"only {allowed} see everybody's mail, and you are {caller.name}")


def last_seq(office: Office) -> int:
    return archive.last_seq(office.db)


class _Sieve:
    """An index narrows the walk as far as it can; the rest is checked letter by letter."""

    def __init__(self, office: Office, caller: Caller, selection: Selection) -> None:
        roster = office.roster()
        self._roster, self._caller, self._db = roster, caller, office.db
        thread = checked_line("thread id", selection.thread, QUERY_LIMIT)
        self._thread = thread and lookup.thread(roster, thread)
        self._mine = None if selection.everything else roster.scope(caller.name)
        self._theirs: Scope | None = None
        self._chair: str | None = None
        if (peer := checked_line("peer", selection.peer, QUERY_LIMIT)) and not self._thread:
            peer = composed(peer)
            route = roster.route(peer)
            theirs = roster.scope(route.name)
            pinned = routes.of(route).pin(roster, peer)  # mail to `session:` is kept under the whole id
            self._theirs = theirs.replace(boxes=theirs.boxes | {box_of(peer), box_of(pinned)})
            chairs = roster.chairs_at(parse(peer)) if parse(peer).name != peer else []
            self._chair = parse(chairs[0].id).handle if len(chairs) == 1 else None
        query = checked_line("query", selection.query, QUERY_LIMIT)
        if selection.query is not None and not query:
            raise BadInput("the query is empty: give some words to look for")
        self._query = search.Query(query) if query else None

    def next_seqs(self, beyond: int, limit: int, newest_first: bool) -> list[int]:
        scope = self._mine or self._theirs
        boxes = scope.all_boxes if scope else None
        if self._query and self._query.phrases:
            return search.candidates(self._db, self._query, boxes, beyond, limit, newest_first=newest_first)
        partners = self._theirs.all_boxes if self._mine and self._theirs else None
        marks = self._query.marks if self._query else None
        return archive.seqs(
            self._db, boxes, partners, self._thread, beyond, limit, newest_first=newest_first, containing=marks
        )

    def passes(self, letter: Letter) -> bool:
        if self._mine and not (self._mine.covers(letter) or lookup.was_shown(self._roster, self._caller, letter)):
            return False
        if self._thread not in (None, letter.thread):
            return False
        if self._theirs and not any(map(self._is_theirs, self._other_ends(letter))):
            return False
        return self._query is None or self._query.accepts(letter)

    def _other_ends(self, letter: Letter) -> list[str]:
        ends = ((letter.sender, letter.address), (letter.address, letter.sender))
        return [other for own, other in ends if self._mine is None or self._mine.holds(own)] or [letter.sender]

    def _is_theirs(self, address: str) -> bool:
        same_chair = self._chair is None or parse(address).handle in ("", self._chair)
        return self._theirs is not None and self._theirs.holds(address) and same_chair
