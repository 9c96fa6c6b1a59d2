"""Saying which files one means to change. A reservation locks nothing: it has a colleague's first edit refused once."""

import os
from collections.abc import Sequence

from ...host import worktree
from ...host.worktree import Worktree
from ...model.errors import BadInput, Refusal
from ...model.overlap import Reservation, covers
from ...model.peer import Caller
from ...store import overlaps
from ..office import Write
from .team import Team

DEFAULT_SECONDS = 3_600
MOST_PATTERNS, LONGEST_PATTERN, LONGEST_NOTE = 100, 300, 300


def reserve(
    write: Write, caller: Caller, folder: str, typed: Sequence[str], note: str | None, seconds: float | None
) -> tuple[list[Reservation], list[Reservation]]:
    """Gives the new reservations, and those of others that they meet. To reserve a path again renews it."""
    if not write.office.settings.overlaps:
        raise Refusal("overlaps-off", "VALXOS_OVERLAPS is off, so a reservation would warn nobody")
    if not 0 < len(typed) <= MOST_PATTERNS:
        raise BadInput(f"name from 1 to {MOST_PATTERNS} paths: a folder or a glob covers many files")
    if len(note or "") > LONGEST_NOTE:
        raise BadInput(f"the note is past the limit of {LONGEST_NOTE} characters")
    if seconds is not None and seconds < 1:
        raise BadInput("a reservation lasts a second or more: write 30m, 2h or 1d")
    tree = tree_around(folder)
    patterns = _patterns(tree, folder, typed)
    standing = Team(write.roster, tree).reservations
    overlaps.end_reservations(write.db, [r for r in standing if _is_of(r, caller) and r.pattern in patterns], write.now)
    handout = overlaps.task_in_hand(write.db, caller.id, caller.chair)
    model = Reservation(
        repository=tree.repository or "",
        pattern="",
        holder=caller.chair.short_id if caller.chair else caller.name,
        chair=caller.chair.key if caller.chair else None,
        task=handout.thread if handout else None,
        attempt=handout.seq if handout else None,
        note=(note or "").strip() or None,
        created_at=write.now,
        until=write.now + int((seconds or DEFAULT_SECONDS) * 1000),
    )
    made = [overlaps.add_reservation(write.db, model.replace(pattern=pattern)) for pattern in patterns]
    Team(write.roster, tree).post_company()
    others = [each for each in standing if not _is_of(each, caller)]
    return made, [r for r in others if any(covers(r.pattern, each) or covers(each, r.pattern) for each in patterns)]


def unreserve(write: Write, caller: Caller, folder: str, typed: Sequence[str]) -> list[Reservation]:
    """End the caller's reservations that these paths cover, or with none all of them. The operator can end anyone's."""
    tree = tree_around(folder)
    patterns = _patterns(tree, folder, typed)
    anyones = bool(patterns) and write.office.settings.is_operator(caller.name)
    own = [each for each in Team(write.roster, tree).reservations if anyones or _is_of(each, caller)]
    for pattern in patterns:
        if not any(covers(pattern, each.pattern) for each in own):
            raise Refusal("not-reserved", f"you have no reservation {pattern[:80]!r}: `overlaps` lists them")
    ended = [each for each in own if any(covers(pattern, each.pattern) for pattern in patterns or ["."])]
    overlaps.end_reservations(write.db, ended, write.now)
    Team(write.roster, tree).post_company()
    return ended


def tree_around(folder: str) -> Worktree:
    tree = worktree.around(folder)
    if tree.repository is None:
        raise BadInput(f"{folder} is in no git repository: run this from inside one", "no-repository")
    return tree


def _is_of(reservation: Reservation, caller: Caller) -> bool:
    if caller.chair:
        return reservation.chair == caller.chair.key
    return reservation.chair is None and reservation.holder.lower() == caller.name.lower()


def _patterns(tree: Worktree, folder: str, typed: Sequence[str]) -> list[str]:
    """From the top of the worktree, so that they mean the same in every other."""
    patterns = []
    for text in typed:
        if not text.strip() or "\0" in text or len(text) > LONGEST_PATTERN:
            raise BadInput(f"{text[:40]!r} is no path: give a file, a folder or a glob")
        full = os.path.realpath(os.path.join(folder, text))
        home = worktree.around(full)
        if home.repository != tree.repository:
            raise BadInput(f"{text[:80]!r} is outside the repository at {tree.root}")
        patterns.append(os.path.relpath(full, home.root))
    return list(dict.fromkeys(patterns))
