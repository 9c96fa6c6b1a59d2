"""valxos-messenger install"""

from ..model.errors import BadInput
from . import uninstall
from .cli import Arguments, Command, Console, Flag


def run(arguments: Arguments, console: Console) -> int:
    if arguments.has("--uninstall"):
        return uninstall.run(arguments, console)
    if stray := next(filter(arguments.has, ("--launchd-unload", "--systemd-unload")), None):
        raise BadInput(f"{stray} belongs to `valxos-messenger uninstall`")
    from .cli import installing

    return installing.run(arguments, console)


COMMAND = Command(
    name="valxos-messenger install",
    group="Setting up",
    summary="Create the office, link the commands, and wire the agent programs that are here. It can be run again.",
    usage="[--dry-run] [--harness NAME] [--wake POLICY]",
    flags=(
        Flag("--dry-run", "", "show the changes, and make none"),
        Flag("--force", "", "move aside what is in the way, such as the Node program's links"),
        Flag("--harness", "NAME", "wire only this one: claude, codex, gemini, opencode…; may be repeated"),
        Flag("--wake", "POLICY", "who may be woken by mail: auto, always or never"),
        Flag("--operator", "NAME", "your own name in the office (your login name)"),
        Flag("--no-enable", "", "leave the Claude Code plugin off if you have turned it off"),
        Flag("--launchd", "", "write macOS services for the Facteur and the web door"),
        Flag("--launchd-load", "", "write them, and start them"),
        Flag("--systemd", "", "write systemd user units for the same"),
        Flag("--systemd-load", "", "write them, and start them"),
        Flag("--uninstall", "", "the same as `valxos-messenger uninstall`"),
        Flag("--launchd-unload", "", "with --uninstall: stop the launchd services too"),
        Flag("--systemd-unload", "", "with --uninstall: stop the systemd services too"),
    ),
    examples=("valxos-messenger install --dry-run", "valxos-messenger install --harness codex --wake never"),
    run=run,
)
