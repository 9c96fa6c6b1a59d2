"""Checks of the office itself: its file, its folder and its settings."""

import os
import shlex
import shutil
import sqlite3
import stat
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from ...host import files
from ...host.paths import BROKER, MARKER, default_offices
from ...host.settings import WEB_FILE
from ...host.writelock import WriteLock
from ...model.errors import OfficeBusy
from ...store.database import REPLACE, RESTORE
from ...store.schema import VERSION
from .. import broker_file
from ..findings import FAILED, INSTALL, OK, UNKNOWN, WARNING, Finding
from .visit import NoOffice, Visit

MIB = 1024 * 1024
DISK_FULL, DISK_LOW = 10 * MIB, 200 * MIB
LOCK_SECONDS = 3.0
NETWORK_FILE_SYSTEMS = (
    *("nfs", "nfs4", "cifs", "smb3", "smbfs", "afpfs", "afs", "webdav", "davfs"),
    *("sshfs", "rclone", "ceph", "glusterfs", "lustre", "gpfs", "beegfs"),
)


def office(visit: Visit) -> Iterator[Finding]:
    if not os.path.exists(visit.paths.database) and os.path.exists(visit.paths.stamp):
        yield Finding(FAILED, f"{visit.paths.database} has gone", REPLACE)
    elif not os.path.exists(visit.paths.database):
        yield Finding(FAILED, f"there is no office in {visit.paths.root}", f"{INSTALL}, or set VALXOS_MESSENGER_HOME")
    elif visit.db.version() == 0:
        yield Finding(FAILED, f"{visit.paths.database} is empty, or is not an office", RESTORE)
    else:
        yield Finding(WARNING, visit.paths.notice) if visit.paths.notice else Finding(OK, visit.paths.root)


def schema(visit: Visit) -> Iterator[Finding]:
    if not (found := visit.version):
        raise NoOffice
    if found <= VERSION and (misfit := visit.db.misfit()):
        yield Finding(FAILED, f"the office {misfit}", RESTORE)
    elif found != VERSION:
        remedy = "upgrade VALXOS Messenger" if found > VERSION else INSTALL
        yield Finding(FAILED, f"the office has format {found}, and this program has {VERSION}", remedy)
    else:
        yield Finding(OK, f"format {found}, on SQLite {sqlite3.sqlite_version}")


def integrity(visit: Visit) -> Iterator[Finding]:
    if damage := visit.office.db.damage():
        yield Finding(FAILED, f"{visit.paths.database} is damaged ({damage})", RESTORE)
    else:
        yield Finding(OK, "every page of the database is sound")


def permissions(visit: Visit) -> Iterator[Finding]:
    root = visit.paths.root
    if not os.path.isdir(root):
        raise NoOffice
    names = ("office.db", "office.db-wal", "office.db-shm", WEB_FILE, "run", "run/write.lock", "logs")
    modes = {path: mode for path in (root, *map(visit.paths.file, names)) if (mode := _mode(path)) is not None}
    closed = [path for path, mode in modes.items() if not (mode & stat.S_IWUSR and os.access(path, os.R_OK | os.W_OK))]
    lax = [path for path, mode in modes.items() if mode & 0o077]
    if closed:
        yield Finding(FAILED, f"you cannot write to {closed[0]}", f"run `chmod -R u+rwX {shlex.quote(root)}`")
    if lax:
        exposed = root in lax and len(lax) > 1  # a private folder shields a lax file, and the other way round
        remedy = f"run `chmod go-rwx {shlex.join(lax)}`"
        yield Finding(FAILED if exposed else WARNING, f"other users have rights on {', '.join(lax)}", remedy)
    if not (closed or lax):
        yield Finding(OK, "only you can read the office")


def disk(visit: Visit) -> Iterator[Finding]:
    if not os.path.isdir(visit.paths.root):
        raise NoOffice
    if (kind := _file_system(visit.paths.root)) in NETWORK_FILE_SYSTEMS:
        detail = f"{visit.paths.root} is on a network file system ({kind}), where SQLite can lose or damage mail"
        remedy = "back it up, set VALXOS_MESSENGER_HOME to a folder on a local disk, and restore it there"
        yield Finding(FAILED, detail, f"{remedy}; `valxos-messenger link` joins the offices of several machines")
    free = shutil.disk_usage(visit.paths.root).free
    status = FAILED if free < DISK_FULL else WARNING if free < DISK_LOW else OK
    yield Finding(status, f"{free // MIB:,} MiB free", None if status == OK else "free some disk space")


def write_lock(visit: Visit) -> Iterator[Finding]:
    path = visit.office.paths.file("run", "write.lock")
    if files.is_locked(path):  # taking it at once would write our pid into the file
        try:
            with closing(WriteLock(path)) as lock:
                lock.acquire(LOCK_SECONDS)
                lock.release()
        except OfficeBusy as busy:
            yield Finding.of(busy)
            return
    yield Finding(OK, "no process holds up the writers")


def old_mail(visit: Visit) -> Iterator[Finding]:
    if os.path.exists(visit.paths.broker):
        last = broker_file.last_adoption(visit.office.db)
        if last.get("trouble"):
            yield Finding.of(last["trouble"])
        elif last:
            yield Finding(OK, f"the Node program's {BROKER} was adopted")
        else:
            yield Finding(UNKNOWN, f"the Node program's {BROKER} is not read yet", "run `valxos-peers`, then ask again")
    new, old = default_offices(visit.settings.env)
    born_here = (files.read_small(f"{new}/{MARKER}") or b"").endswith(b" new\n")
    if visit.paths.root == new and born_here and os.path.exists(f"{old}/{BROKER}"):
        remedy = f"to adopt its mail, stop the Node program and move {BROKER} and its side files into {new}"
        yield Finding(WARNING, f"{old} came after this office was made, and is not read", remedy)


def _file_system(folder: str) -> str:
    import psutil

    real = Path(folder).resolve()
    kinds = {Path(mount.mountpoint): mount.fstype for mount in psutil.disk_partitions(all=True)}
    return next((kinds[each] for each in (real, *real.parents) if each in kinds), "").removeprefix("fuse.")


def _mode(path: str) -> int | None:
    try:
        return os.stat(path).st_mode
    except FileNotFoundError:
        return None
