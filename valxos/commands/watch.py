"""valxos-messenger watch"""

import os
import select
import signal
from collections.abc import Iterator
from contextlib import closing

from ..client import person
from ..host import daemon, files, worktree
from ..model.address import checked_address, split_addresses
from ..model.errors import BadInput
from ..model.operator_view import Board, Focus, Happening
from ..views.terminal import board as terminal
from ..views.text import as_json, local_time, one_line
from ..views.wire import watch as wire
from .cli import Arguments, Command, Console, Flag

Looks = Iterator[tuple[Board, list[Happening]]]

# Take the other screen, hide the cursor and wrap no line; and undo that.
_ENTER, _LEAVE = b"\x1b[?1049h\x1b[?25l\x1b[?7l", b"\x1b[?7h\x1b[?25h\x1b[?1049l"


def run(arguments: Arguments, console: Console) -> None:
    focus = _focus(arguments)
    on_screen = console.as_text and os.isatty(1) and os.environ.get("TERM") != "dumb"
    daemon.ignore_ctrl_z()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with closing(person.watch(console.clerk, focus, recall=on_screen)) as looks:
        (_draw if on_screen else _print)(looks, console)


def _focus(arguments: Arguments) -> Focus:
    names = [checked_address(name) for given in arguments.every("--name") for name in split_addresses(given) or [""]]
    if not arguments.has("--repo"):
        return Focus(names=tuple(names))
    folder = arguments.folder("--repo", ".")
    if not (os.path.isdir(folder) and (repository := worktree.around(folder).repository)):
        raise BadInput(f"{folder} is in no git repository: give --repo a folder of one")
    return Focus(names=tuple(names), repository=repository)


def _draw(looks: Looks, console: Console) -> None:
    board, traffic = next(looks)  # a refusal must not be lost with the other screen
    files.write_all(1, _ENTER)
    try:
        while True:
            size = os.get_terminal_size(1)
            lines = terminal.screen(board, traffic, console.style.at_width(size.columns or 80), size.lines or 24)
            # Each line is cleared before it is drawn: afterwards, a full one would lose its last character.
            frame = "\x1b[H\x1b[K" + "\n\x1b[K".join(lines) + ("\n\x1b[J" if len(lines) < size.lines else "")
            files.write_all(1, frame.encode(errors="replace"))
            board, news = next(looks)
            traffic = (traffic + news)[-person.RECENT_EVENTS :]
    finally:
        files.write_all(1, _LEAVE)


def _print(looks: Looks, console: Console) -> None:
    last = Board(now=0)
    for board, news in looks:
        for each in news:
            console.say(terminal.happening(each, console.style) if console.as_text else as_json(wire.happening(each)))
        for change in wire.changes(last, board):
            words = f"{local_time(board.now)[-8:]} {change.get('address', change['event'])} {change['text']}"
            console.say(one_line(words) if console.as_text else as_json(change))
        last = board
        _check_reader()


def _check_reader() -> None:
    """In a quiet office no write would fail, and `watch | head` would never end."""
    output = select.poll()
    output.register(1, select.POLLOUT)
    if any(happened & (select.POLLERR | select.POLLHUP) for _, happened in output.poll(0)):
        raise BrokenPipeError


COMMAND = Command(
    name="valxos-messenger watch",
    group="Teamwork",
    summary="Show the office live: who is working, idle or blocked, and each letter as it moves. It marks nothing.",
    usage="[--name NAME] [--repo DIR]",
    details="It is for the operator, or a shell outside any session. In a pipe it prints JSON Lines. Ctrl-C ends it.",
    flags=(
        Flag("--name", "NAME", "only what concerns this name; may be repeated"),
        Flag("--repo", "DIR", "only the names that work in this folder's repository"),
    ),
    examples=("valxos-messenger watch --repo .", "valxos-messenger watch --name api | jq -r .text"),
    run=run,
)
