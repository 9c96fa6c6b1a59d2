"""The public Python API. What `valxos` exports from here works in every later release."""

from ...model.errors import Problem as Error
from .client import Client
from .results import Blocked, Event, Letter, Peer, Sent, Status, Waiting

__all__ = ["Blocked", "Client", "Error", "Event", "Letter", "Peer", "Sent", "Status", "Waiting"]
