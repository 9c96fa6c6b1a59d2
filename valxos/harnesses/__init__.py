"""The agent programs that we know. Each is one module, and nothing else asks which one it has.

A module is loaded only when there is a sign of its harness, as every command and hook would pay for it.
"""

from collections.abc import Iterator
from functools import cache

from ..host import processes
from ..host.settings import Settings
from ..model.errors import OfficeFailure, Problem
from .base import Harness

# A sandbox hides ancestors, and then the first with a session variable wins. Codex sandboxes by
# default, and is often started from another agent's shell, whose variables it passes on.
CLASSES = {"codex": "Codex", "claude": "ClaudeCode", "gemini": "Gemini", "opencode": "OpenCode"}
_KNOWN_BY_ITS_REGISTRY = "claude"  # whatever its program is called


@cache
def of(name: str | None) -> Harness:
    """For a name that we do not know, a harness that can do nothing."""
    if name is None or name not in CLASSES:
        return Harness()
    found: Harness = getattr(__import__(f"{__name__}.{name}", fromlist=[CLASSES[name]]), CLASSES[name])()
    return found


def that_could_be(pid: int) -> Iterator[Harness]:
    """Those that could be running as this process. The others show their name in its command line."""
    yield of(_KNOWN_BY_ITS_REGISTRY)
    line = " ".join(processes.command_line(pid))
    yield from (of(name) for name in CLASSES if name != _KNOWN_BY_ITS_REGISTRY and name in line)


def in_environment(settings: Settings) -> list[Harness]:
    """Those that have set a variable, which starts with their name."""
    prefixes = {variable.partition("_")[0].lower() for variable in settings.env}
    return [of(name) for name in CLASSES if name in prefixes]


def explained(problem: Problem, settings: Settings) -> Problem:
    """An office's failure, in other words if a sandbox is its cause."""
    advice = next(filter(None, (harness.confinement(settings) for harness in in_environment(settings))), None)
    return OfficeFailure(advice) if advice and problem.code == "office-failure" else problem
