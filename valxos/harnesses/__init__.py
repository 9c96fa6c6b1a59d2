"""The agent programs that we know. Each is one module, and nothing else asks which one it has."""

from ..host.settings import Settings
from ..model.errors import OfficeFailure, Problem
from .base import Harness
from .claude import ClaudeCode
from .codex import Codex
from .gemini import Gemini
from .opencode import OpenCode

# A sandbox hides ancestors, and then the first with a session variable wins. Codex sandboxes by
# default, and is often started from another agent's shell, whose variables it passes on.
HARNESSES: dict[str, Harness] = {harness.name: harness for harness in (Codex(), ClaudeCode(), Gemini(), OpenCode())}


def of(name: str | None) -> Harness:
    """For a name that we do not know, a harness that can do nothing."""
    return HARNESSES.get(name or "") or Harness()


def explained(problem: Problem, settings: Settings) -> Problem:
    """An office's failure, in other words if a sandbox is its cause."""
    advice = next(filter(None, (harness.confinement(settings) for harness in HARNESSES.values())), None)
    return OfficeFailure(advice) if advice else problem
