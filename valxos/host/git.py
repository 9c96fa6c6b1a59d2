"""Git, only ever read: no lock is taken, nothing is written or fetched, and no program from its config is run.

Every call shares one deadline. Whatever goes wrong is a `GitFailure`.
"""

import io
import os
import time
from collections.abc import Iterable, Mapping, Sequence

from ..model.errors import Refusal
from . import files
from .worktree import Worktree

LARGEST_FILE = 1024 * 1024
_UNFINISHED = ("rebase-merge", "rebase-apply", "MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "BISECT_LOG")
# Without the last two, a partial clone would fetch what it lacks. An older git knows only the second.
_READ_ONLY = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}


class GitFailure(Refusal):
    def __init__(self, message: str) -> None:
        super().__init__("git-failure", message)


class Git:
    """One look at the repository that `tree` belongs to. It remembers what it has read."""

    def __init__(self, tree: Worktree, env: Mapping[str, str], seconds: float, scratch: str) -> None:
        self._root, self._scratch, self._deadline = tree.root, scratch, time.monotonic() + seconds
        self._env = {name: value for name, value in env.items() if not name.startswith("GIT_")} | _READ_ONLY
        self._objects: dict[str, tuple[str, bytes] | None] = {}
        self._uncommitted: dict[str, set[str]] = {}
        self._attributes: dict[str, list[str]] = {}

    def load(self, names: Iterable[str]) -> None:
        """Read many objects, such as `COMMIT:PATH`, with one process."""
        wanted = [name for name in dict.fromkeys(names) if name not in self._objects]
        if not wanted:
            return
        answers = io.BytesIO(self._run("cat-file", "--batch", given="".join(f"{name}\n" for name in wanted)))
        for name in wanted:
            *words, size = answers.readline().split()
            found = size.isdigit()  # or else it is "missing"
            self._objects[name] = (words[0].decode(), answers.read(int(size) + 1)[:-1]) if found else None

    def object_id(self, name: str) -> str | None:
        self.load([name])
        found = self._objects[name]
        return found[0] if found else None

    def content(self, name: str) -> bytes | None:
        self.load([name])
        found = self._objects[name]
        return _plain(found[1]) if found else None

    def merge_bases(self, mine: Worktree, others: Sequence[Worktree]) -> dict[str, str]:
        """By root. A worktree is left out if it has no commit yet, no base, or several."""
        self.load(map(head, [mine, *others]))
        ours = self.object_id(head(mine))
        heads = {tree.root: commit for tree in others if ours and (commit := self.object_id(head(tree)))}
        bases = {}
        for theirs, found in self._bases(ours or "", list(set(heads.values()) - {ours})).items():
            if len(found) == 1:
                bases[theirs] = found[0]
        if ours:
            bases[ours] = ours
        return {root: bases[commit] for root, commit in heads.items() if commit in bases}

    def uncommitted(self, tree: Worktree) -> set[str]:
        """The files that differ from HEAD, untracked ones included. This looks at every file of the worktree."""
        if tree.root not in self._uncommitted:
            how = ("--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=all")
            entries = _names(self._run(*self._no_filters(tree), "status", *how, root=tree.root))
            self._uncommitted[tree.root] = {entry[3:] for entry in entries}
        return self._uncommitted[tree.root]

    def committed(self, tree: Worktree, base: str) -> set[str]:
        if self.object_id(head(tree)) == base:
            return set()
        how = ("-r", "-z", "--name-only", "--no-renames", "--ignore-submodules=all")
        return set(_names(self._run("diff-tree", *how, base, head(tree))))

    def has_driver(self, path: str) -> bool:
        """Whether its attributes give it a filter, an encoding or a way of merging, which we do not follow."""
        return any(value not in ("unspecified", "unset", "set", "text", "binary") for value in self._marks(path))

    def is_marked_binary(self, path: str) -> bool:
        """Whether its attributes, such as `binary` or `-merge`, forbid a merge line by line."""
        return self._marks(path)[0] in ("unset", "binary")

    def merged(self, mine: bytes, base: bytes, theirs: bytes, marker_size: int) -> bytes:
        """The three-way merge of some text, with a conflict between the usual markers."""
        stem = os.path.join(self._scratch, f"merge-{os.urandom(6).hex()}")
        copies = {f"{stem}.mine": mine, f"{stem}.base": base, f"{stem}.theirs": theirs}
        try:
            for path, text in copies.items():
                with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
                    file.write(text)
            how = ("-c", "merge.conflictStyle=merge", "merge-file", "--stdout", f"--marker-size={marker_size}")
            return self._run(*how, *copies, highest_code=127)  # its code is the number of conflicts
        finally:
            for path in copies:
                files.remove(path)

    def _marks(self, path: str) -> list[str]:
        if path not in self._attributes:
            asked = ("check-attr", "-z", "merge", "filter", "working-tree-encoding", "--", path)
            self._attributes[path] = _names(self._run(*asked))[2::3]
        return self._attributes[path]

    def _bases(self, ours: str, commits: list[str]) -> dict[str, list[str]]:
        """For each `A...B`, git prints B, A, and then every merge base after a caret."""
        lines = self._run("rev-parse", *(f"{ours}...{each}" for each in commits)).decode().split() if commits else []
        bases: dict[str, list[str]] = {}
        for line in lines:
            if line.startswith("^"):
                bases[next(reversed(bases))].append(line[1:])
            elif line != ours:
                bases[line] = []
        return bases

    def _no_filters(self, tree: Worktree) -> list[str]:
        """`git status` runs a file's clean filter, and has no switch against that."""
        asked = ("config", "-z", "--name-only", "--get-regexp", r"^filter\.")
        filters = {key.rpartition(".")[0] for key in _names(self._run(*asked, root=tree.root, highest_code=1))}
        if any("=" in name for name in filters):
            raise GitFailure("this repository has a filter that cannot be turned off, as its name holds a =")
        settings = (f"{name}.{key}=" for name in filters for key in ("clean", "process", "required"))
        return [word for setting in settings for word in ("-c", setting)]

    def _run(self, *words: str, root: str | None = None, given: str = "", highest_code: int = 0) -> bytes:
        import subprocess

        command = ["git", "-C", root or self._root, "-c", "core.fsmonitor=", *words]
        limit = self._deadline - time.monotonic()
        try:
            # From /, so that a PATH with a relative entry cannot find a `git` in the project.
            done = subprocess.run(
                command, input=os.fsencode(given), env=self._env, cwd="/", capture_output=True, timeout=limit
            )
        except subprocess.TimeoutExpired:
            raise GitFailure(f"git took too long in {root or self._root}") from None
        except OSError as error:
            raise GitFailure(f"cannot run git ({error.strerror}): install it, or put it on the PATH") from None
        if not 0 <= done.returncode <= highest_code:
            reason = done.stderr.decode(errors="replace").strip().partition("\n")[0]
            raise GitFailure(f"git failed in {root or self._root}: {reason[:200]}")
        return done.stdout


