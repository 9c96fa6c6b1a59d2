"""The exact bodies of long letters, as read-only files for a reader's own tools. A cache: the store has them all."""

import os
from contextlib import suppress
from zlib import crc32

from ..model.letter import Letter
from . import files
from .paths import Paths

FOLDER = "long-letters"
MOST_FILES = 100  # of 1 MiB at most


def folder_of(paths: Paths) -> str:
    """With no symlink on the way: a client that is allowed a folder still asks before it reads through one."""
    return os.path.join(os.path.realpath(paths.root), FOLDER)


def file_of(paths: Paths, letter: Letter) -> str | None:
    """None if it cannot be written. The reader can still page through the letter."""
    name = f"{letter.seq}-{crc32(letter.id.encode()):08x}.txt"  # after a restore, a seq can be used again
    try:
        paths.folder(FOLDER)
        folder = folder_of(paths)
        path = os.path.join(folder, name)
        if os.path.islink(path):
            files.remove(path)
        files.write_whole(path, letter.body, 0o400)
    except OSError:
        return None
    with suppress(OSError):  # another process is pruning too
        others = sorted((entry.stat().st_mtime_ns, entry.path) for entry in os.scandir(folder) if entry.name != name)
        for _, old in others[: 1 - MOST_FILES]:
            files.remove(old)
    return path
