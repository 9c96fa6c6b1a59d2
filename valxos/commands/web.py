"""valxos-web"""

from ..host import doorsettings
from ..views.wire import door as wire
from ..web import browser, door, passes
from .cli import Arguments, Command, Console, Flag, launch


def run(arguments: Arguments, console: Console) -> None:
    if arguments.has("--open") and (place := door.running(console.settings.paths)):
        _invite(console, place)
        return
    doorsettings.operator(console.settings)
    options = doorsettings.read(console.settings)
    for warning in options.warnings:
        console.warn(warning)
    with door.opened(console.office, options) as (place, worker):
        console.say(wire.listening(place.host, place.port))
        if arguments.has("--open"):
            _invite(console, place)
        else:  # no link here: a service's output is kept in a log
            address = doorsettings.authority(place.host, place.port)
            console.warn(f"the page is at http://{address}; `valxos-web --open` signs you in")
        console.serve(worker)


def _invite(console: Console, place: door.Place) -> None:
    link = passes.new_link(console.settings.paths, place.host, place.port)
    console.show(lambda: {"link": link}, lambda _: link)
    browser.show(link)


COMMAND = Command(
    name="valxos-web",
    group="Running",
    summary="Serve the operator's page on this machine: all the traffic, a composer, and what is stuck.",
    usage="[--open]",
    flags=(Flag("--open", "", "print a link that signs in once, and open it; start the door if none is running"),),
    details="Settings come from the environment, then from web.env in the office:\n"
    "VALXOS_WEB_OPERATOR (your name; required), VALXOS_WEB_PORT (8790), VALXOS_WEB_HOST (127.0.0.1 or ::1),\n"
    "VALXOS_WEB_TOKEN (the token for scripts), VALXOS_WEB_PROXY, VALXOS_WEB_FRAME_ANCESTORS.",
    examples=("valxos-web --open", "VALXOS_WEB_OPERATOR=ada VALXOS_WEB_PORT=0 valxos-web"),
    prints_text=True,
    run=run,
)


def main() -> None:
    launch(COMMAND)
