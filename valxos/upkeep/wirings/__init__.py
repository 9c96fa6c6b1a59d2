"""How each harness is wired to the office: one module each."""

from . import pasted
from .base import Wiring
from .claude import Claude
from .codex import Codex
from .copilot import Copilot
from .gemini import Gemini
from .opencode import OpenCode
from .pi import Pi

__all__ = ["PLUGIN", "WIRINGS", "Wiring"]

PLUGIN = Claude()  # the one that is wired as a plugin, which the results of `install` and `doctor` describe
WIRINGS: dict[str, Wiring] = {
    wiring.name: wiring for wiring in (PLUGIN, Codex(), Gemini(), OpenCode(), Copilot(), Pi(), *pasted.CLIENTS)
}
