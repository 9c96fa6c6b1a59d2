"""A change to the user's machine, worked out in full before it is made, so a dry run shows the real thing."""

import difflib
import os
import shutil
import time
from collections.abc import Callable
from pathlib import Path

from ..host import files, paths
from ..model.record import Record
from . import programs

CREATED, CHANGED, REMOVED, UNCHANGED = "created", "changed", "removed", "unchanged"
STARTED, STOPPED = "started", "stopped"
KEPT = "kept"  # somebody else's, and rightly left alone
CONFLICT = "conflict"  # --force would move it aside
MANUAL = "manual"  # only the user can make it
FAILED = "failed"


class Change(Record):
    what: str  # such as "link"
    path: str
    status: str
    detail: str = ""
    make: Callable[[], object] | None = None
    preview: str = ""  # more detail, for a dry run
    target: str | None = None  # of a link
    aside: str | None = None  # where what is now at `path` goes first; an uninstall brings it back

    @property
    def is_blocked(self) -> bool:
        return self.status in (CONFLICT, MANUAL, FAILED)


def write_folder(what: str, folder: Path, contents: dict[str, str]) -> Change:
    """A folder that is ours alone, and so needs no backup. Files that an older version left in it go."""
    stale = {name: text for name, text in contents.items() if files.read_small(str(folder / name)) != text.encode()}
    extra = [path for path in folder.rglob("*") if path.is_file() and str(path.relative_to(folder)) not in contents]

    def make() -> None:
        for name, text in stale.items():
            _write(folder / name, text)
        for path in extra:
            path.unlink()

    if not (stale or extra):
        return Change(what=what, path=str(folder), status=UNCHANGED)
    return Change(what=what, path=str(folder), status=CHANGED if folder.exists() else CREATED, make=make)


def remove_folder(what: str, folder: Path) -> Change:
    if not folder.is_dir():
        return Change(what=what, path=str(folder), status=UNCHANGED)
    return Change(what=what, path=str(folder), status=REMOVED, make=lambda: shutil.rmtree(folder))


def write_file(what: str, path: Path, text: str, *, mark: str, force: bool) -> Change:
    """A whole file of ours in another program's folder. `mark` is in the text of each version of it."""
    old = text_of(path)
    if old == text:
        return Change(what=what, path=str(path), status=UNCHANGED)
    if closed := read_only_folder(Path(os.path.realpath(path))):
        detail = f"{closed} is read-only: make it writable, or put this in {path.name} there:\n{text}"
        return Change(what=what, path=str(path), status=MANUAL, detail=detail)
    change = Change(what=what, path=str(path), status=CREATED, make=lambda: _write(path, text))
    if not os.path.lexists(path):
        return change
    return change.replace(status=CHANGED, preview=diff(old, text)) if mark in old else displace(change, force=force)


def remove_file(what: str, path: Path, *, mark: str) -> Change:
    return remove_if(what, path, ours=mark in text_of(path))


def link(what: str, path: Path, target: Path, *, force: bool, ours: bool = False) -> Change:
    """With `ours`, what is there now is an earlier link of our own, and is simply replaced."""
    if leads_to(path, target):
        return Change(what=what, path=str(path), status=UNCHANGED, target=str(target))
    if closed := read_only_folder(path):
        detail = f"{closed} is read-only: make it writable, or have what manages it link {path} to {target}"
        return Change(what=what, path=str(path), status=MANUAL, detail=detail, target=str(target))
    target = _as_a_repository_should_have_it(path, target)

    def make() -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.is_symlink():
            path.unlink()
        path.symlink_to(target)

    change = Change(what=what, path=str(path), status=CREATED, target=str(target), make=make)
    if not os.path.lexists(path):
        return change
    if ours:
        return change.replace(status=CHANGED)
    if programs.leads_to_the_node_program(path):
        return displace(change, force=force, owner="the Node program's link")
    return displace(change, force=force) if path.exists() else displace(change, force=force, owner="a broken link")


def remove_if(what: str, path: Path, *, ours: bool) -> Change:
    if not os.path.lexists(path):
        return Change(what=what, path=str(path), status=UNCHANGED)
    if not ours:
        return Change(what=what, path=str(path), status=KEPT, detail="the installer did not make it")
    if closed := read_only_folder(path):
        detail = f"{closed} is read-only: make it writable and run this again, or have what manages it remove this"
        return Change(what=what, path=str(path), status=MANUAL, detail=detail)
    return Change(what=what, path=str(path), status=REMOVED, make=path.unlink)


def displace(change: Change, *, force: bool, owner: str = "something else") -> Change:
    """The same change, where somebody else's file is in its way."""
    if force:
        return change.replace(
            status=CHANGED, detail=f"{owner} is moved aside", aside=str(backup_path(Path(change.path)))
        )
    return change.replace(status=CONFLICT, make=None, detail=f"{owner} is there: add --force to move it aside")


def leads_to(path: Path, target: Path) -> bool:
    return path.is_symlink() and os.path.realpath(path) == os.path.realpath(target)


def read_only_folder(path: Path) -> Path | None:
    """The folder that keeps this path from being made, if one does."""
    nearest = next(folder for folder in path.parents if os.path.exists(folder))
    return None if os.access(nearest, os.W_OK) else nearest


def text_of(path: Path) -> str:
    """Empty if there is no such file."""
    return (files.read_small(str(path)) or b"").decode("utf-8-sig", "replace")


def diff(old: str, new: str) -> str:
    lines = difflib.unified_diff(old.splitlines(), new.splitlines(), lineterm="", n=0)
    return "\n".join(line for line in list(lines)[2:] if not line.startswith("@@"))


def backup_path(path: Path) -> Path:
    return path.with_name(f"{path.name}.bak.{time.time_ns() // 1_000_000}")


def _as_a_repository_should_have_it(path: Path, target: Path) -> Path:
    """A link in a repository of dotfiles is relative, so that it holds in each home that has a clone."""
    home, folder = Path(os.path.realpath(paths.home(os.environ))), Path(os.path.realpath(path.parent))
    in_the_home = [each for each in (folder, *folder.parents) if each.is_relative_to(home)]
    if any((each / ".git").exists() for each in in_the_home) and target.resolve().is_relative_to(home):
        return Path(os.path.relpath(target.resolve(), folder))
    return target


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    files.write_whole(str(path), text, 0o644)