def head(tree: Worktree) -> str:
    """The name of its HEAD, from any worktree of the repository."""
    folder = os.path.realpath(tree.git_folder or "")
    return "main-worktree/HEAD" if folder == tree.repository else f"worktrees/{os.path.basename(folder)}/HEAD"


def is_settled(tree: Worktree) -> bool:
    """False during a rebase, a merge or the like, when its files are nobody's work."""
    return not any(os.path.exists(f"{tree.git_folder}/{name}") for name in _UNFINISHED)


def is_comparable(tree: Worktree, path: str) -> bool:
    """False for what is huge or unreadable, and for a folder, such as a submodule."""
    return not os.path.lexists(os.path.join(tree.root, path)) or working_copy(tree, path) is not None


def working_copy(tree: Worktree, path: str) -> bytes | None:
    """As git would store it. None if it is missing, or not comparable."""
    full = os.path.join(tree.root, path)
    data = os.fsencode(os.readlink(full)) if os.path.islink(full) else files.read_small(full, LARGEST_FILE)
    return None if data is None else _plain(data)


def changed_at(tree: Worktree, path: str) -> int:
    """For a file that has gone: when the nearest folder that is left last changed."""
    full = os.path.join(tree.root, path)
    while True:
        try:
            return os.lstat(full).st_mtime_ns // 1_000_000
        except OSError:
            full = os.path.dirname(full)


def _plain(data: bytes) -> bytes:
    """A checkout may have CRLF where the repository has LF."""
    return data if b"\0" in data else data.replace(b"\r\n", b"\n")


def _names(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]
