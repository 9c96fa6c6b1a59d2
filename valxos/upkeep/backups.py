"""Backing up `office.db` beside its writers, and putting a backup in its place.

Either works on a draft, which gets its real name only once every page of it has been checked.
"""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from ..host import files, holders, idle, paths
from ..host.paths import BROKER
from ..host.settings import OFFICE_FILE, WEB_FILE, Settings
from ..host.writelock import WriteLock
from ..model.errors import BadInput, OfficeFailure, Refusal
from ..model.link import FILE
from ..model.moves import Copy
from ..office import Office
from ..store import schema, snapshots
from . import aside

Progress = Callable[[int, int], None]


def back_up(office: Office, path: str, progress: Progress, *, replace: bool = False) -> Copy:
    own = [each for name in (office.paths.database, office.paths.broker) for each in snapshots.with_side_files(name)]
    if os.path.realpath(path) in own:
        raise BadInput(f"{path} is the office's own database: give another name")
    if os.path.realpath(path) in (os.path.realpath(office.paths.file(name)) for name in (OFFICE_FILE, WEB_FILE, FILE)):
        raise BadInput(f"{path} holds the office's settings: give another name")
    if os.path.isdir(path) or (os.path.exists(path) and not os.path.isfile(path)):
        raise BadInput(f"{path} is no place for a file: give the name of one, such as office-backup.db")
    if os.path.lexists(path) and not replace:
        raise Refusal("file-exists", f"{path} exists already: choose another name, or add --force")
    target = os.path.realpath(path)
    try:
        with _draft(target) as draft:
            snapshots.copy(office.paths.database, draft, progress, wal=False)
            contents = snapshots.verify(draft)
            snapshots.check_tables(draft)  # or a backup that `restore` refuses could replace one that it takes
            os.replace(draft, target)
        files.sync(os.path.dirname(target))
    except OSError as error:
        raise Refusal("cannot-write", f"cannot create {path} ({error.strerror}): choose another path") from None
    except sqlite3.Error as error:
        if _is_lack_of_room(error):
            raise Refusal("cannot-write", f"cannot write {path} ({error}): free some disk space") from None
        raise OfficeFailure(
            f"{office.paths.database} fails its check ({error}), so no backup was made: "
            "keep the file, and run `valxos-messenger restore` with an earlier backup"
        ) from None
    return _report(path, office.paths, contents)


def restore(settings: Settings, path: str, progress: Progress) -> Copy:
    """It never opens the present office, which may well be damaged."""
    office = settings.paths
    settings.check_guard()
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        raise Refusal("no-backup", f"{path} is not a readable file: name one that `valxos-messenger backup` wrote")
    if os.path.realpath(path) in snapshots.with_side_files(office.database):
        raise BadInput(f"{path} is the office's own database: name a backup")
    lock = WriteLock(f"{office.folder('run')}/write.lock")
    with closing(lock), _draft(office.database) as draft:
        contents = _checked_copy(path, draft, progress)
        _refuse_writers(office.database)
        with lock.held():
            idle.unmark_all(office)
            moved = _swap(office.database, draft)
            files.remove(office.unsynced)  # it spoke of the log that has been set aside
    return _report(path, office, contents).replace(aside=moved)


def _checked_copy(path: str, draft: str, progress: Progress) -> snapshots.Contents:
    untouched = "the office was left as it is"
    try:
        snapshots.copy(path, draft, progress, wal=True)
        contents = snapshots.verify(draft)
        if "letters" in contents.tables and 0 < contents.version <= schema.VERSION:
            snapshots.upgrade(draft)
    except sqlite3.Error as error:
        if _is_lack_of_room(error):
            raise Refusal("cannot-write", f"cannot copy {path} ({error}): free some disk space; {untouched}") from None
        raise Refusal("bad-backup", f"{path} is damaged, or is no backup ({error}): try another; {untouched}") from None
    if contents.version > schema.VERSION and "letters" in contents.tables:
        raise Refusal("office-too-new", f"{path} comes from a newer VALXOS Messenger: upgrade first; {untouched}")
    if "messages" in contents.tables and "letters" not in contents.tables:
        raise Refusal("bad-backup", f"{path} is the Node program's: copy it into the office as {BROKER}")
    if not (contents.version and contents.tables >= {"letters", "letters_pending", "peers"}):
        raise Refusal("bad-backup", f"{path} holds no office: name a file that `valxos-messenger backup` wrote")
    return contents


def _swap(database: str, draft: str) -> str | None:
    """Under the write lock. Once the file is out of its place, whoever comes to open it waits for that lock."""
    moved = aside.name_for(database)
    endings = [ending for ending in ("", *snapshots.SIDE_FILES) if os.path.lexists(database + ending)]
    done = []
    try:
        for ending in endings:
            os.rename(database + ending, moved + ending)
            done.append(ending)
            if not ending:
                _refuse_writers(moved)  # one may have opened it since we looked
        os.rename(draft, database)
    except BaseException:
        for ending in reversed(done):
            os.rename(moved + ending, database + ending)
        raise
    files.sync(os.path.dirname(database))
    return moved if endings else None


def _refuse_writers(database: str) -> None:
    if found := holders.writers(snapshots.with_side_files(database)):
        raise Refusal(
            "office-in-use",
            f"the office is open in {holders.named(found)}: stop the Facteur, the web door and the agent "
            "sessions, then try again",
            pids=[holder.pid for holder in found],
        )


@contextmanager
def _draft(beside: str) -> Iterator[str]:
    draft = f"{beside}.{os.urandom(4).hex()}.tmp"
    try:
        yield draft
    finally:
        for leftover in filter(os.path.exists, snapshots.with_side_files(draft)):
            files.remove(leftover)


def _is_lack_of_room(error: sqlite3.Error) -> bool:
    return getattr(error, "sqlite_errorname", "") in ("SQLITE_FULL", "SQLITE_IOERR_WRITE")


def _report(path: str, office: paths.Paths, contents: snapshots.Contents) -> Copy:
    size = os.path.getsize(path)
    return Copy(path=path, office=office.root, letters=contents.letters, waiting=contents.waiting, size=size)
