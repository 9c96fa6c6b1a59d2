"""The real clients, one module each."""

from .claude import Claude
from .codex import Codex
from .copilot import Copilot
from .gemini import Gemini
from .opencode import OpenCode
from .opencode2 import OpenCode2
from .pi import Pi

CLIENTS = {client.name: client for client in (Claude, Codex, Copilot, Gemini, OpenCode, OpenCode2, Pi)}
