"""What git's own files say about a folder. No git process is started."""

import os
from functools import lru_cache

from ..model.record import Record
from . import files


class Worktree(Record):
    root: str  # the folder itself, outside any repository
    git_folder: str | None = None

    @property
    def repository(self) -> str | None:
        """The git folder that all worktrees of one repository share."""
        if self.git_folder is None:
            return None
        return os.path.realpath(os.path.join(self.git_folder, _line(f"{self.git_folder}/commondir")))

    @property
    def branch(self) -> str | None:
        head = _line(f"{self.git_folder}/HEAD") if self.git_folder else ""
        if head == "ref: refs/heads/.invalid":  # the real one is in a reftable, which only git can read
            return None
        return (head.removeprefix("ref: refs/heads/") if head.startswith("ref: ") else head[:8]) or None


def around(folder: str) -> Worktree:
    """A home that is a repository, of dotfiles say, does not make one project of every folder in it."""
    root = folder = os.path.realpath(folder)
    home = _real_home(os.environ.get("HOME") or "/")
    while root != "/" and (root != home or folder == home):
        dot_git = f"{root}/.git"
        if os.path.isdir(dot_git):
            return Worktree(root=root, git_folder=dot_git)
        if (pointer := _line(dot_git)).startswith("gitdir: "):
            return Worktree(root=root, git_folder=os.path.join(root, pointer.removeprefix("gitdir: ")))
        root = os.path.dirname(root)
    return Worktree(root=folder)


def all_of(repository: str) -> list[str]:
    """The root of each of a repository's worktrees."""
    linked = [f"{repository}/worktrees/{name}" for name in files.names_in(f"{repository}/worktrees")]
    dot_gits = [repository, *(os.path.join(folder, _line(f"{folder}/gitdir")) for folder in linked)]
    return [os.path.realpath(os.path.dirname(at)) for at in dot_gits if at.endswith("/.git") and os.path.exists(at)]


@lru_cache(maxsize=1)
def _real_home(home: str) -> str:
    return os.path.realpath(home)


def _line(path: str) -> str:
    return (files.read_small(path, 8192) or b"").decode(errors="replace").strip()
