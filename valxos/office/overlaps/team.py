"""Who works where in one repository."""

from collections.abc import Iterable
from functools import cached_property

from ...host import company, worktree
from ...host.git import Git
from ...host.worktree import Worktree
from ...model.overlap import covers
from ...model.peer import Chair
from ...store import overlaps, peers
from ..roster import Roster

HOOK_SECONDS, COMMAND_SECONDS = 1.5, 45.0  # for all the calls to git together


class Team:
    """A session works in the worktree of its folder, and in any other whose files it has edited."""

    def __init__(self, roster: Roster, tree: Worktree, seconds: float = HOOK_SECONDS) -> None:
        self.roster, self._tree, self._seconds = roster, tree, seconds
        self.repository = tree.repository or ""
        chairs = map(roster.probed, peers.in_repository(roster.db, self.repository))
        self.chairs = {chair.key: chair for chair in chairs if chair.in_service}
        reservations = overlaps.reservations(roster.db, self.repository, roster.now)
        self.reservations = [each for each in reservations if each.chair not in roster.dead]

    @cached_property
    def git(self) -> Git:
        settings = self.roster.settings
        return Git(self._tree, settings.env, self._seconds, settings.paths.folder("run"))

    @cached_property
    def _desks(self) -> dict[str, tuple[Worktree, list[Chair]]]:
        desks: dict[str, tuple[Worktree, list[Chair]]] = {}
        for chair in self.chairs.values():
            folders = [chair.folder or "/", *overlaps.roots(self.roster.db, chair)]
            for tree in {tree.root: tree for tree in map(worktree.around, folders)}.values():
                if tree.repository == self.repository:  # or else it has been removed
                    desks.setdefault(tree.root, (tree, []))[1].append(chair)
        return desks

    @cached_property
    def _ignored(self) -> list[str]:
        patterns = self.roster.settings.get("OVERLAPS_IGNORE").split(",")
        return [each.strip().strip("/").removeprefix("./") for each in patterns if each.strip()]

    def at(self, tree: Worktree) -> list[Chair]:
        return self._desks[tree.root][1] if tree.root in self._desks else []

    def join(self, chair: Chair, tree: Worktree) -> None:
        if all(each.key != chair.key for each in self.at(tree)):
            self._desks.setdefault(tree.root, (tree, []))[1].append(chair)

    def trees(self, chair: Chair | None = None) -> list[Worktree]:
        """Where this session works, or where any does."""
        desks = self._desks.values()
        return [tree for tree, chairs in desks if chair is None or any(each.key == chair.key for each in chairs)]

    def elsewhere(self, tree: Worktree, chair: Chair) -> list[Worktree]:
        """The other worktrees in which a colleague of this session works."""
        others = [each for each in self.trees() if each.root != tree.root]
        return [each for each in others if any(colleague.key != chair.key for colleague in self.at(each))]

    def watched(self, paths: Iterable[str]) -> list[str]:
        """Less those that the user ignores, and those whose names could not be stored, or given to git as a line."""
        plain = (path for path in paths if not any(c in "\n\r" or "\ud800" <= c <= "\udfff" for c in path))
        patterns = [*self._ignored, *(f"*/{each}" for each in self._ignored if "/" not in each)]
        return sorted(path for path in plain if not any(covers(pattern, path) for pattern in patterns))

    def has_company(self, chair: Chair) -> bool:
        return len(self.chairs) > 1 or any(each.chair != chair.key for each in self.reservations)

    def may_object(self, chair: Chair) -> bool:
        """Whether an edit of this session could be refused."""
        shares = any(len(self.at(tree)) > 1 for tree in self.trees(chair))
        return shares or any(each.chair != chair.key for each in self.reservations)

    def post_company(self) -> None:
        """Under the write lock, so that the last to write has seen the others."""
        watched = [chair for chair in self.chairs.values() if self.has_company(chair)]
        before = {tree.root for chair in watched if self.may_object(chair) for tree in self.trees(chair)}
        after = {tree.root for chair in watched for tree in self.trees(chair)}
        company.post(self.roster.settings.paths, self.repository, before, after)
