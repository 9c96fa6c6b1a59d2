"""What the plain tests share: the commands as processes, a stand-in session, and an MCP client."""

from .clock import Clock
from .commands import BIN, Done, run, start
from .guichet import Guichet
from .session import Session
from .waiting import wait_until

__all__ = ["BIN", "Clock", "Done", "Guichet", "Session", "run", "start", "wait_until"]
