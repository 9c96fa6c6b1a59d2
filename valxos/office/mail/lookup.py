"""Finding a letter by its id, or by the start of it."""

from ...model.errors import BadInput, Refusal
from ...model.letter import ID_LIMIT, Letter, checked_line
from ...model.peer import Caller
from ...model.quoting import token
from ...store import letters, pending
from ..roster import Roster

SHORTEST_PREFIX = 4
_MOST_CANDIDATES = 200
_BATCH = "batch-"


def letter(roster: Roster, caller: Caller, typed: str) -> Letter:
    """Any letter by its whole id; by a prefix, only one of the caller's own. `msg-` may be left out."""
    prefix = checked_line("letter id", typed, 4 * ID_LIMIT)
    if not prefix:
        raise BadInput("the letter id is empty", "no-id")
    if found := letters.by_id(roster.db, prefix):
        return found
    matches = _starting(roster, caller, f"{prefix}#")  # the key of a send to several
    if not matches and len(prefix) >= SHORTEST_PREFIX:
        matches = _starting(roster, caller, prefix)
    if len(matches) > 1:
        examples = ", ".join(token(match.id) for match in matches[:2])
        raise Refusal(
            "ambiguous-id", f"several letters start with {token(prefix)} ({examples}): give more of it", id=typed
        )
    if not matches:
        raise Refusal("unknown-letter", f"no letter has the id {token(prefix)}: copy it from the inbox", id=typed)
    return matches[0]


def sending(roster: Roster, caller: Caller, typed: str) -> list[Letter]:
    """The letters of a send to several, by its batch id or key; or else the one letter of this id."""
    typed = checked_line("letter id", typed, 4 * ID_LIMIT) or ""
    found = letters.in_batch(roster.db, typed) or letters.by_key(roster.db, typed, caller.id)
    if not found and typed.startswith(_BATCH) and len(typed) >= len(_BATCH) + SHORTEST_PREFIX:
        batches = letters.batches_starting(roster.db, typed, 2)
        found = letters.in_batch(roster.db, batches[0]) if len(batches) == 1 else []
    return found or [letter(roster, caller, typed)]


def thread(roster: Roster, typed: str) -> str:
    """The thread of that id; or else that of the letter, or the one thread, whose id is or starts so."""
    threads = letters.threads_starting(roster.db, typed)
    if typed in threads:
        return typed
    ids = letters.ids_starting(roster.db, typed, 2) if is_short_form(typed) else [typed]
    if len(ids) == 1 and (found := letters.by_id(roster.db, ids[0])):
        return found.thread
    return threads[0] if len(threads) == 1 and is_short_form(typed) else typed


def is_short_form(typed: str) -> bool:
    """Whether it could be the start of an id that the office made, as a terminal shows them."""
    kind, _, digits = typed.partition("-")
    return kind in ("msg", "batch") and SHORTEST_PREFIX <= len(digits) < 36 and not digits.strip("0123456789abcdef-")


def is_party(roster: Roster, caller: Caller, letter: Letter) -> bool:
    covered = roster.scope(caller.name).covers(letter)
    return covered or was_shown(roster, caller, letter) or roster.settings.is_operator(caller.name)


def was_shown(roster: Roster, caller: Caller, letter: Letter) -> bool:
    """A chair keeps what it was given under a name that it has since left."""
    return caller.chair is not None and pending.delivery(roster.db, letter, caller.chair).told_at is not None


def _starting(roster: Roster, caller: Caller, prefix: str) -> list[Letter]:
    ids = [i for start in (prefix, f"msg-{prefix}") for i in letters.ids_starting(roster.db, start, _MOST_CANDIDATES)]
    if len(ids) >= _MOST_CANDIDATES:
        raise Refusal("ambiguous-id", f"many letters start with {token(prefix)}: give more of it", id=prefix)
    found = (letters.by_id(roster.db, letter_id) for letter_id in ids)
    return [each for each in found if each and is_party(roster, caller, each)]
