"""How each harness is wired to the office: one module each."""

from . import pasted
from .base import Wiring
from .claude import Claude
from .codex import Codex
from .gemini import Gemini
from .opencode import OpenCode

__all__ = ["WIRINGS", "Wiring"]

WIRINGS: dict[str, Wiring] = {
    wiring.name: wiring for wiring in (Claude(), Codex(), Gemini(), OpenCode(), *pasted.CLIENTS)
}
