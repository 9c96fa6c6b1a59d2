"""systemd user units. The journal takes their output, and bounds it."""

import os
import shlex
from contextlib import suppress
from pathlib import Path

from ...host.settings import Settings
from ...model.errors import Refusal
from .. import changes, ledger, programs
from ..changes import Change
from .base import Manager, Service, control

_NO_MANAGER = (
    "if there is no user bus, run `sudo loginctl enable-linger $USER` and log in again; "
    "without systemd, run `facteur --once` from cron"
)


class Systemd(Manager):
    name, template = "systemd", "systemd.service"

    def label(self, service: Service) -> str:
        return f"valxos-{service.name}"

    def path(self, settings: Settings, service: Service) -> Path:
        return ledger.xdg_folder(settings, "XDG_CONFIG_HOME", "~/.config") / "systemd/user" / self._unit(service)

    def fields(self, settings: Settings, service: Service) -> dict[str, str]:
        return {"title": service.title, "command": " ".join(map(_quoted, programs.messenger(*service.arguments)))}

    def variable(self, name: str, value: str) -> str:
        return f"Environment={_quoted(f'{name}={value}')}"

    def start(self, settings: Settings, service: Service, *, anew: bool) -> Change:
        unit = self._unit(service)
        steps = ["daemon-reload"], ["enable", unit], ["reset-failed", unit], ["restart" if anew else "start", unit]
        return self._run(settings, service, changes.STARTED, *steps)

    def stop(self, settings: Settings, service: Service) -> Change:
        return self._run(settings, service, changes.STOPPED, ["stop", self._unit(service)])

    def remove(self, settings: Settings, service: Service) -> list[Change]:
        """With the link that `systemctl enable` made, which would be left dangling."""
        unit = self.path(settings, service)
        enabled = unit.parent / "default.target.wants" / unit.name
        ours = self.is_installed(settings, service)
        return [changes.remove_if("systemd link", enabled, ours=ours), *super().remove(settings, service)]

    def advice(self, settings: Settings, service: Service) -> str:
        return f"read `journalctl --user -u {self._unit(service)}`"

    def next_steps(self, settings: Settings) -> list[str]:
        with suppress(Refusal):  # it also fails for a user who is not logged in and does not linger
            if "yes" in control(settings, ["loginctl", "show-user", str(os.getuid()), "--property=Linger"]):
                return []
        return ["Unless lingering is on, the services stop when you log out: run `loginctl enable-linger`."]

    def _unit(self, service: Service) -> str:
        return f"{self.label(service)}.service"

    def _run(self, settings: Settings, service: Service, status: str, *steps: list[str]) -> Change:
        commands = [["systemctl", "--user", *step] for step in steps]

        def make() -> None:
            for command in commands:
                try:
                    control(settings, command)
                except Refusal as refusal:
                    if "reset-failed" not in command:  # which fails on a unit that has never run
                        raise Refusal(refusal.code, f"{refusal}: {_NO_MANAGER}") from None

        preview = "\n".join(map(shlex.join, commands))
        return Change(what="service", path=self.label(service), status=status, preview=preview, make=make)


def _quoted(word: str) -> str:
    return '"' + word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%") + '"'
