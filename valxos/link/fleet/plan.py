"""A fleet's folder. `_fleet.json` is the truth, and every other file there is written from it."""

import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from typing import TypeVar
from urllib.parse import urlsplit

from filelock import BaseFileLock, FileLock
from pydantic import Field, ValidationError

from ...host import files
from ...model.errors import BadInput, Refusal
from ..access import secret as secrets
from ..exchange.packets import OfficeName, Part
from ..http.transport import is_loopback

FILE = "_fleet.json"  # no office's name starts so
ROUTE_OFFSET = 2000  # nodes talk to each other on this port above their own, as NATS's 6222 is to its 4222
OLDEST, SYNCS_FROM, SAFE_FROM = (2, 9, 0), (2, 10, 0), (2, 10, 27)

_NODE = r"(?:[a-z0-9._-]+|\[[0-9a-f:]+\]):[1-9][0-9]{0,4}"

Kind = TypeVar("Kind", bound=Part)


class Tls(Part):
    """Paths, which must be the same on every node."""

    cert: str
    key: str
    ca_file: str


class Credential(Part):
    """All that one office needs to join."""

    name: OfficeName
    url: str = Field(pattern=f"^((nats|tls)://{_NODE},?)+$")  # of every node
    secret: secrets.Secret = Field(repr=False)
    ca: str | None = None  # the certificate itself


class Plan(Part):
    nodes: tuple[str, ...]
    store: str
    version: tuple[int, int, int]
    tls: Tls | None = None
    ca: str | None = None
    admin: secrets.Secret = Field(repr=False)
    route: secrets.Secret = Field(repr=False)
    offices: dict[OfficeName, secrets.Secret] = Field(repr=False)

    @property
    def url(self) -> str:
        return ",".join(f"{'tls' if self.tls else 'nats'}://{node}" for node in self.nodes)

    def credential(self, name: str) -> Credential:
        return Credential(name=name, url=self.url, secret=self.offices[name], ca=self.ca)


def read(folder: str) -> Plan:
    if not os.path.lexists(path := os.path.join(folder, FILE)):
        raise Refusal("no-fleet", f"{folder} holds no fleet: make one with `valxos-messenger fleet init`")
    return load(Plan, path, "is damaged: put back a copy of it")


def load(kind: type[Kind], path: str, complaint: str) -> Kind:
    if (data := files.read_small(path)) is None:
        raise BadInput(f"cannot read {path}: check its name, and that it is yours to read", "bad-fleet-file")
    try:
        return kind.model_validate_json(files.decode(data, path))
    except ValidationError:
        raise BadInput(f"{path} {complaint}", "bad-fleet-file") from None


def locked(folder: str) -> BaseFileLock:
    """A script may add many offices at once."""
    return FileLock(os.path.join(folder, "_fleet.lock"), mode=0o600)


def checked_nodes(typed: Sequence[str], tls: Tls | None) -> tuple[str, ...]:
    nodes = tuple(node.strip().lower() for text in typed for node in text.split(","))
    if len(nodes) in (0, 2):  # of two, neither could go on without the other
        raise BadInput("a fleet takes one --node HOST:PORT, or else three or more")
    for node in nodes:
        if not _is_node(node):
            raise BadInput(f"{node[:80]!r} is no node: write HOST:PORT, with a port up to {65535 - ROUTE_OFFSET}")
        if not (tls or is_loopback(urlsplit(f"//{node}"))):
            raise BadInput(
                f"{node} is not on loopback, so mail and secrets need TLS: give --tls-cert, --tls-key and --ca-file",
                "insecure-url",
            )
    if len({*nodes, *map(route_of, nodes)}) < 2 * len(nodes):
        raise BadInput(f"two nodes would share a port: each takes its own, and the one {ROUTE_OFFSET} above it")
    return nodes


def _is_node(text: str) -> bool:
    try:
        return bool(re.fullmatch(_NODE, text) and urlsplit(f"//{route_of(text)}").port)
    except ValueError:
        return False


def route_of(node: str) -> str:
    host, _, port = node.rpartition(":")
    return f"{host}:{int(port) + ROUTE_OFFSET}"


def server_version(typed: str | None) -> tuple[int, int, int]:
    """The one given, or else that of this machine's nats-server, or else a recent one."""
    if typed is None:
        program = shutil.which("nats-server") or shutil.which("/usr/sbin/nats-server")  # Debian's
        if program is None:
            return SAFE_FROM
        typed = subprocess.run([program, "--version"], capture_output=True, text=True).stdout
    found = re.search(r"(\d+)\.(\d+)(?:\.(\d+))?", typed)
    if found is None or (version := (int(found[1]), int(found[2]), int(found[3] or 0))) < OLDEST:
        raise BadInput(f"a fleet needs nats-server 2.9 or later, not {typed.strip()[:40]!r}: see --server-version")
    return version
