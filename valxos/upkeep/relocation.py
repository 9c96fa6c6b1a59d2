"""Copying an office to a new folder. The source is only read.

The copy is built beside the target and renamed into place whole, marker and all. So an interruption
leaves no half office, only a draft that the next run starts over.
"""

import os
import shutil
import sqlite3
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from ..host import files, holders, singleton
from ..host.paths import BROKER, MARKER, Paths
from ..host.settings import WEB_FILE, Settings
from ..model.errors import BadInput, Problem, Refusal
from ..model.moves import Relocation
from ..store import snapshots
from . import aside, broker_file

DATABASES = (BROKER, "office.db")
_LEFT_BEHIND = ("run", MARKER)

Progress = Callable[[int, int], None]


class Failure(Problem):
    """Unlike a Refusal, nothing that waiting or --force would change."""

    def __init__(self, message: str) -> None:
        super().__init__("migration-failed", message)


def plan(source: Path, target: Path, *, force: bool) -> Relocation:
    """What `carry_out` would do. This writes nothing."""
    _check_places(source, target)
    occupied = _is_occupied(target, force)
    _refuse_writers(source, target)
    entries = list(_entries(source))
    copied = [path for path in entries if path.is_symlink() or path.is_file()]
    databases = [name for name in DATABASES if (source / name).is_file()]
    links = [path for path in copied if path.is_symlink() and path not in map(source.joinpath, databases)]
    ignored = [path for path in map(source.joinpath, _LEFT_BEHIND) if os.path.lexists(path)]
    ignored += [path for path in entries if not (path.is_symlink() or path.is_file() or path.is_dir())]
    return Relocation(
        source=str(source),
        target=str(target),
        aside=aside.name_for(str(target)) if occupied else None,
        files=len(copied),
        size=sum(path.stat().st_size for path in set(copied) - set(links)),
        ignored=tuple(str(path.relative_to(source)) for path in ignored),
        outward_links={str(link.relative_to(source)): os.readlink(link) for link in links if _leaves(link, source)},
        databases=tuple(databases),
        through_sqlite=not all(snapshots.is_at_rest(str(source / name)) for name in databases),
        lacks_operator=_lacks_operator(source),
    )


def carry_out(planned: Relocation, progress: Progress) -> Relocation:
    source, target = Path(planned.source), Path(planned.target)
    draft = target.with_name(f"{target.name}.migrating")
    if os.path.lexists(draft) and not _is_our_draft(draft, source):
        raise Failure(f"the copy is built in {draft}, and something else is there: move it away")
    target.parent.mkdir(parents=True, exist_ok=True)
    before, side_files = _signatures(source), _side_files(source)
    with singleton.sole(Paths(root=str(draft)), "migration"):
        try:
            _empty(draft)
            _copy(source, draft, planned, progress)
            _refuse_writers(source, target)
            if _signatures(source) != before:
                raise Refusal("office-in-use", f"{source} was written to during the copy: stop its users, and retry")
            stamp = time.strftime("%FT%TZ", time.gmtime())
            files.write_whole(str(draft / MARKER), f"{stamp} {source}\n", durable=True)
            if _is_occupied(target, planned.aside is not None) and planned.aside:
                target.rename(planned.aside)
            draft.rename(target)
        except BaseException:
            shutil.rmtree(draft, ignore_errors=True)
            raise
    files.sync(str(target.parent))
    return planned.replace(marker=str(target / MARKER), side_files_made=tuple(sorted(_side_files(source) - side_files)))


def _check_places(source: Path, target: Path) -> None:
    if not source.is_dir():
        raise Failure(f"{source} is not a folder, so there is nothing to move: name the old office with --source")
    if target.is_relative_to(source):
        raise Failure(f"the target {target} is the source, or is inside it: choose another")
    if Path(os.path.realpath(target)).is_relative_to(source.resolve()):
        raise Refusal("linked-to-source", f"{target} leads into {source} by a link: remove the link, or keep using it")
    if source.is_relative_to(target) or source.resolve().is_relative_to(os.path.realpath(target)):
        raise Failure(f"the source is inside the target {target}: choose another target")


