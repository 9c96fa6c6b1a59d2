"""The agent programs that we know. Each is one module, and nothing else asks which one it has."""

from .base import Harness
from .claude import ClaudeCode

HARNESSES: dict[str, Harness] = {harness.name: harness for harness in (ClaudeCode(),)}


def of(name: str | None) -> Harness:
    """For a name that we do not know, a harness that can do nothing."""
    return HARNESSES.get(name or "") or Harness()
