"""valxos-messenger install"""

from __future__ import annotations

from ..upkeep.wirings import WIRINGS
from .cli import Arguments, Command, Console, Flag


def run(arguments: Arguments, console: Console) -> None:
    dry, style = arguments.has("--dry-run"), console.style
    for change in WIRINGS["claude"].install(console.settings, force=arguments.has("--force")):
        if change.make and not dry:
            change.make()
        status = f"would be {change.status}" if dry and change.make else change.status
        console.say(f"{style('bold', change.what)} {style('', change.path)}: {status}")
        for line in change.detail.splitlines():
            console.say(f"  {style('dim', line)}")
    console.say("The allow rule lets a woken session use its mail tools without stalling at a permission prompt.")


COMMAND = Command(
    name="valxos-messenger install",
    group="Setting up",
    summary="Install the Claude Code plugin, and allow its mail tools.",
    usage="[--dry-run] [--force]",
    flags=(
        Flag("--dry-run", "", "show the changes, and make none"),
        Flag("--force", "", "move aside whatever is in the way"),
    ),
    examples=("valxos-messenger install --dry-run",),
    prints_text=True,
    run=run,
)
