"""The table of services, and what launchd and systemd have in common."""

import os
import shlex
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path
from string import Template

from ...harnesses import DIRECT
from ...host import paths, processes, singleton
from ...host.settings import Settings
from ...model.errors import Refusal
from ...model.link import SERVER_LOCK
from ...model.record import Record
from .. import changes, programs
from ..changes import Change

MARK = "written by valxos-messenger install"  # the Node program's plists bear it too
CONTROL_SECONDS = 30
_CARRIED_IF_SET = ("VALXOS_LINK_PORT", "VALXOS_POSTMASTER", "XDG_STATE_HOME")


class Service(Record):
    name: str  # of its lock, its log, and the end of its label
    title: str
    arguments: tuple[str, ...]  # of valxos-messenger
    is_wanted: Callable[[Settings], bool] | None = None  # None: always

    def is_running(self, settings: Settings) -> bool:
        return singleton.is_held(settings.paths, self.name)

    def predates(self, settings: Settings, file: Path) -> bool:
        """Whether it is running, and was started before this file was last written."""
        pid = (singleton.note(settings.paths, self.name) or {}).get("pid")
        started = processes.start_time(pid) if pid else None
        return started is not None and file.exists() and started + 1 < file.stat().st_mtime  # starts are to a second


SERVICES = (
    Service(name="facteur", title="the Facteur", arguments=("facteur",)),
    Service(name="web", title="the web door", arguments=("web",)),
    Service(
        name=SERVER_LOCK,
        title="the link server",
        arguments=("link", "serve"),
        is_wanted=lambda settings: bool(settings.get("LINK_PORT")),
    ),
)


class Manager:
    name = ""  # as in its flag
    template = ""

    def label(self, service: Service) -> str:
        raise NotImplementedError

    def path(self, settings: Settings, service: Service) -> Path:
        raise NotImplementedError

    def fields(self, settings: Settings, service: Service) -> dict[str, str]:
        """What goes into the template, quoted."""
        raise NotImplementedError

    def variable(self, name: str, value: str) -> str:
        """How the file sets one variable."""
        raise NotImplementedError

    def start(self, settings: Settings, service: Service, *, anew: bool) -> Change:
        """With `anew` its file has changed, so one that is running is restarted."""
        raise NotImplementedError

    def stop(self, settings: Settings, service: Service) -> Change:
        raise NotImplementedError

    def advice(self, settings: Settings, service: Service) -> str:
        """Where to learn why it is not running."""
        raise NotImplementedError

    def cautions(self, settings: Settings) -> list[str]:
        """What may keep a service from running, each as "cause: remedy"."""
        return []

    def clear_the_way(self, settings: Settings, *, force: bool) -> list[Change]:
        """What must end before ours may start."""
        return []

    def next_steps(self, settings: Settings) -> list[str]:
        return []

    def render(self, settings: Settings, service: Service) -> str:
        variables = environment(settings)
        if not all(text.isprintable() for text in (*variables.values(), *programs.python())):
            raise Refusal("bad-path", "a service cannot hold a path with a control character or a byte that is no text")
        return Template((programs.PACKAGE / "plists" / self.template).read_text(encoding="utf-8")).substitute(
            self.fields(settings, service),
            label=self.label(service),
            environment="\n".join(self.variable(*each) for each in variables.items()),
        )

    def is_installed(self, settings: Settings, service: Service) -> bool:
        text = changes.text_of(self.path(settings, service))
        return MARK in text and not programs.is_the_node_program(text)

    def serves_this_office(self, settings: Settings, service: Service) -> bool:
        line = self.variable("VALXOS_MESSENGER_HOME", settings.paths.root)
        return self.is_installed(settings, service) and line in changes.text_of(self.path(settings, service))

    def runs_this_program(self, settings: Settings, service: Service) -> bool:
        text = changes.text_of(self.path(settings, service))
        return all(value in text for value in self.fields(settings, service).values())

    def write(self, settings: Settings, service: Service, *, force: bool) -> Change:
        path, text = self.path(settings, service), self.render(settings, service)
        change = changes.write_file(f"{self.name} file", path, text, mark=MARK, force=force)
        if programs.is_the_node_program(changes.text_of(path)):
            return changes.displace(change, force=force, owner="the Node program's service")
        return change.replace(preview=text) if change.status == changes.CREATED else change

    def remove(self, settings: Settings, service: Service) -> list[Change]:
        ours = self.is_installed(settings, service)
        return [changes.remove_if(f"{self.name} file", self.path(settings, service), ours=ours)]


def wanted(settings: Settings) -> list[Service]:
    return [service for service in SERVICES if service.is_wanted is None or service.is_wanted(settings)]


def environment(settings: Settings) -> dict[str, str]:
    """A service manager passes on nothing from the user's shell."""
    folders = [folder for folder in settings.env.get("PATH", os.defpath).split(":") if folder.startswith("/")]
    variables = {
        "HOME": paths.home(settings.env),
        "PATH": ":".join(dict.fromkeys(folders)),  # ringing some harnesses runs their own command
        "VALXOS_MESSENGER_HOME": settings.paths.root,
        "VALXOS_HOUSES": settings.get("HOUSES") or ":".join(DIRECT.houses(settings)),
    }
    if settings.env.get(DIRECT.house_variable, "").strip():
        variables[DIRECT.house_variable] = DIRECT.own_house(settings)
    return variables | {name: value for name in _CARRIED_IF_SET if (value := settings.env.get(name))}


def control(settings: Settings, command: Sequence[str]) -> str:
    """Run a service manager's own command, and give its output."""
    try:
        done = subprocess.run(
            command, env=settings.env, stdin=subprocess.DEVNULL, capture_output=True, timeout=CONTROL_SECONDS
        )
    except OSError as error:
        raise Refusal("service-failure", f"cannot run {command[0]} ({error.strerror})") from None
    except subprocess.TimeoutExpired:
        raise Refusal("service-failure", f"`{shlex.join(command)}` gave no answer in {CONTROL_SECONDS} s") from None
    if done.returncode:
        said = " ".join((done.stderr or done.stdout).decode(errors="replace").split()) or f"exit {done.returncode}"
        raise Refusal("service-failure", f"`{shlex.join(command)}` failed ({said[:300]})")
    return done.stdout.decode(errors="replace")
