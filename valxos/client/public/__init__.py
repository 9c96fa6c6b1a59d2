"""The public Python API. What `valxos` exports from here works in every later release."""

from ...model.errors import Problem as Error
from .client import Client
from .results import Blocked, Event, Letter, Peer, Sent, Status, Waiting
from .tasks import Attempt, Task

__all__ = ["Attempt", "Blocked", "Client", "Error", "Event", "Letter", "Peer", "Sent", "Status", "Task", "Waiting"]
