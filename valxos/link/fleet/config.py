"""Making and changing a fleet's folder: a config for each node, and a credential for each office.

Each office is a NATS account, which can reach only what it imports. Permissions in one shared account would
not do: the server answers to any reply subject that a client names, so one office could have it write as another.
"""

import json
import os
import re
from collections.abc import Sequence

from ...host import files
from ...model.errors import Refusal
from ...model.record import Json
from ..access import secret as secrets
from ..http import transport
from . import plan, subjects
from .plan import Plan, Tls
from .subjects import API, MAIL, OFFICE_API, PRESENT, ROSTERS

ADMIN, ACCOUNT = "ADMIN", "POST"  # an office's name has no capitals
# What an office may call. The server itself holds OWN to the caller's name, even if an import is edited by hand.
OWN = "{own}"
GRANTS = (
    f"mail.*.{OWN}",
    f"roster.{OWN}",
    f"present.{OWN}",
    f"$JS.ACK.{MAIL}.{OWN}.>",
    f"{API}.CONSUMER.MSG.NEXT.{MAIL}.{OWN}",
    f"{API}.CONSUMER.INFO.{MAIL}.*",
    f"{API}.STREAM.MSG.GET.{ROSTERS}",
    f"{API}.STREAM.INFO.{PRESENT}",
)


def init(folder: str, nodes: Sequence[str], tls: Tls | None, store: str | None, version: str | None) -> Plan:
    """Run again, it keeps the offices and all secrets."""
    wanted = {
        "nodes": plan.checked_nodes(nodes, tls),
        "version": plan.server_version(version),
        "tls": tls,
        "ca": transport.certificates(tls.ca_file) if tls else None,
    }
    os.makedirs(folder, 0o700, exist_ok=True)
    with plan.locked(folder):
        if os.path.lexists(os.path.join(folder, plan.FILE)):
            kept = dict(plan.read(folder))
        else:
            kept = {"admin": secrets.new(), "route": secrets.new(), "offices": {}, "store": folder}
        made = Plan.model_validate({**kept, **wanted, "store": store or kept["store"]})
        return _save(folder, made, list(made.offices))


def add(folder: str, names: Sequence[str]) -> Plan:
    """An office that is there already keeps its secret, and gets its file again."""
    plan.read(folder)  # a mistyped folder gets no lock file
    with plan.locked(folder):
        found = plan.read(folder)
        offices = {name: secrets.new() for name in names} | found.offices
        return _save(folder, found.model_copy(update={"offices": offices}), names)


def remove(folder: str, names: Sequence[str]) -> Plan:
    plan.read(folder)
    with plan.locked(folder):
        found = plan.read(folder)
        if unknown := [name for name in names if name not in found.offices]:
            raise Refusal("unknown-office", f"the fleet in {folder} has no office {unknown[0]}")
        offices = {name: secret for name, secret in found.offices.items() if name not in names}
        for name in names:
            files.remove(credential_file(folder, name))
        return _save(folder, found.model_copy(update={"offices": offices}), ())


def node_files(folder: str, fleet: Plan) -> list[str]:
    return [os.path.join(folder, f"node-{number}.conf") for number in range(1, len(fleet.nodes) + 1)]


def credential_file(folder: str, name: str) -> str:
    return os.path.join(folder, f"{name}.json")


def _save(folder: str, fleet: Plan, credentials: Sequence[str]) -> Plan:
    files.write_whole(os.path.join(folder, plan.FILE), fleet.model_dump_json(indent=2) + "\n", durable=True)
    accounts = _accounts(fleet)
    for number, path in enumerate(node_files(folder, fleet), 1):
        settings = {**_node(fleet, number), "accounts": accounts}
        lines = (f"{key}: {json.dumps(value, indent=2, ensure_ascii=False)}\n" for key, value in settings.items())
        files.write_whole(path, "# Written by `valxos-messenger fleet`, which undoes any edit.\n" + "".join(lines))
    for name in os.listdir(folder):  # a former node's config would go on letting in offices that are removed
        if (found := re.fullmatch(r"node-(\d+)\.conf", name)) and int(found[1]) > len(fleet.nodes):
            files.remove(os.path.join(folder, name))
    for name in credentials:
        files.write_whole(credential_file(folder, name), fleet.credential(name).model_dump_json(indent=2) + "\n")
    return fleet


def _node(fleet: Plan, number: int) -> Json:
    node, name = fleet.nodes[number - 1], f"node-{number}"
    jetstream = {"store_dir": os.path.join(fleet.store, name)}
    if fleet.version >= plan.SYNCS_FROM:  # or else a write is confirmed before it is on any disk
        jetstream["sync_interval"] = "always"
    tls = {}
    if fleet.tls:
        tls["tls"] = {"cert_file": fleet.tls.cert, "key_file": fleet.tls.key, "ca_file": fleet.tls.ca_file}
    settings: Json = {
        "server_name": name,
        "listen": node,
        "max_payload": 8 * 1024 * 1024,  # JSON can spell a body of 1 MiB in six
        "write_deadline": "120s",  # for such a letter on a slow line
        "jetstream": jetstream,
        **tls,
    }
    if len(fleet.nodes) > 1:
        settings["cluster"] = {
            "name": "valxos",
            "listen": plan.route_of(node),
            "no_advertise": True,
            "authorization": {"user": "route", "password": fleet.route},
            "routes": [f"nats://route:{fleet.route}@{plan.route_of(each)}" for each in fleet.nodes if each != node],
            **tls,
        }
    return settings


def _accounts(fleet: Plan) -> Json:
    admin = {"user": ADMIN, "password": fleet.admin}
    accounts: Json = {ACCOUNT: {"jetstream": "enabled", "users": [admin], "exports": list(map(_export, GRANTS))}}
    for name, secret in fleet.offices.items():
        imports = [_import(grant, name) for grant in GRANTS]
        accounts[subjects.token(name)] = {"users": [{"user": name, "password": secret}], "imports": imports}
    return accounts


def _export(grant: str) -> Json:
    export: Json = {"service": grant.format(own="*")}
    if OWN in grant:
        export["account_token_position"] = grant.split(".").index(OWN) + 1
    if ".NEXT." in grant:
        export["response_type"] = "stream"
    return export


def _import(grant: str, office: str) -> Json:
    subject = grant.format(own=subjects.token(office))
    renamed = {"to": OFFICE_API + subject.removeprefix(API)} if subject.startswith(API) else {}
    return {"service": {"account": ACCOUNT, "subject": subject}, **renamed}
