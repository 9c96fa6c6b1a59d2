"""Opening the door, and finding one that is open."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from valxos.client import Clerk, names
from valxos.host import doorsettings, singleton
from valxos.host.daemon import Worker
from valxos.host.paths import Paths
from valxos.model.peer import Caller, Profile
from valxos.model.record import Record
from valxos.office import Office

LOCK = "web"
SPARE_THREADS = 4  # what no number of live streams can take


class Place(Record):
    host: str
    port: int


@contextmanager
def opened(office: Office, options: doorsettings.DoorSettings, *, demo: bool = False) -> Iterator[tuple[Place, Worker]]:
    """Listening already: what connects is answered once the worker runs."""
    from valxos.web import app, context, serving  # Flask is slow to import, and `--open` needs none

    paths, remedy = office.paths, "set VALXOS_WEB_PORT to a free port, or to 0 for any"
    with singleton.kept(paths, LOCK), serving.listen(options.host, options.port, remedy) as listener:
        place = Place(host=options.host, port=listener.getsockname()[1])
        operator = Caller(name=doorsettings.operator(office.settings), origin=doorsettings.OPERATOR)
        names.register(Clerk(office, operator), None, Profile())
        token = doorsettings.token(office.settings)
        with closing(context.Door(office.settings, options.replace(port=place.port), token, demo=demo)) as door:
            threads, body_limit = context.STREAMS + SPARE_THREADS, 4 * context.REQUEST_BYTES
            server = serving.Server(app.create(door), listener, threads=threads, body_limit=body_limit)
            singleton.leave_note(paths, LOCK, **vars(place))
            yield place, (server.run, server.stop)


def running(paths: Paths) -> Place | None:
    """Where this office's door listens."""
    note = singleton.note(paths, LOCK)
    return Place(host=note["host"], port=note["port"]) if note else None
