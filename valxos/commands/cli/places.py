"""Paths given on the command line."""

import os

from ...host import paths
from ...model.errors import BadInput


def absolute(typed: str, what: str) -> str:
    """`~` is expanded too, as a shell leaves it alone in `--flag=~/x`."""
    if not typed.strip():
        raise BadInput(f"{what} is empty: give a path")
    return os.path.abspath(paths.expand(typed, os.environ))


def folder(typed: str | None, flag: str, default: str) -> str:
    return absolute(default if typed is None else typed, flag)
