"""valxos-messenger uninstall"""

from .cli import Arguments, Command, Console, Flag


def run(arguments: Arguments, console: Console) -> int:
    from .cli import uninstalling

    return uninstalling.run(arguments, console)


COMMAND = Command(
    name="valxos-messenger uninstall",
    group="Setting up",
    summary="Undo what install did. The office and its mail stay.",
    usage="[--dry-run] [--harness NAME]",
    flags=(
        Flag("--dry-run", "", "show the changes, and make none"),
        Flag("--harness", "NAME", "unwire only this agent program, and leave the rest; may be repeated"),
        Flag("--launchd-unload", "", "stop the launchd services too, and disable those with the old labels"),
        Flag("--systemd-unload", "", "stop the systemd services too"),
    ),
    examples=("valxos-messenger uninstall --dry-run", "valxos-messenger uninstall --harness gemini"),
    run=run,
)
