"""Company files, which let the hooks around an edit (`hooks/edit.sh`) exit without starting Python.

`run/company/` has a file for each repository in which somebody is not alone. A line of it is `before ROOT` or
`after ROOT`: the hook of that name has work to do for a session in that worktree.
"""

import binascii
import os
from collections.abc import Iterable

from . import files
from .paths import Paths


def post(paths: Paths, repository: str, before: Iterable[str], after: Iterable[str]) -> None:
    lines = [*(f"before {root}\n" for root in sorted(before)), *(f"after {root}\n" for root in sorted(after))]
    text, path = "".join(lines), _path(paths, repository)
    if not text:
        files.remove(path)
    elif files.read_small(path) != os.fsencode(text):
        paths.folder("run", "company")
        files.write_whole(path, text)


def is_posted(paths: Paths, repository: str) -> bool:
    return os.path.exists(_path(paths, repository))


def _path(paths: Paths, repository: str) -> str:
    return paths.file("run", "company", f"{binascii.crc32(os.fsencode(repository)):08x}")
