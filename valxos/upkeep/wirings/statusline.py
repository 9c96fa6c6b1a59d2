"""Our row in Claude Code's status line. There is one slot, so the user's own command follows ours on a new line."""

from ...harnesses import DIRECT
from ...host import statusline
from ...host.settings import Settings
from ...model.record import Json
from .. import programs
from ..configs import Config, json_edit

REFRESH_SECONDS = 5  # with none, an idle session never draws its line again
_OUR_REFRESH = " # and refreshInterval"


def added_to(config: Config, settings: Settings, *, wanted: bool) -> Config:
    """The same edit of the user's settings, and our row too. One that is there already is kept up to date."""
    add_row = json_edit(lambda values: _add(values, settings) if wanted or _is_in(values) else None)
    what = f"{config.what} and status line" if wanted else config.what
    return config.replace(what=what, add=lambda text: add_row(config.add(text)))


def _add(config: Json, settings: Settings) -> None:
    entry = config["statusLine"] = config.get("statusLine") or {"type": "command"}
    ours, theirs = _split(entry)
    line = statusline.shell_line(settings.paths, DIRECT.pid_variable, programs.messenger("statusline"))
    if ours.endswith(_OUR_REFRESH) or "refreshInterval" not in entry:
        line += _OUR_REFRESH
    entry["command"] = f"{line}\n{theirs}" if theirs else line
    entry.setdefault("refreshInterval", REFRESH_SECONDS)


def remove(config: Json) -> None:
    if not _is_in(config):
        return
    entry = config["statusLine"]
    ours, entry["command"] = _split(entry)
    if not entry["command"]:
        del config["statusLine"]
    elif ours.endswith(_OUR_REFRESH) and entry.get("refreshInterval") == REFRESH_SECONDS:
        del entry["refreshInterval"]


def _is_in(config: Json) -> bool:
    return isinstance(entry := config.get("statusLine"), dict) and bool(_split(entry)[0])


def _split(entry: Json) -> tuple[str, str]:
    """Our line of the command, and the user's."""
    command = str(entry.get("command", ""))
    first, _, rest = command.partition("\n")
    return (first, rest) if first.startswith("vx=") and programs.is_ours(first) else ("", command)
