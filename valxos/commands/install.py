"""valxos-messenger install"""

import shlex
from collections.abc import Sequence
from pathlib import Path

from .. import harnesses
from ..host import notifying
from ..host.settings import Settings
from ..model.address import POST_OFFICE, checked_name
from ..model.errors import BadInput
from ..model.record import Json
from ..model.wake import POLICIES
from ..upkeep import changes, doctor, installer, launchers, programs
from ..upkeep.changes import Change
from ..upkeep.findings import FAILED
from ..upkeep.installer import Request
from ..upkeep.wirings import PLUGIN, WIRINGS
from ..views import notifications
from . import uninstall
from .cli import Arguments, Command, Console, Flag, setup

_WAKE = {
    "auto": "mail wakes an idle session, except one that bypasses permission prompts, where a letter could start "
    "work that nobody approves. That one sees its mail at its next turn; `--wake always` wakes it too.",
    "always": "mail wakes every idle session, even one that bypasses permission prompts: there, any local agent's "
    "letter can start work that nobody approves.",
    "never": "mail wakes no session, whether or not it bypasses permission prompts. Each sees it at its next turn.",
}


def run(arguments: Arguments, console: Console) -> int:
    if arguments.has("--uninstall"):
        return uninstall.run(arguments, console)
    if stray := next(filter(arguments.has, ("--launchd-unload", "--systemd-unload")), None):
        raise BadInput(f"{stray} belongs to `valxos-messenger uninstall`")
    settings, dry, request = console.settings, arguments.has("--dry-run"), _request(arguments, console.settings)
    done = installer.install(settings, request, dry=dry)
    ok, steps = not any(change.is_blocked for change in done), _next_steps(settings, request, done, dry=dry)
    if request.notify and not dry and settings.notifier == request.notify:
        failure = notifying.deliver(settings, notifications.TEST)
        steps.insert(0, f"The test notification failed: {failure}." if failure else "A test notification was sent.")
    faults = None if dry else _faults(settings)
    console.show(
        lambda: {
            "ok": ok,
            "mode": "dry-run" if dry else "install",
            "harnesses": [wiring.name for wiring in request.wirings],
            "changes": setup.as_data(done, dry=dry),
            "next_steps": steps,
            **_original_keys(settings, request, done, dry=dry),
            "doctorVerdict": None if faults is None else not faults,
            "doctorError": "; ".join(faults or ()) or None,
        },
        lambda style: "\n\n".join(
            [
                setup.as_text(done, console, dry=dry),
                style("bold", _verdict(request, ok=ok, dry=dry)),
                setup.bullets([*(f"The doctor finds that {fault}." for fault in (ok and faults) or ()), *steps], style),
            ]
        ),
    )
    if not (ok or dry or console.as_text):
        first = next(change for change in done if change.is_blocked)
        console.warn(f"{first.path}: {first.detail.splitlines()[0]}")
    return 0 if ok or dry else 1


def _request(arguments: Arguments, settings: Settings) -> Request:
    (wake_for, wake), operator = _wake(arguments), arguments.get("--operator")
    if operator is not None and checked_name(operator).lower() == POST_OFFICE:
        raise BadInput(f"{operator} is the office's own name: choose another for --operator")
    wirings = setup.named_wirings(arguments) or [each for each in WIRINGS.values() if each.is_present(settings)]
    if arguments.has("--no-enable"):
        wirings = [PLUGIN.left_off() if each is PLUGIN else each for each in wirings]
    if arguments.has("--statusline"):
        if not any(each.name == PLUGIN.name for each in wirings):
            raise BadInput(f"--statusline is for {PLUGIN.title}: add --harness {PLUGIN.name}")
        wirings = [each.with_status_line() for each in wirings]
    write, control = setup.managers(arguments, "", "-load"), setup.managers(arguments, "-load")
    if len(write) > 1:
        raise BadInput("launchd and systemd would run the same services twice: choose one")
    force, notify = arguments.has("--force"), _notifier(arguments, settings)
    return Request(
        wirings=wirings,
        force=force,
        operator=operator,
        wake=wake,
        wake_for=wake_for,
        notify=notify,
        write=write,
        control=control,
    )


def _wake(arguments: Arguments) -> tuple[str | None, str | None]:
    """The harness that `--wake` names, if any, and the policy."""
    if (given := arguments.get("--wake")) is None:
        return None, None
    name, is_for_one, policy = given.strip().lower().rpartition("=")
    if is_for_one and not harnesses.of(name).name:
        known = ", ".join(sorted(each.name for each in harnesses.ALL))
        raise BadInput(f"--wake knows no harness {name[:40]!r}: use one of {known}")
    if policy not in POLICIES and (policy or not is_for_one):
        raise BadInput(f"--wake takes auto, always or never, not {policy[:40]!r}")
    return name or None, policy


def _notifier(arguments: Arguments, settings: Settings) -> str | None:
    if (line := arguments.get("--notify")) is None:
        return None
    notifying.command(line := line.strip(), settings)  # a bad one is refused before anything is changed
    return "" if line.lower() == "off" else line


