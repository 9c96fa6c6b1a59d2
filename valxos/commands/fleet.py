"""valxos-messenger fleet"""

import shlex

from ..link.fleet import config, plan, streams
from ..link.http import joining
from ..model.errors import BadInput
from ..model.record import Json
from ..views.terminal import fleet as terminal
from ..views.wire import fleet as wire
from .cli import Arguments, Command, Console, Flag, absolute
from .cli.actions import Action, dispatch, section

_TLS = ("--tls-cert", "--tls-key", "--ca-file")


def _init(arguments: Arguments, console: Console) -> None:
    folder = _folder(arguments)
    paths = [arguments.folder(flag, "") for flag in _TLS if arguments.has(flag)]
    if len(paths) not in (0, len(_TLS)):
        raise BadInput(f"TLS takes all three of {', '.join(_TLS)}")
    tls = plan.Tls(cert=paths[0], key=paths[1], ca_file=paths[2]) if paths else None
    store = arguments.folder("--store", "") if arguments.has("--store") else None
    fleet = config.init(folder, arguments.every("--node"), tls, store, arguments.get("--server-version"))
    syncs = fleet.version >= plan.SYNCS_FROM
    if fleet.version < plan.SAFE_FROM:
        also = "" if syncs else ", and confirms writes before they are on disk"
        version = ".".join(map(str, fleet.version))
        console.warn(f"nats-server {version} has a known security hole{also}: prefer 2.10.27 or later")
    configs = config.node_files(folder, fleet)
    lines = ["Run each node on its own host:", *(f"  nats-server -c {shlex.quote(path)}" for path in configs)]
    lines.append(f"Then add offices with `valxos-messenger fleet add {shlex.quote(folder)} NAME`.")
    _say(console, {"configs": configs, "syncs": syncs}, lines)


def _add(arguments: Arguments, console: Console) -> None:
    folder, names = _folder(arguments), _names(arguments)
    configs = config.node_files(folder, config.add(folder, names))
    credentials = [config.credential_file(folder, name) for name in names]
    lines = [*_reload(folder, configs), "Give each office its file, which is a secret, and run there:"]
    lines += [f"  valxos-messenger link connect --fleet {shlex.quote(path)}" for path in credentials]
    _say(console, {"reload": configs, "credentials": credentials}, lines)


def _remove(arguments: Arguments, console: Console) -> None:
    folder = _folder(arguments)
    configs = config.node_files(folder, config.remove(folder, _names(arguments)))
    _say(console, {"reload": configs}, ["Its access lasts until the reload.", *_reload(folder, configs)])


def _apply(arguments: Arguments, console: Console) -> int:
    streams.apply(plan.read(_folder(arguments)))
    return _status(arguments, console)


def _status(arguments: Arguments, console: Console) -> int:
    found = streams.status(plan.read(_folder(arguments)))
    console.show(lambda: wire.status(found), lambda style: terminal.status(found, style))
    return 0 if found.is_well else 1


def _folder(arguments: Arguments) -> str:
    return absolute(arguments.words[1], "DIR")


def _names(arguments: Arguments) -> list[str]:
    return list(dict.fromkeys(map(joining.office_name, arguments.words[2:])))


def _reload(folder: str, configs: list[str]) -> list[str]:
    return [
        "Copy these to the nodes, and reload each one twice (`nats-server --signal reload=PID`) or restart it:",
        *(f"  {path}" for path in configs),
        f"Then run `valxos-messenger fleet apply {shlex.quote(folder)}`.",
    ]


def _say(console: Console, facts: Json, lines: list[str]) -> None:
    console.show(lambda: {**facts, "message": "\n".join(lines)}, lambda _: "\n".join(lines))


ACTIONS = {
    "init": Action(
        usage="DIR --node HOST:PORT...",
        text="write each node's config; run again, it keeps the offices",
        run=_init,
        words=(1, 1),
        flags=f"--node --store --server-version {' '.join(_TLS)}",
    ),
    "add": Action(
        usage="DIR NAME...",
        text="give an office an account, and its credential in NAME.json",
        run=_add,
        words=(2, None),
    ),
    "remove": Action(
        usage="DIR NAME...",
        text="end an office's account; mail for it waits with its senders",
        run=_remove,
        words=(2, None),
    ),
    "apply": Action(
        usage="DIR",
        text="create or mend the streams on the running nodes; report and exit as status does",
        run=_apply,
        words=(1, 1),
    ),
    "status": Action(
        usage="DIR", text="show nodes, offices and backlogs; exit 1 if something is amiss", run=_status, words=(1, 1)
    ),
}


def run(arguments: Arguments, console: Console) -> int | None:
    return dispatch(COMMAND, ACTIONS, arguments, console)


COMMAND = Command(
    name="valxos-messenger fleet",
    group="Running",
    summary="Set up a NATS cluster for many offices. Each then joins with `link connect --fleet FILE`.",
    usage="ACTION DIR [NAME...] [OPTIONS]",
    words=(1, None),
    details=section("Actions", ACTIONS),
    flags=(
        Flag("--node", "HOST:PORT", f"one node, or three or more; each also takes the port {plan.ROUTE_OFFSET} above"),
        Flag("--tls-cert", "FILE", "the nodes' certificate; TLS is required off loopback"),
        Flag("--tls-key", "FILE", "its key"),
        Flag("--ca-file", "FILE", "the CA that signed it"),
        Flag("--store", "FOLDER", "where the nodes keep their data (DIR)"),
        Flag("--server-version", "X.Y.Z", "of the nodes' nats-server (that of this machine's)"),
    ),
    examples=(
        "valxos-messenger fleet init fleet --node 127.0.0.1:4222",
        "valxos-messenger fleet add fleet lab",
        "valxos-messenger fleet apply fleet",
    ),
    run=run,
)
