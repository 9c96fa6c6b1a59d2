"""The use cases. Every door calls these, so no two doors can disagree. They own the transactions."""

from .. import lazy
from .office import Office, Write

__all__ = ["Office", "Write"]

lazy.defer(
    __name__, "abroad", "acknowledging", "cards", "finding", "plain", "posting", "reach", "reading", "tables", "waiting"
)
