"""valxos-messenger uninstall"""

import shlex
from collections.abc import Sequence

from ..host.settings import Settings
from ..model.record import Json
from ..upkeep import changes, doctor, installer, launchers
from ..upkeep.changes import Change
from ..upkeep.installer import Request
from ..upkeep.services import LAUNCHD, MANAGERS, SERVICES
from ..upkeep.wirings import WIRINGS
from .cli import Arguments, Command, Console, Flag, setup


def run(arguments: Arguments, console: Console) -> int:
    settings, dry, named = console.settings, arguments.has("--dry-run"), setup.named_wirings(arguments)
    control = setup.managers(arguments, "-unload")
    request = Request(wirings=named or list(WIRINGS.values()), only_wirings=bool(named), control=control)
    notes = [f"The office and its mail stay in {settings.paths.root}.", *_left_running(settings, request)]
    done = installer.uninstall(settings, request, dry=dry)
    notes += _to_restart(settings, request) if done else []
    ok = not any(change.is_blocked for change in done)
    verdict = "Nothing was changed." if dry else "Uninstalled." if ok else "Not all of it is undone: see above."
    console.show(
        lambda: {
            "ok": ok,
            "mode": "uninstall",
            "dry_run": dry,
            "changes": setup.as_data(done, dry=dry),
            "next_steps": notes,
            **_original_keys(request, done, dry=dry),
        },
        lambda style: (
            f"{setup.as_text(done, console, dry=dry)}\n\n{style('bold', verdict)}\n{setup.bullets(notes, style)}"
            if done
            else "Nothing is installed."
        ),
    )
    return 0 if ok or dry else 1


def _to_restart(settings: Settings, request: Request) -> list[str]:
    unwired = {wiring.name for wiring in request.wirings}
    with doctor.Visit(settings) as visit:
        names = [chair.short_id for chair in visit.live_chairs() if chair.session.harness in unwired]
    return [f"Restart these sessions, or they go on calling hooks that are gone: {', '.join(names)}."] if names else []


def _left_running(settings: Settings, request: Request) -> list[str]:
    program = shlex.quote(str(launchers.source_folder() / "valxos-messenger"))  # its link is about to go
    return [
        f"The services keep running until you log out: `{program} uninstall --{manager.name}-unload` stops them."
        for manager in MANAGERS.values()
        if manager not in request.control and not request.only_wirings
        if any(manager.is_installed(settings, each) and each.is_running(settings) for each in SERVICES)
    ]


def _original_keys(request: Request, done: Sequence[Change], *, dry: bool) -> Json:
    def paths(what: str | None, status: str) -> list[str]:
        return [change.path for change in done if what in (None, change.what) and change.status == status]

    removed, stopped = paths(None, changes.REMOVED), paths("service", changes.STOPPED)
    unprobed = next((change.detail for change in done if change.what == "old services"), None)
    return {
        "removed": [] if dry else removed,
        **({"would_remove": removed} if dry else {}),
        "kept": [{"name": c.path, "reason": c.detail} for c in done if c.status == changes.KEPT or c.is_blocked],
        "bootout": stopped,
        "unloaded": not dry and bool(request.control) and not paths("service", changes.FAILED),
        "legacy_disabled": [] if dry else paths("old service", changes.STOPPED),
        **({"legacy_disable_failed": failed} if (failed := paths("old service", changes.FAILED)) else {}),
        "legacy_probe": None if LAUNCHD not in request.control else "failed" if unprobed else "ok",
        "legacy_probe_detail": unprobed,
    }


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
