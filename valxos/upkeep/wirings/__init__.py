"""How each harness is wired to the office: one module each."""

from .base import Wiring
from .claude import Claude

WIRINGS: dict[str, Wiring] = {wiring.name: wiring for wiring in (Claude(),)}
