"""The commands: where this installation keeps them, and their links in `~/.local/bin`."""

import json
import os
import shlex
import shutil
import sys
import sysconfig
from importlib import metadata
from pathlib import Path

from ..host import paths
from ..host.settings import Settings
from ..model.errors import Refusal
from . import changes, programs
from .changes import Change
from .ledger import Ledger

DISTRIBUTION = "valxos-messenger"
_TOOL_MARKS = {"pipx_metadata.json": "pipx", "uv-receipt.toml": "uv"}


def names() -> list[str]:
    return sorted(metadata.distribution(DISTRIBUTION).entry_points.select(group="console_scripts").names)


def link_folder(settings: Settings) -> Path:
    return Path(paths.expand("~/.local/bin", settings.env))


def source_folder() -> Path:
    """A checkout's own scripts come first, as they mend its .venv when that is stale."""
    checkout = programs.PACKAGE.parent
    if Path(sys.prefix).resolve() == checkout.resolve() / ".venv" and (checkout / "bin" / DISTRIBUTION).exists():
        return checkout / "bin"
    scheme = sysconfig.get_preferred_scheme("user" if programs.in_user_site() else "prefix")
    return Path(sysconfig.get_path("scripts", scheme))


def install(settings: Settings, *, force: bool) -> list[Change]:
    ledger, folder, source = Ledger(settings), link_folder(settings), source_folder()
    return [_link(ledger, folder / name, source / name, force=force) for name in names()]


def uninstall(settings: Settings) -> list[Change]:
    ledger, folder = Ledger(settings), link_folder(settings)
    return [changes.remove_if("command", folder / name, ours=ledger.made_link(folder / name)) for name in names()]


def found_on_path(settings: Settings) -> Path | None:
    found = shutil.which("valxos-send", path=settings.env.get("PATH", ""))
    return Path(found) if found else None


def refuse_a_cache() -> None:
    """uvx and `pipx run` unpack into a cache, which is emptied sooner or later. Both tag it as one."""
    if cache := next((folder for folder in Path(sys.prefix).parents if (folder / "CACHEDIR.TAG").exists()), None):
        source = shlex.quote(_origin())
        raise Refusal(
            "throw-away",
            f"this copy runs from a cache ({cache}), so what is wired to it would break: run "
            f"`uv tool install {source}` or `pipx install {source}`, then `valxos-messenger install`",
        )


def _link(ledger: Ledger, path: Path, target: Path, *, force: bool) -> Change:
    if path.exists() and path.samefile(target):
        return Change(what="command", path=str(path), status=changes.UNCHANGED, target=str(target))
    ours, venv = ledger.made_link(path), Path(os.path.realpath(path)).parent.parent
    tool = next((tool for mark, tool in _TOOL_MARKS.items() if (venv / mark).exists()), None)
    if tool and path.exists() and not ours:
        return Change(what="command", path=str(path), status=changes.KEPT, detail=f"it is {tool}'s", target=str(target))
    return changes.link("command", path, target, force=force, ours=ours)


def _origin() -> str:
    """What to give an installer to get this very copy."""
    direct = json.loads(metadata.distribution(DISTRIBUTION).read_text("direct_url.json") or "{}")
    if vcs := direct.get("vcs_info"):
        revision = f"@{vcs['requested_revision']}" if "requested_revision" in vcs else ""
        return f"{vcs['vcs']}+{direct['url']}{revision}"
    return str(direct.get("url", DISTRIBUTION))
