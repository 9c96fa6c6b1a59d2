"""Checks of what runs in the background. None of it is needed, so only a service is missed when it is down."""

from __future__ import annotations

import http.client
import json
from collections.abc import Iterator
from pathlib import Path

from ...facteur import daemon
from ...model.errors import Refusal
from ...views.text import span
from .. import changes, programs
from ..checks import FAILED, OK, UNKNOWN
from ..services import LAUNCHD, MANAGERS, SERVICES, Manager, Service
from .visit import Finding, Visit

MISSED_BEATS = 3
HTTP_SECONDS = 5.0


def facteur(visit: Visit) -> Iterator[Finding]:
    health = daemon.health(visit.paths)
    if not health.running:
        yield Finding(OK, "not running; sessions with the plugin are woken without it")
    elif health.beat_at is None or health.beat_every is None:
        yield Finding(UNKNOWN, "its lock is held, but it has finished no round", "ask again; if this stays, restart it")
    elif (silence := visit.now() - health.beat_at) > MISSED_BEATS * max(
        health.beat_every, visit.settings.rules.look_every
    ):
        yield Finding(FAILED, f"process {health.pid} holds its lock, but is silent for {span(silence)}", "restart it")
    else:
        yield Finding(OK, f"running as process {health.pid}; its last heartbeat was {span(silence)} ago")


def web(visit: Visit) -> Iterator[Finding]:
    (door,) = (service for service in SERVICES if service.name == "web")
    if not door.is_running(visit.settings):
        yield Finding(OK, "not running; `valxos-messenger up` opens it")
        return
    try:
        note = json.loads(changes.text_of(Path(visit.paths.file("run", "web.json"))))
        host, port = {"127.0.0.1": "127.0.0.1", "::1": "[::1]"}[note["host"]], int(note["port"])
    except (ValueError, LookupError, TypeError):
        yield Finding(UNKNOWN, "its lock is held, but its address is not on record", "ask again, or restart it")
        return
    if fault := knock(f"{host}:{port}"):
        yield Finding(FAILED, f"process {note.get('pid')} holds its lock, but {host}:{port} {fault}", "restart it")
    else:
        yield Finding(OK, f"http://{host}:{port}/ answers")


def services(visit: Visit) -> Iterator[Finding]:
    settings = visit.settings
    pairs = [(manager, service) for manager in MANAGERS.values() for service in SERVICES]
    found = [_service(visit, *pair) for pair in pairs if pair[0].serves_this_office(settings, pair[1])]
    for manager, service in pairs:
        if programs.is_the_node_program(changes.text_of(path := manager.path(settings, service))):
            remedy = f"run `valxos-messenger install --{manager.name}-load --force`"
            found.append(Finding(FAILED, f"{path} starts the Node program", remedy))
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


def knock(address: str) -> str | None:
    """With no token, so a refusal is the right answer."""
    connection = http.client.HTTPConnection(address, timeout=HTTP_SECONDS)
    try:
        connection.request("GET", "/")
        status = connection.getresponse().status
    except (OSError, http.client.HTTPException) as error:
        return f"does not answer ({error})"
    finally:
        connection.close()
    return f"answers {status}" if status >= 500 else None
