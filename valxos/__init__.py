"""VALXOS Messenger: a post office for coding agents.

The names in `__all__` are public, and docs/python.md describes them. Every module below this one is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "2.0.0"
__all__ = ["Client", "Error"]
__all__ += ["Attempt", "Blocked", "Event", "Letter", "Peer", "Sent", "Status", "Task", "Waiting", "Withdrawn"]

if TYPE_CHECKING:
    from .client.public import (
        Attempt,
        Blocked,
        Client,
        Error,
        Event,
        Letter,
        Peer,
        Sent,
        Status,
        Task,
        Waiting,
        Withdrawn,
    )
else:

    def __getattr__(name: str) -> object:
        """Every command and hook loads this file, and none of them needs these."""
        if name not in __all__:
            raise AttributeError(f"module 'valxos' has no attribute {name!r}")
        return getattr(import_module("valxos.client.public"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
