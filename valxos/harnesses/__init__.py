"""The agent programs that we know. Each is one module, and nothing else asks which one it has."""

from fnmatch import fnmatchcase

from ..host.settings import Settings
from ..model.errors import OfficeFailure, Problem
from .base import Harness
from .claude import ClaudeCode
from .codex import Codex
from .copilot import Copilot
from .gemini import Gemini
from .opencode import OpenCode
from .pi import Pi

DIRECT = ClaudeCode()  # the one whose sessions can be written to without our hooks, and can write back
ORIGINAL = DIRECT  # the only one that the Node program knew, and so the one meant where none is named
# A sandbox hides ancestors, and then the first with a session variable wins. Codex sandboxes by
# default, and is often started from another agent's shell, whose variables it passes on.
ALL = (Codex(), DIRECT, Gemini(), OpenCode(), Copilot(), Pi())


def of(name: str | None) -> Harness:
    """For a name that we do not know, a harness that can do nothing."""
    return next((harness for harness in ALL if harness.name == name), Harness())


def of_client(name: str) -> Harness:
    """Likewise, by the name that an MCP client gives itself."""
    return next((harness for harness in ALL if fnmatchcase(name.lower(), harness.client)), Harness())


def is_borrowed(harness: Harness, settings: Settings) -> bool:
    """Whether another harness is running this one's hook, from a project's config. No model gets its output then."""
    return any(other.hook_variable in settings.env for other in ALL if other.hook_variable and other is not harness)


def explained(problem: Problem, settings: Settings) -> Problem:
    """An office's failure, in other words if a sandbox is its cause."""
    advice = next(filter(None, (harness.confinement(settings) for harness in ALL)), None)
    return OfficeFailure(advice) if advice and problem.code == "office-failure" and not problem.details else problem
