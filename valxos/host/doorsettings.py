"""The door's settings. They are read once, and checked before anything is opened."""

import os
import re
import stat

from ..model.address import POST_OFFICE, is_name
from ..model.errors import BadInput
from ..model.record import Record
from . import envfile
from .settings import WEB_FILE, Settings

LOOPBACK = ("127.0.0.1", "::1")
DEFAULT_PORT = 8790
OPERATOR = "VALXOS_WEB_OPERATOR"
TOKEN = "VALXOS_WEB_JETON"  # a token that we make keeps the French name, as scripts look it up in the file
_AUTHORITY = r"(\[[0-9a-f:]+\]|[a-z0-9_]([a-z0-9_.-]*[a-z0-9])?)(:\d{1,5})?"


class DoorSettings(Record):
    host: str
    port: int
    framers: tuple[str, ...]  # the origins that may frame the page
    proxies: tuple[str, ...]  # each `name[:port]`, perhaps with its scheme
    warnings: tuple[str, ...]


def read(settings: Settings) -> DoorSettings:
    host = settings.get("WEB_HOST") or LOOPBACK[0]
    if host not in LOOPBACK:
        raise BadInput(
            f"{settings.variable('WEB_HOST')}={host[:80]} is refused: the door listens on 127.0.0.1 or ::1 only; "
            "reach it from elsewhere through an SSH tunnel or a proxy"
        )
    port = settings.get("WEB_PORT") or str(DEFAULT_PORT)
    if not is_port(port):
        raise BadInput(f"VALXOS_WEB_PORT={port[:80]} is no port: use 1 to 65535, or 0 for any free one")
    proxies = _words(settings.get("WEB_PROXY"))
    if bad := _first_unlike(f"(https?://)?{_AUTHORITY}", proxies):
        raise BadInput(f"VALXOS_WEB_PROXY holds {bad[:80]!r}: write each entry like https://post.example.org")
    framers, warnings = _words(settings.get("WEB_FRAME_ANCESTORS")), []
    if bad := _first_unlike(f"https?://{_AUTHORITY}", framers):
        variable = settings.variable("WEB_FRAME_ANCESTORS")
        warnings.append(f"{variable} is ignored, as {bad[:80]!r} is not a bare http(s) origin")
        framers = ()
    return DoorSettings(host=host, port=int(port), framers=framers, proxies=proxies, warnings=tuple(warnings))


def is_port(text: str) -> bool:
    return bool(re.fullmatch(r"[0-9]{1,5}", text)) and int(text) <= 65535


def authority(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def operator(settings: Settings) -> str:
    """The operator's name. It is pinned, so that an edit to the file cannot unseat a running door."""
    name = settings.operator
    if not name:
        raise BadInput(
            f"no operator is named: run `valxos-messenger up` once, or set {OPERATOR} to your name, "
            f"in the environment or in {settings.paths.file(WEB_FILE)}"
        )
    if not is_name(name) or name.lower() == POST_OFFICE:
        variable = settings.variable("WEB_OPERATOR")
        raise BadInput(f"{variable}={name[:80]!r} cannot be the operator: use letters, digits, '_', '.' or '-'")
    settings.env[OPERATOR] = name
    return name


def save(settings: Settings, key: str, value: str) -> None:
    settings.paths.folder()
    envfile.put(settings.paths.file(WEB_FILE), key, value)


def token(settings: Settings) -> str:
    """The lasting secret, made if need be. Hold the door's lock."""
    path = settings.paths.file(WEB_FILE)
    if not (found := settings.get("WEB_TOKEN")):
        save(settings, TOKEN, found := os.urandom(32).hex())
    elif not settings.from_environment("WEB_TOKEN") and stat.S_IMODE(os.stat(path).st_mode) & 0o077:
        os.chmod(path, 0o600)
    return found


def _words(text: str) -> tuple[str, ...]:
    return tuple(word.removesuffix("/") for word in text.lower().replace(",", " ").split())


def _first_unlike(pattern: str, words: tuple[str, ...]) -> str | None:
    return next((word or "/" for word in words if not re.fullmatch(pattern, word)), None)
