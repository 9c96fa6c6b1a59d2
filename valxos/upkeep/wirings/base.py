"""What the installer and the doctor ask of each harness."""

from __future__ import annotations

from ...host.settings import Settings
from ..changes import Change
from ..checks import Check


class Wiring:
    name = ""  # as `--harness` takes it
    title = ""

    def is_present(self, settings: Settings) -> bool:
        """Whether a bare `install` should wire it."""
        return False

    def install(self, settings: Settings, *, force: bool) -> list[Change]:
        """Work out the changes, and make none."""
        return []

    def uninstall(self, settings: Settings) -> list[Change]:
        return []

    def next_steps(self, settings: Settings) -> list[str]:
        """What only the user may do, such as trusting hooks or pasting a block."""
        return []

    def checks(self, settings: Settings) -> list[Check]:
        """Empty if it was never wired."""
        return []
