"""The files from which a shell prints the status line, so that it starts no Python.

`run/status/<session's pid>` has the pid of the Guichet that keeps it fresh, and that session's part of the line.
`run/status/office` has the part that is the same for all. A Guichet keeps only a file that has been asked for.
"""

import os
import shlex

from ..model.peer import Chair
from . import files
from .paths import OFFICE_VARIABLES, Paths

_SHARED = "office"


def shell_line(paths: Paths, pid_variable: str, otherwise: list[str]) -> str:
    """It prints the line from these files while their Guichet lives, and else runs a command."""
    return (
        f"vx=${{{OFFICE_VARIABLES[0]}:-{shlex.quote(paths.root)}}}/run/status; "
        f'{{ read -r vx_pid vx_own <"$vx/${pid_variable}" && kill -0 "$vx_pid" && read -r vx_all <"$vx/{_SHARED}" && '
        f"printf '%s\\n' \"$vx_own${{vx_all:+ $vx_all}}\"; }} 2>/dev/null || {shlex.join(otherwise)} </dev/null"
    )


def ask_for(paths: Paths, chair: Chair) -> None:
    if not (chair.session.slot or is_asked_for(paths, chair)):
        paths.folder("run", "status")
        files.write_whole(_own(paths, chair), "")


def is_asked_for(paths: Paths, chair: Chair) -> bool:
    return os.path.exists(_own(paths, chair))


def keep_own(paths: Paths, chair: Chair, text: str) -> None:
    _keep(_own(paths, chair), f"{os.getpid()} {text}\n")


def keep_shared(paths: Paths, text: str, chairs: list[Chair]) -> None:
    """The files of any chair but these are cleared away."""
    _keep(paths.file("run", "status", _SHARED), f"{text}\n")
    wanted = {str(chair.session.process.pid) for chair in chairs}
    for name in files.names_in(paths.file("run", "status")):
        if name.isdecimal() and name not in wanted:
            files.remove(paths.file("run", "status", name))


def is_in_use(paths: Paths) -> bool:
    return any(name.isdecimal() for name in files.names_in(paths.file("run", "status")))


def _own(paths: Paths, chair: Chair) -> str:
    return paths.file("run", "status", str(chair.session.process.pid))


def _keep(path: str, text: str) -> None:
    if files.read_small(path) != text.encode():
        files.write_whole(path, text)
