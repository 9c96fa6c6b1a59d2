"""launchd agents, under the Node program's labels, and the services that came before those."""

import os
import plistlib
import re
import shlex
import sys
import time
from contextlib import suppress
from html import escape
from pathlib import Path
from xml.parsers.expat import ExpatError

from ...host import paths
from ...host.settings import Settings
from ...model.errors import Refusal
from .. import changes, programs
from ..changes import Change
from .base import Manager, Service, control

LEAVE_SECONDS = 25.0  # launchd kills a job 20 s after asking it to stop
_PRIVATE_FOLDERS = ("Documents", "Desktop", "Downloads")


class Launchd(Manager):
    name, template = "launchd", "launchd.plist"

    def label(self, service: Service) -> str:
        return f"com.valxos.messenger.{service.name}"

    def path(self, settings: Settings, service: Service) -> Path:
        return _plist(settings, self.label(service))

    def fields(self, settings: Settings, service: Service) -> dict[str, str]:
        log = _log(settings, service)
        command = [*programs.python(), "-m", f"{__package__}.keeper", log, *programs.messenger(*service.arguments)]
        return {
            "arguments": "\n".join(f"    <string>{escape(word, quote=False)}</string>" for word in command),
            "home": escape(paths.home(settings.env), quote=False),
            "log": escape(log, quote=False),
        }

    def variable(self, name: str, value: str) -> str:
        return f"    <key>{name}</key>\n    <string>{escape(value, quote=False)}</string>"

    def start(self, settings: Settings, service: Service, *, anew: bool) -> Change:
        label = self.label(service)
        bootstrap = _launchctl(settings, "bootstrap", _domain(), str(self.path(settings, service)))

        def make() -> None:
            if label not in _loaded(settings):
                control(settings, bootstrap)
            elif anew:
                _reload(settings, label, bootstrap)
            else:
                control(settings, _launchctl(settings, "kickstart", _domain(label)))  # it may have given up

        return Change(what="service", path=label, status=changes.STARTED, preview=shlex.join(bootstrap), make=make)

    def stop(self, settings: Settings, service: Service) -> Change:
        label = self.label(service)
        return Change(what="service", path=label, status=changes.STOPPED, make=lambda: _boot_out(settings, label))

    def advice(self, settings: Settings, service: Service) -> str:
        return f"read {_log(settings, service)}"

    def cautions(self, settings: Settings) -> list[str]:
        home = Path(paths.home(settings.env)).resolve()
        needed = [Path(each).resolve() for each in (sys.prefix, programs.PACKAGE, settings.paths.root)]
        remedy = "install with pipx or uv, and keep the office elsewhere"
        return [
            f"macOS may keep the services from reading {home / name}, which they need: {remedy}"
            for name in _PRIVATE_FOLDERS
            if any(path.is_relative_to(home / name) for path in needed)
        ]

    def clear_the_way(self, settings: Settings, *, force: bool) -> list[Change]:
        try:
            live = self.live_old_labels(settings)
        except Refusal as refusal:
            return [Change(what="old services", path="launchd", status=changes.FAILED, detail=str(refusal))]
        return [_retire(settings, label, force=force) for label in live]

    def old_plists(self, settings: Settings) -> list[str]:
        return [str(path) for label in _old_labels(settings) if (path := _plist(settings, label)).exists()]

    def live_old_labels(self, settings: Settings) -> list[str]:
        """Those that are loaded, or would be at the next login."""
        loaded, listing = _loaded(settings), control(settings, _launchctl(settings, "print-disabled", _domain()))
        disabled = re.findall(r'"([^"]+)"\s*=>\s*(?:disabled|true)', listing)
        labels = _old_labels(settings)
        return [each for each in labels if each in loaded or (each not in disabled and _plist(settings, each).exists())]

    def operator_in(self, settings: Settings, service: Service) -> str:
        """The Node installer kept the operator's name in a plist alone."""
        try:
            plist = plistlib.loads(self.path(settings, service).read_bytes())
            return str(plist["EnvironmentVariables"]["VALXOS_WEB_OPERATEUR"])
        except (OSError, ValueError, LookupError, TypeError, ExpatError):
            return ""


def _retire(settings: Settings, label: str, *, force: bool) -> Change:
    def make() -> None:
        _boot_out(settings, label)
        control(settings, _launchctl(settings, "disable", _domain(label)))

    if not force:
        detail = "it would run beside the new one: add --force to stop and disable it"
        return Change(what="old service", path=label, status=changes.CONFLICT, detail=detail)
    return Change(what="old service", path=label, status=changes.STOPPED, make=make)


def _reload(settings: Settings, label: str, bootstrap: list[str]) -> None:
    """`bootout` returns before the job has gone, and until then `bootstrap` fails."""
    with suppress(Refusal):  # it may be on its way out already
        _boot_out(settings, label)
    deadline = time.monotonic() + LEAVE_SECONDS
    while time.monotonic() < deadline:
        with suppress(Refusal):
            control(settings, bootstrap)
            return
        time.sleep(0.25)
    control(settings, bootstrap)


def _boot_out(settings: Settings, label: str) -> None:
    if label in _loaded(settings):
        control(settings, _launchctl(settings, "bootout", _domain(label)))


def _loaded(settings: Settings) -> list[str]:
    listing = control(settings, _launchctl(settings, "list"))
    return [line.split()[-1] for line in listing.splitlines() if line.strip()]


def _old_labels(settings: Settings) -> list[str]:
    if named := settings.env.get("VALXOS_LEGACY_LABELS"):
        return list(filter(None, named.split(":")))
    return [f"com.{programs.login_name()}.cc2cc-{name}" for name in ("facteur", "web")]


def _launchctl(settings: Settings, *arguments: str) -> list[str]:
    return [settings.env.get("VALXOS_MESSENGER_LAUNCHCTL") or "launchctl", *arguments]


def _domain(*label: str) -> str:
    return "/".join(["gui", str(os.getuid()), *label])


def _plist(settings: Settings, label: str) -> Path:
    return Path(paths.home(settings.env), "Library/LaunchAgents", f"{label}.plist")


def _log(settings: Settings, service: Service) -> str:
    return settings.paths.file("logs", f"{service.name}.log")
