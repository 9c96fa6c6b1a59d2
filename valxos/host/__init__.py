"""This machine: where the office is, its settings, processes, locks and the bell."""

from .. import lazy

lazy.defer(__name__, "daemon", "envfile", "failures", "worktree")