def _is_occupied(target: Path, force: bool) -> bool:
    if not os.path.lexists(target) or (target.is_dir() and not target.is_symlink() and not any(target.iterdir())):
        return False
    if not force:
        what = "is an office already" if (target / MARKER).is_file() else "is not empty"
        raise Refusal("target-occupied", f"{target} {what}: --force sets it aside first, and never merges the two")
    return True


def _refuse_writers(*offices: Path) -> None:
    names = [each for office in offices for name in DATABASES for each in snapshots.with_side_files(str(office / name))]
    if found := holders.writers(names):
        raise Refusal(
            "office-in-use",
            f"{found[0].path} is open in {holders.named(found)}: stop the Facteur, the web door and the agent "
            "sessions, then try again",
        )


def _entries(source: Path, folder: Path | None = None) -> Iterator[Path]:
    """Each folder before what is in it. A database's side files are part of it, and no entries."""
    apart = {*_LEFT_BEHIND, *(name + ending for name in DATABASES for ending in snapshots.SIDE_FILES)}
    for path in sorted((folder or source).iterdir()):
        if folder or path.name not in apart:
            yield path
            if path.is_dir() and not path.is_symlink():
                yield from _entries(source, path)


def _copy(source: Path, draft: Path, planned: Relocation, progress: Progress) -> None:
    done, folders = 0, []
    for path in _entries(source):
        twin = draft / path.relative_to(source)
        if path.parent == source and path.name in planned.databases:
            _copy_database(path, twin, done, planned.size, progress)
        elif path.is_symlink():
            twin.symlink_to(os.readlink(path))
            continue
        elif path.is_file():
            shutil.copy2(path, twin)
            files.sync(str(twin))
        else:
            if path.is_dir():
                twin.mkdir(mode=0o700)
                folders.append((path, twin))
            continue
        done += path.stat().st_size
        progress(done, planned.size)
    for path, twin in reversed(folders):  # last, as filling a folder changes its time
        shutil.copystat(path, twin)
        files.sync(str(twin))


def _copy_database(path: Path, twin: Path, done: int, whole: int, progress: Progress) -> None:
    size = path.stat().st_size
    try:
        if snapshots.is_at_rest(str(path)):
            shutil.copy2(path, twin)
            twin.chmod(0o600)
        else:
            snapshots.copy(str(path), str(twin), lambda page, of: progress(done + size * page // of, whole), wal=True)
        files.sync(str(twin))
        snapshots.verify(str(twin))
    except sqlite3.Error as error:
        raise Failure(f"no sound copy of {path} could be made ({error}): repair it, or free some disk space") from None


def _is_our_draft(draft: Path, source: Path) -> bool:
    if draft.is_symlink() or not draft.is_dir() or source.resolve().is_relative_to(draft.resolve()):
        return False
    return (draft / "run" / "migration.lock").exists() or os.listdir(draft) in ([], ["run"])


def _empty(draft: Path) -> None:
    """Of what an interrupted run left. `run` holds our lock."""
    for path in draft.iterdir():
        if path.is_symlink() or not path.is_dir():
            path.unlink()
        elif path.name != "run":
            shutil.rmtree(path)


def _leaves(link: Path, source: Path) -> bool:
    """An absolute link leaves the copy, even if it points into the source."""
    written = os.readlink(link)
    return os.path.isabs(written) or not Path(os.path.normpath(link.parent / written)).is_relative_to(source)


def _lacks_operator(source: Path) -> bool:
    try:
        return (source / WEB_FILE).exists() and not Settings({"VALXOS_MESSENGER_HOME": str(source)}).operator
    except BadInput:
        return True


def _signatures(source: Path) -> list[object]:
    return [broker_file.signature(str(source / name)) for name in DATABASES]


def _side_files(source: Path) -> set[str]:
    return {name + end for name in DATABASES for end in snapshots.SIDE_FILES if (source / (name + end)).exists()}
