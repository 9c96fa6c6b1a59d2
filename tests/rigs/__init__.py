"""Drive the real coding agents, offline, against a scripted stand-in model.

    def test_a_session_adds(rig):  # the fixture of tests/real/
        ada = rig.claude.terminal()
        ada.on("PLEASE-ADD", shell("echo SUM=$((40 + 2))"))
        ada.prompt("PLEASE-ADD")
        ada.wait_for("SUM=42")

A first request carries the client's own long preamble, so use markers rather than ordinary words.
"""

from tests.support.waiting import wait_until

from .model.steps import call, mcp, pause, say, shell
from .rig import Rig

__all__ = ["Rig", "call", "mcp", "pause", "say", "shell", "wait_until"]
