"""The real clients, one module each."""

from .claude import Claude
from .codex import Codex
from .gemini import Gemini
from .opencode import OpenCode
from .opencode2 import OpenCode2
from .pi import Pi

CLIENTS = {client.name: client for client in (Claude, Codex, Gemini, OpenCode, OpenCode2, Pi)}
