"""What the installer and the doctor ask of each harness. None of these methods changes anything."""

from ...host.settings import Settings
from ..changes import Change
from ..findings import Finding


class Wiring:
    name = ""  # as `--harness` takes it
    title = ""
    tool_event = ""  # the name of the hook event that follows a tool call
    home_spellings: tuple[str, ...] = ()  # what it replaces with the home folder, in a command line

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

    def wired_server(self, settings: Settings) -> list[str] | None:
        """The command line of our MCP server, as its config has it now."""
        return None

    def wired_hook(self, settings: Settings) -> list[str] | None:
        """The same for our hook at `tool_event`, with the shell through which it is run."""
        return None

    def checks(self, settings: Settings) -> list[Finding]:
        """Empty if it was never wired."""
        return []
