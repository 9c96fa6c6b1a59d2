"""The use cases. Every door calls these, so no two doors can disagree. They own the transactions."""

from .office import Office, Write

__all__ = ["Office", "Write"]
