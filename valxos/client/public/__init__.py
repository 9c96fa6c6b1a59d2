"""The public Python API. What `valxos` exports from here works in every later release."""

from ...model.errors import Problem as Error
from .client import Client
from .results import Blocked, Event, Letter, Peer, Sent, Status, Waiting, Withdrawn
from .tasks import Attempt, Task

__all__ = ["Client", "Error"]
__all__ += ["Attempt", "Blocked", "Event", "Letter", "Peer", "Sent", "Status", "Task", "Waiting", "Withdrawn"]
