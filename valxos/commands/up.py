"""valxos-messenger up"""

import os
import shlex
import shutil
from contextlib import ExitStack

from ..facteur.daemon import LOCK, Facteur
from ..facteur.journal import Journal
from ..host import daemon, doorsettings, singleton
from ..model.errors import Refusal
from ..upkeep import launchers
from ..upkeep.installer import default_name
from ..views.text import one_line
from ..web import browser, demo, door, passes
from .cli import Arguments, Command, Console, Flag, journal


def run(arguments: Arguments, console: Console) -> None:
    is_demo = arguments.has("--demo")
    with ExitStack() as stack:
        if is_demo:
            console.settings = stack.enter_context(demo.scratch_settings(os.environ))
        options = doorsettings.read(console.settings)
        for warning in (*options.warnings, *console.settings.ignored):
            console.warn(warning)
        operator = _operator(console)
        workers: list[daemon.Worker] = []
        place = _open_door(stack, console, options, workers, is_demo)
        _hire_facteur(stack, console, workers, is_demo)
        if is_demo:
            workers += [(peer.run, peer.stop) for peer in demo.cast(console.office, operator)]
        link = passes.new_link(console.settings.paths, place.host, place.port) if place else None
        console.say(_welcome(console, operator, link, is_demo))
        if link and arguments.has("--open"):
            browser.show(link)
        console.serve(*workers)
        if is_demo:  # its folder is gone before the console closes
            console.abandon_office()


def _operator(console: Console) -> str:
    if not console.settings.operator:
        doorsettings.save(console.settings, doorsettings.OPERATOR, default_name(console.settings))
    return doorsettings.operator(console.settings)


def _open_door(
    stack: ExitStack, console: Console, options: doorsettings.DoorSettings, workers: list[daemon.Worker], is_demo: bool
) -> door.Place | None:
    """Ours, or the one that is open already. Mail is carried with none."""
    try:
        place, worker = stack.enter_context(door.opened(console.office, options, demo=is_demo))
    except Refusal as refusal:
        if refusal.code not in ("already-running", "port-unavailable"):
            raise
        found = door.running(console.settings.paths)
        if found is None:
            console.warn(f"there is no page this time: {refusal}")
        return found
    workers.append(worker)
    return place


def _hire_facteur(stack: ExitStack, console: Console, workers: list[daemon.Worker], is_demo: bool) -> None:
    try:
        stack.enter_context(singleton.kept(console.office.paths, LOCK))
    except Refusal as refusal:
        if not workers:
            raise Refusal(refusal.code, f"{refusal}: `valxos-web --open` shows its page") from None
        console.warn(f"{refusal}, so this runs the page alone")
    else:
        # In the demo, its lines would scroll the link away.
        facteur = Facteur(console.office, Journal() if is_demo else journal.to_stderr(console))
        workers.append((facteur.run, facteur.stop))


def _welcome(console: Console, operator: str, link: str | None, is_demo: bool) -> str:
    style, root = console.style, console.settings.paths.root
    lines = [f"{style('bold', 'The demo office is open' if is_demo else 'The post office is open')}: {style('', root)}"]
    if link:
        lines.append(f"\nYour page, as {operator} (the link signs in once):\n  {style('bold', link)}")
    if is_demo:
        return "\n".join(
            [
                *lines,
                "\nIts five sessions are scripts, not models. Write to them from the page, or:",
                f"  VALXOS_MESSENGER_HOME={one_line(shlex.quote(root))} VALXOS_SELF=bo \\",
                f'    {_typed("valxos-send")} --to {demo.REVIEWER} --body "hello" --wait 10',
                "\nCtrl-C stops the demo, and throws its office away.",
            ]
        )
    reader = operator if link else "bo"
    lines += [
        "\nSend a first letter from another terminal:",
        f'  VALXOS_SELF=scout {_typed("valxos-send")} --to {reader} "hello"',
    ]
    lines += [] if link else [f"  VALXOS_SELF=bo {_typed('valxos-inbox')}"]
    return "\n".join([*lines, "\nCtrl-C closes it. The mail stays."])


def _typed(command: str) -> str:
    """In a fresh clone, nothing is on the PATH yet."""
    return command if shutil.which(command) else one_line(shlex.quote(str(launchers.source_folder() / command)))


COMMAND = Command(
    name="valxos-messenger up",
    group="Running",
    summary="Open the post office: create it if need be, and run the Facteur and your page until Ctrl-C.",
    usage="[--demo] [--open]",
    flags=(
        Flag("--demo", "", "use a throw-away office, in which five scripted sessions write, answer and work on tasks"),
        Flag("--open", "", "open the page in your browser"),
    ),
    examples=("valxos-messenger up", "valxos-messenger up --demo --open"),
    prints_text=True,
    run=run,
)
