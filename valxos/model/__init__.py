"""The rules of the post office. Nothing here does I/O: time and liveness are arguments."""

from .. import lazy

lazy.defer(__name__, "ring", "turn")
