"""What the commands share: their declaration, the command line, output, and the process's edge."""

from .arguments import Arguments, Flag, absolute
from .command import Command
from .console import Console
from .edge import NO_ANSWER, launch

__all__ = ["NO_ANSWER", "Arguments", "Command", "Console", "Flag", "absolute", "launch"]
