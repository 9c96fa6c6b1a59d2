"""A change to the user's machine, worked out in full before it is made, so a dry run shows the real thing."""

from __future__ import annotations

import difflib
import os
import shutil
import time
from collections.abc import Callable
from pathlib import Path

from ..host import files
from ..model.errors import Refusal
from ..model.record import Record


class Change(Record):
    what: str  # such as "link"
    path: str
    status: str  # "created", "changed", "removed" or "unchanged"
    detail: str = ""
    make: Callable[[], object] | None = None


def write_folder(what: str, folder: Path, contents: dict[str, str]) -> Change:
    """Files that are ours alone, and so need no backup."""
    stale = {name: text for name, text in contents.items() if files.read_small(str(folder / name)) != text.encode()}

    def make() -> None:
        for name, text in stale.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            files.write_whole(str(folder / name), text, 0o644)

    status = "unchanged" if not stale else "changed" if folder.exists() else "created"
    return Change(what=what, path=str(folder), status=status, make=make if stale else None)


def link(what: str, path: Path, target: Path, *, force: bool) -> Change:
    if path.is_symlink() and os.path.realpath(path) == os.path.realpath(target):
        return Change(what=what, path=str(path), status="unchanged")
    taken = os.path.lexists(path)
    if taken and not force:
        raise Refusal("conflict", f"{path} is in the way: add --force to move it aside")

    def make() -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        if taken:
            path.rename(backup_path(path))
        path.symlink_to(target)

    return Change(what=what, path=str(path), status="changed" if taken else "created", detail=f"→ {target}", make=make)


def edit(what: str, path: Path, old: str | None, new: str) -> Change:
    """A file of the user's: it is backed up first, and stays a symlink if it is one."""
    if old == new:
        return Change(what=what, path=str(path), status="unchanged")

    def make() -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        if old is not None:
            shutil.copy2(path, backup_path(path))
        files.write_whole(str(path), new, 0o600 if old is None else path.stat().st_mode & 0o777, durable=True)

    lines = difflib.unified_diff((old or "").splitlines(), new.splitlines(), lineterm="", n=0)
    detail = "\n".join(line for line in list(lines)[2:] if not line.startswith("@@"))
    return Change(what=what, path=str(path), status="created" if old is None else "changed", detail=detail, make=make)


def backup_path(path: Path) -> Path:
    return path.with_name(f"{path.name}.bak.{time.time_ns() // 1_000_000}")
