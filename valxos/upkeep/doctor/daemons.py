"""Checks of what runs in the background. None of it is needed, so only a service is missed when it is down."""

import http.client
from collections.abc import Iterator
from contextlib import closing

from ...facteur import daemon
from ...host import singleton
from ...host.doorsettings import LOOPBACK, authority
from ...model.errors import Refusal
from ...views.text import span
from .. import changes, programs
from ..findings import FAILED, OK, UNKNOWN, WARNING, Finding
from ..services import LAUNCHD, MANAGERS, SERVICES, Manager, Service
from .visit import Visit

HTTP_SECONDS = 5.0


def facteur(visit: Visit) -> Iterator[Finding]:
    health, now = daemon.health(visit.paths), visit.now()
    if not health.running:
        yield Finding(OK, "not running; sessions with the plugin are woken without it")
    elif health.beat_at is None:
        yield Finding(UNKNOWN, "its lock is held, but it has finished no round", "ask again; if this stays, restart it")
    elif health.is_silent(now):
        silence = span(now - health.beat_at)
        yield Finding(FAILED, f"process {health.pid} holds its lock, but is silent for {silence}", "restart it")
    else:
        yield Finding(OK, f"running as process {health.pid}; its last heartbeat was {span(now - health.beat_at)} ago")


def web(visit: Visit) -> Iterator[Finding]:
    yield server(visit, "web", "the door") or Finding(OK, "not running; `valxos-messenger up` opens it")


def server(visit: Visit, lock: str, title: str) -> Finding | None:
    """Whether the holder of this lock answers over HTTP. None if nobody holds it."""
    if (note := singleton.note(visit.paths, lock)) is None:
        return None
    host, port = note.get("host", ""), note.get("port")
    if not (host in LOOPBACK and isinstance(port, int)):
        return Finding(UNKNOWN, f"{title} holds its lock, but its address is not on record", "ask again, or restart it")
    address = authority(host, port)
    if fault := _knock(address):
        detail = f"{title}, process {note.get('pid')}, holds its lock, but {address} {fault}"
        return Finding(FAILED, detail, "restart it")
    return Finding(OK, f"{title} answers at http://{address}/")


def services(visit: Visit) -> Iterator[Finding]:
    settings = visit.settings
    pairs = [(manager, service) for manager in MANAGERS.values() for service in SERVICES]
    found = [_service(visit, manager, each) for manager, each in pairs if manager.serves_this_office(settings, each)]
    for manager, service in pairs:
        if programs.is_the_node_program(changes.text_of(path := manager.path(settings, service))):
            remedy = f"run `valxos-messenger install --{manager.name}-load --force`"
            found.append(Finding(FAILED, f"{path} starts the Node program", remedy))
        elif manager.is_installed(settings, service) and not manager.serves_this_office(settings, service):
            remedy = f"if it should serve this one, run `valxos-messenger install --{manager.name}-load`"
            found.append(Finding(WARNING, f"{manager.label(service)} serves another office", remedy))
    for manager in MANAGERS.values():
        if any(manager.serves_this_office(settings, service) for service in SERVICES):
            found += [Finding.of(caution)._replace(status=WARNING) for caution in manager.cautions(settings)]
    if beside_ours(visit):
        found += _old_services(visit)
    yield from found or [Finding(OK, "none is installed for this office")]


def beside_ours(visit: Visit) -> bool:
    """Whether plists with the old labels lie beside ours."""
    ours = any(LAUNCHD.is_installed(visit.settings, service) for service in SERVICES)
    return ours and bool(LAUNCHD.old_plists(visit.settings))


def _service(visit: Visit, manager: Manager, service: Service) -> Finding:
    label, load = manager.label(service), f"run `valxos-messenger install --{manager.name}-load`"
    if not manager.runs_this_program(visit.settings, service):
        return Finding(FAILED, f"{label} was written by another installation", load)
    if not service.is_running(visit.settings):
        return Finding(FAILED, f"{label} is not running", f"{manager.advice(visit.settings, service)}, then {load}")
    return Finding(OK, f"{label} is running")


def _old_services(visit: Visit) -> list[Finding]:
    remedy = "run `valxos-messenger install --launchd-load --force`"
    try:
        live = LAUNCHD.live_old_labels(visit.settings)
    except Refusal as refusal:
        return [Finding(UNKNOWN, f"old services may run beside ours: {refusal}", remedy)]
    return [Finding(FAILED, f"the old service {label} is not disabled", remedy) for label in live]


def _knock(address: str) -> str | None:
    """With no token, so a refusal is the right answer."""
    try:
        with closing(http.client.HTTPConnection(address, timeout=HTTP_SECONDS)) as connection:
            connection.request("GET", "/")
            status = connection.getresponse().status
    except (OSError, http.client.HTTPException) as error:
        return f"does not answer ({error})"
    return f"answers {status}" if status >= 500 else None
