"""What `git merge` would make of two worktrees, if all that is in them were committed now."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from ...host import git
from ...host.git import Git
from ...host.worktree import Worktree
from ...model.overlap import CONFLICT, SAME_FILE
from ...model.record import Record

MOST_RANGES = 3
MOST_RENAME_CANDIDATES = 500
_MARKER_SIZE = 23  # so that no file has such a line of its own
_OPENS, _DIVIDES, _CLOSES = (sign * _MARKER_SIZE for sign in (b"<", b"=", b">"))


class Outcome(Record):
    kind: str | None = None  # None if at most one of them has changed the file
    lines: tuple[str | None, str | None] = (None, None)  # where it conflicts, in each one's copy


class Side:
    """One worktree, against a merge base."""

    def __init__(self, reader: Git, tree: Worktree, base: str) -> None:
        self._git, self.tree, self._base = reader, tree, base

    @cached_property
    def changed(self) -> set[str]:
        return self._git.committed(self.tree, self._base) | self._git.uncommitted(self.tree)

    def follow(self, path: str, original: bytes) -> tuple[str, bytes | None]:
        """A file of the base: its name and content here. As in git, a new file that is half the same is a rename."""
        if (content := git.working_copy(self.tree, path)) is not None:
            return path, content
        if path not in self.changed:
            return path, original  # a sparse checkout leaves it out
        likeness, name = max(((_likeness(original, text), name) for name, text in self._added), default=(0, ""))
        return (name, git.working_copy(self.tree, name)) if likeness >= 0.5 else (path, None)

    def old_names(self, path: str) -> set[str]:
        old = {name: text for name, text in self._originals.items() if text is not None}
        return {name for name, text in old.items() if self.follow(name, text)[0] == path}

    @cached_property
    def _originals(self) -> dict[str, bytes | None]:
        """Each changed file, as the base has it."""
        names = sorted(name for name in self.changed if "\n" not in name)
        if len(names) > MOST_RENAME_CANDIDATES:
            raise _Unknown
        names = [name for name in names if git.is_comparable(self.tree, name)]
        self._git.load(f"{self._base}:{name}" for name in names)
        return {name: self._git.content(f"{self._base}:{name}") for name in names}

    @cached_property
    def _added(self) -> list[tuple[str, bytes]]:
        new = [name for name, original in self._originals.items() if original is None]
        return [(name, git.working_copy(self.tree, name) or b"") for name in new]


class Pair:
    def __init__(self, reader: Git, mine: Worktree, theirs: Worktree, base: str) -> None:
        self._git, self._base = reader, base
        self.mine, self.theirs = Side(reader, mine, base), Side(reader, theirs, base)

    def originals(self, paths: Iterable[str]) -> list[str]:
        """The objects that `merge` will want, for `Git.load`."""
        return [f"{self._base}:{path}" for path in paths if git.is_comparable(self.mine.tree, path)]

    def merge(self, path: str) -> Outcome | None:
        """None if there is no telling."""
        if not all(git.is_comparable(side.tree, path) for side in (self.mine, self.theirs)):
            return None
        original = self._git.content(f"{self._base}:{path}")
        try:
            outcome = self._new_file(path) if original is None else self._old_file(path, original)
        except _Unknown:
            return None
        return None if outcome.kind == CONFLICT and self._git.has_driver(path) else outcome

    def _new_file(self, path: str) -> Outcome:
        mine, theirs = git.working_copy(self.mine.tree, path), git.working_copy(self.theirs.tree, path)
        if mine is None or theirs is None or path not in self.mine.changed or path not in self.theirs.changed:
            return Outcome()  # a file that git ignores is not among the changed
        if self.mine.old_names(path) & self.theirs.old_names(path):
            return Outcome()  # both have given one file this name, and it is judged under its old one
        return self._texts(path, mine, b"", theirs)

    def _old_file(self, path: str, original: bytes) -> Outcome:
        their_name, theirs = self.theirs.follow(path, original)
        if (their_name, theirs) == (path, original):
            return Outcome()
        my_name, mine = self.mine.follow(path, original)
        if (my_name, mine) == (path, original):
            return Outcome()
        if len({path, my_name, their_name}) == 3:
            return Outcome(kind=CONFLICT)  # each has given it another name
        if mine is None or theirs is None:
            return Outcome(kind=SAME_FILE if mine == theirs else CONFLICT)
        return self._texts(path, mine, original, theirs)

    def _texts(self, path: str, mine: bytes, original: bytes, theirs: bytes) -> Outcome:
        if mine == theirs or original in (mine, theirs):
            return Outcome(kind=SAME_FILE)
        if any(b"\0" in text[:8000] for text in (mine, original, theirs)):  # git's own test for a binary file
            return Outcome(kind=CONFLICT)
        merged = self._git.merged(mine, original, theirs, _MARKER_SIZE).split(b"\n")
        if _DIVIDES not in merged:
            return Outcome(kind=CONFLICT if self._git.is_marked_binary(path) else SAME_FILE)
        my_lines = _ranges(merged, mine, (_OPENS, _DIVIDES), (_DIVIDES, _CLOSES))
        return Outcome(
            kind=CONFLICT, lines=(my_lines, _ranges(merged, theirs, (_DIVIDES, _CLOSES), (_OPENS, _DIVIDES)))
        )


class _Unknown(Exception):
    pass


def pairs(reader: Git, mine: Worktree, others: Iterable[Worktree]) -> list[Pair]:
    """One for each of the others that can be compared with this worktree."""
    others = [tree for tree in others if git.is_settled(tree)] if git.is_settled(mine) else []
    bases = reader.merge_bases(mine, others) if others else {}
    return [Pair(reader, mine, tree, bases[tree.root]) for tree in others if tree.root in bases]


def _likeness(old: bytes, new: bytes) -> float:
    shared = Counter(old.splitlines(keepends=True)) & Counter(new.splitlines(keepends=True))
    return sum(len(line) * times for line, times in shared.items()) / max(len(old), len(new), 1)


def _ranges(merged: list[bytes], text: bytes, own: tuple[bytes, bytes], other: tuple[bytes, bytes]) -> str:
    """Where one side's parts of the conflicts stand in its own text. `own` and `other` are the markers around each."""
    resolved: list[bytes] = []  # the merge, with every conflict settled this side's way
    spans, start, skipping = [], 0, False
    for line in merged:
        marker = line[:_MARKER_SIZE]
        if marker in (_OPENS, _DIVIDES, _CLOSES):
            if marker == own[1]:
                spans.append((start, len(resolved)))
            start, skipping = len(resolved), marker == other[0]
        elif not skipping:
            resolved.append(line)
    found = (_locate(resolved, start, end, text.split(b"\n")) for start, end in spans[:MOST_RANGES])
    return ", ".join(found) + (", …" if len(spans) > MOST_RANGES else "")


def _locate(resolved: list[bytes], start: int, end: int, lines: list[bytes]) -> str:
    """The other side's clean changes have shifted these lines. So take their nearest match, with its neighbours."""
    length = end - start

    def misfit(at: int) -> tuple[bool, bool, bool, int]:
        return (
            lines[at : at + length] != resolved[start:end],
            lines[at - 1 : at] != resolved[start - 1 : start],
            lines[at + length : at + length + 1] != resolved[end : end + 1],
            abs(at - start),
        )

    beginnings = [at for at, line in enumerate(lines) if not length or line == resolved[start]]
    first = min(beginnings, key=misfit, default=start) + 1
    return f"{first}-{first + length - 1}" if length > 1 else str(first)
