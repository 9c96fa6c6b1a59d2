"""valxos-messenger link"""

from ..host.doorsettings import is_port
from ..link import transports
from ..link.access import admissions, membership
from ..link.http import joining
from ..model.errors import BadInput, Problem
from ..model.record import Json
from ..views.terminal import links as terminal
from ..views.text import as_json, count
from ..views.wire import links as wire
from .cli import Arguments, Command, Console, Flag
from .cli.actions import Action, dispatch, section

PORT = 8791


def _serve(arguments: Arguments, console: Console) -> None:
    text = arguments.get("--port") or console.settings.get("LINK_PORT") or str(PORT)
    if not is_port(text):
        raise BadInput(f"{text[:40]!r} is not a port: give --port, or VALXOS_LINK_PORT, a number up to 65535")
    from ..web import link  # Flask, which the other actions do without

    with link.opened(console.office, int(text)) as (port, worker):
        url = f"http://{link.HOST}:{port}"
        words = f"The link server listens on {url}. Expose it with a TLS proxy or an ssh tunnel."
        console.say(words if console.as_text else as_json({"serving": True, "url": url, "port": port}))
        console.serve(worker)


def _list(_: Arguments, console: Console) -> None:
    office = console.office
    found = admissions.applicants(office), admissions.members(office), admissions.is_served(office)
    console.show(lambda: wire.listing(*found), lambda style: terminal.listing(*found, office.now(), style))


def _decide(arguments: Arguments, console: Console) -> None:
    decide = admissions.approve if arguments.words[0] == "approve" else admissions.deny
    found = decide(console.office, console.clerk.caller.id, arguments.words[1])
    console.show(lambda: wire.applicant(found), lambda style: terminal.decided(found, style))


def _revoke(arguments: Arguments, console: Console) -> None:
    found = admissions.revoke(console.office, console.clerk.caller.id, arguments.words[1])
    console.show(lambda: wire.member(found), lambda style: terminal.revoked(found, style))


def _connect(arguments: Arguments, console: Console) -> int:
    url = arguments.words[1] if arguments.words[1:] else None
    if not arguments.has("--fleet"):
        joining.connect(console.office, url, arguments.get("--name"), arguments.get("--ca-file"))
    elif url or arguments.has("--name") or arguments.has("--ca-file"):
        raise BadInput("a fleet's file holds its URL, its CA and this office's name: give --fleet FILE alone")
    else:
        from ..link.fleet import joining as fleet

        fleet.connect(console.office, arguments.folder("--fleet", ""))
    return _sync(arguments, console)


def _reauthorize(arguments: Arguments, console: Console) -> int:
    joining.reauthorize(console.office)
    return _sync(arguments, console)


def _sync(arguments: Arguments, console: Console) -> int:
    """The status is printed whatever happens: a request that is saved will be tried again."""
    try:
        tally = transports.sync(console.office)
    except Problem as problem:
        if membership.status(console.office).state == "none":
            raise
        console.warn(str(problem))
        _show_status(console, {"ok": False, "error": problem.code})
        return 1
    if arguments.words[0] != "sync":
        _show_status(console, {"ok": True})
        return 0
    counts = {key: tally[key] for key in ("sent", "received", "receipts")}
    words = f"Sent {count(tally['sent'], 'letter')} and received {tally['received']:,}.\n\n"
    _show_status(console, {"ok": True, **counts}, words if tally else "")
    return 0


def _cancel(_: Arguments, console: Console) -> None:
    if untold := joining.cancel(console.office):
        console.warn(f"the hub was not told, so the request stays listed there until it expires: {untold}")
    _show_status(console)


def _disconnect(_: Arguments, console: Console) -> None:
    joining.disconnect(console.office)
    _show_status(console)


def _show_status(console: Console, extra: Json | None = None, heading: str = "") -> None:
    found, now = membership.status(console.office), console.office.now()
    console.show(lambda: {**wire.status(found), **(extra or {})}, lambda s: heading + terminal.status(found, now, s))


ON_THE_HUB = {
    "serve": Action(text="run the link server, on loopback, until Ctrl-C", run=_serve, flags="--port"),
    "list": Action(text="show the requests to join, and the linked offices", run=_list),
    "approve": Action(usage="ID", text="let in the office that made this request", run=_decide, words=(1, 1)),
    "deny": Action(usage="ID", text="turn it away", run=_decide, words=(1, 1)),
    "revoke": Action(usage="OFFICE", text="end an office's access at once; its mail stays", run=_revoke, words=(1, 1)),
}
ON_THE_FAR_SIDE = {
    "connect": Action(
        usage="URL --name OFFICE",
        text="ask to join a hub; with no URL, resume the link",
        run=_connect,
        words=(0, 1),
        flags="--name --ca-file --fleet",
    ),
    "status": Action(text="show how the link stands, with no network call", run=lambda _, c: _show_status(c)),
    "sync": Action(text="exchange mail with the hub once", run=_sync),
    "cancel": Action(text="give up the open request", run=_cancel),
    "reauthorize": Action(text="ask for a new secret; the old one works meanwhile", run=_reauthorize),
    "disconnect": Action(text="stop the exchange, and keep the access", run=_disconnect),
}


def run(arguments: Arguments, console: Console) -> int | None:
    return dispatch(COMMAND, ON_THE_HUB | ON_THE_FAR_SIDE, arguments, console, default="status")


COMMAND = Command(
    name="valxos-messenger link",
    group="Running",
    summary="Link offices, for agents in a sandbox, a container or another machine. Their addresses are OFFICE/NAME.",
    usage="ACTION [OPTIONS]",
    words=(0, None),
    details=f"{section('On the hub', ON_THE_HUB)}\n\n{section('On the far side', ON_THE_FAR_SIDE)}",
    flags=(
        Flag("--port", "N", f"the server's port (VALXOS_LINK_PORT, else {PORT}); 0 takes a free one"),
        Flag("--name", "OFFICE", "what the other offices will call this one"),
        Flag("--ca-file", "FILE", "trust this private CA for the hub, instead of the system's"),
        Flag("--fleet", "FILE", "join a fleet instead of a hub, with the file that `fleet add` wrote"),
    ),
    examples=(
        "valxos-messenger link serve",
        "valxos-messenger link connect https://hub.example.org --name lab",
        "valxos-messenger link approve req-5f0c1e9a7b3d2c48",
    ),
    run=run,
)
