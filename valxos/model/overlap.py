"""Edits that collide: what is known of them, and the rules that need no git."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from .peer import Chair
from .record import Record

CONFLICT, SAME_FILE = "conflict", "same-file"  # of a file that two worktrees have changed
EDITED, RESERVED = "edited", "reserved"  # of a file that somebody else has a claim on
UNDONE = "undone"  # as the base of an edit that is no longer in its file


class EditCall(Record):
    """A tool call that changes files, as its hook reports it."""

    before: bool  # it can still be refused
    paths: tuple[str, ...]  # absolute


class Edit(Record):
    """A session's last change to a file."""

    chair: int
    root: str
    path: str
    base: str  # the file's object id in HEAD then. Once that changes, the edit has been committed.
    at: int


class Reservation(Record):
    key: int = 0
    repository: str
    pattern: str
    holder: str
    chair: int | None = None
    task: str | None = None
    attempt: int | None = None  # at that task: the seq of the letter that handed it over
    note: str | None = None
    created_at: int
    until: int


class Caution(Record):
    """Something that a session is told once. It is kept while its cause lasts, so that it is not told again."""

    chair: int
    cause: str
    kind: str  # CONFLICT, EDITED or RESERVED
    root: str
    path: str
    who: str
    other: int | None = None  # the key of `who`, if that is a chair
    there: str | None = None  # the other worktree of a conflict
    about: str | None = None  # what `who` works on, or the reservation's note
    branch: str | None = None  # that of `who`
    lines: str | None = None  # in the session's own copy, such as "3-5, 40"
    at: int  # when the conflict was found, when the edit was made, or when the reservation ends
    own: bool = False  # the session's own edit brought it about, so its turn does not end before it is told
    told: bool = False


class Overlap(Record):
    path: str
    kind: str  # CONFLICT or SAME_FILE
    who: tuple[str, ...]
    worktrees: tuple[str, ...]
    lines: str | None = None  # in the first of those worktrees


class Survey(Record):
    """One repository, as it is now."""

    overlaps: tuple[Overlap, ...] = ()
    reservations: tuple[Reservation, ...] = ()
    unchecked: tuple[tuple[str, str], ...] = ()  # pairs of worktrees that cannot be compared
    off: bool = False


def covers(pattern: str, path: str) -> bool:
    """As in `git add`: a folder covers all that is in it, and `*` also matches a slash."""
    if pattern == "." or f"{path}/".startswith(f"{pattern}/"):
        return True  # first, as `pages/[id].tsx` is a name and no glob
    globs = (pattern, pattern.replace("**/", ""))
    return any(fnmatchcase(path, glob) or fnmatchcase(path, f"{glob}/*") for glob in globs)


def author(chairs: Sequence[Chair], at: int) -> Chair | None:
    """Which of the sessions in a checkout changed a file at that time, if only one of them was at work."""
    present = [chair for chair in chairs if chair.registered_at <= at]
    suspects = [chair for chair in present if chair.turn.busy or at <= chair.turn.since]
    if len(suspects) != 1:
        return None
    (chair,) = suspects
    # Its earlier turns have been looked at already, unless it was alone then.
    return chair if len(present) == 1 or (chair.turn.busy and chair.turn.since <= at) else None
