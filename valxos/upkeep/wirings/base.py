"""What the installer and the doctor ask of each harness. None of these methods changes anything."""

from ...host.settings import Settings
from ..changes import Change
from ..findings import Finding


class Wiring:
    name = ""  # as `--harness` takes it
    title = ""

    def is_present(self, settings: Settings) -> bool:
        """Whether a bare `install` should wire it."""
        return False

    def with_status_line(self) -> "Wiring":
        """The same wiring, with our row in the status line if the harness has one."""
        return self

    def install(self, settings: Settings, *, force: bool) -> list[Change]:
        """What stands in the way is a change too, with a status that says so: it must not stop the rest."""
        return []

    def uninstall(self, settings: Settings) -> list[Change]:
        """Asked of every harness, wired or not."""
        return []

    def next_steps(self, settings: Settings) -> list[str]:
        """What only the user may do, such as trusting hooks or pasting a block. A step may span lines."""
        return []

    def checks(self, settings: Settings) -> list[Finding]:
        """Empty if it was never wired."""
        return []