def _verdict(request: Request, *, ok: bool, dry: bool) -> str:
    titles = ", ".join(wiring.title for wiring in request.wirings)
    if dry:
        return f"Nothing was changed. Without --dry-run, this sets up {titles}. Then:"
    if ok:
        return f"Set up for {titles}. Next:"
    return "Not all of it is installed: see above, then run this again. After that:"


def _next_steps(settings: Settings, request: Request, done: Sequence[Change], *, dry: bool) -> list[str]:
    steps = [step for wiring in request.wirings for step in wiring.next_steps(settings)]
    if launchers.found_on_path(settings) is None:
        folder = shlex.quote(str(launchers.link_folder(settings)))
        steps.insert(0, f'Put the commands on your PATH, in your shell\'s profile:\nexport PATH={folder}:"$PATH"')
    for manager in request.write:
        steps += [f"{caution}." for caution in manager.cautions(settings)]
        if manager not in request.control:
            steps.append(f"Start the services with `valxos-messenger install --{manager.name}-load`.")
        elif not dry and any(change.status == changes.STARTED for change in done):
            late = installer.not_up(settings)
            steps += [f"{manager.label(each)} is not running yet: {manager.advice(settings, each)}." for each in late]
            steps += manager.next_steps(settings)
    steps.append("`valxos-doctor` checks everything, and `valxos-messenger up` opens the operator's page.")
    return [*steps, *_wake_notes(settings, request)]


def _wake_notes(settings: Settings, request: Request) -> list[str]:
    filed = settings.as_filed()
    policy = request.wake if request.wake and not request.wake_for else filed.wake
    summary = f"The wake policy is {policy}: {_WAKE[policy]}"
    for harness in harnesses.ALL:
        if settings.filed_wake(harness.name) and policy not in ("never", filed.wake_of(harness.name)):
            summary += f" For {harness.title} alone it is {filed.wake_of(harness.name)}."
    own = settings.from_environment("WAKE")
    outranked = f"VALXOS_WAKE={own} outranks the office's policy for what this shell starts, and for that alone."
    return [outranked, summary] if own and own != policy else [summary]


def _faults(settings: Settings) -> list[str]:
    with doctor.Visit(settings) as visit:
        checks = doctor.examine(visit, [name for name in doctor.CHECKS if name not in doctor.SLOW])
    failed = [check for check in checks if check.status == FAILED]
    return [f"{check.detail} ({check.remedy})" if check.remedy else check.detail for check in failed]


def _original_keys(settings: Settings, request: Request, done: Sequence[Change], *, dry: bool) -> Json:
    links, old_link = [change for change in done if change.what == "command"], PLUGIN.old_link(settings)
    plugin = [change for change in done if change.what in ("plugin", "plugin link")]
    return {
        "repo": str(programs.PACKAGE),
        "pluginTarget": str(PLUGIN.link(settings)),
        "legacy_plugin_link": str(old_link) if old_link.is_symlink() or old_link.exists() else None,
        "pluginOk": bool(plugin) and not any(change.is_blocked for change in plugin),
        "cliLinks": [
            {"name": Path(c.path).name, "link": c.path, "source": c.target, "status": _link_status(c)} for c in links
        ],
        "linksOk": not any(change.is_blocked for change in links),
        "office": settings.paths.root,
        "launchd": _services(settings, request, done, "launchd", "plists", dry=dry),
        "systemd": _services(settings, request, done, "systemd", "units", dry=dry),
    }


def _link_status(change: Change) -> str:
    return "conflict" if change.is_blocked else "linked" if change.make else "already-linked"


def _services(settings: Settings, request: Request, done: Sequence[Change], name: str, key: str, *, dry: bool) -> Json:
    if not any(manager.name == name for manager in request.write):
        return {"requested": False}
    files = [change for change in done if change.what == f"{name} file"]
    started = [change for change in done if change.what == "service"]
    return {
        "requested": True,
        key: [{"label": Path(c.path).stem, "path": c.path, "status": c.status} for c in files],
        "loadCommands": [line for change in started for line in change.preview.splitlines()],
        "loaded": not dry and bool(started) and not any(change.is_blocked for change in files + started),
        "operator": installer.operator(settings, request),
    }


COMMAND = Command(
    name="valxos-messenger install",
    group="Setting up",
    summary="Create the office, link the commands, and wire the agent programs that are here. It can be run again.",
    usage="[--dry-run] [--harness NAME] [--wake POLICY]",
    flags=(
        Flag("--dry-run", "", "show the changes, and make none"),
        Flag("--force", "", "move aside what is in the way, such as the Node program's links"),
        Flag("--harness", "NAME", f"wire only this one: {', '.join(WIRINGS)}; may be repeated"),
        Flag("--wake", "POLICY", "who may be woken by mail: auto, always or never; NAME=POLICY for one harness"),
        Flag("--operator", "NAME", "your own name in the office (your login name)"),
        Flag("--notify", "COMMAND", "how to notify you: desktop, a command line, or off; it sends a test"),
        Flag("--statusline", "", "add a row to Claude Code's status line, beside your own"),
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
