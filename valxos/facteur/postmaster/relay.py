"""An answer from a session that the folder has written to: log it, and pass it to those who asked."""

from pathlib import PurePath

from ...harnesses import DIRECT
from ...harnesses.base import RingFailure
from ...model.errors import Problem
from ...model.push import Answer
from ...office import Office
from ...office.wake import pushes
from ...office.wake.native_replies import Writer
from ...views import fence
from ...views.text import token, tokens
from ..reply_socket import ReplySockets
from .folder import Folder


def pass_on(folder: Folder, sockets: ReplySockets, office: Office, who: Writer, answer: Answer) -> bool:
    """False if no route is open for its writer."""
    socket, now = who.session and DIRECT.socket_of(who.session), office.now()
    routes = folder.open_routes(f"uds:{socket}", now) if socket else []
    if not (routes and who.session):
        return False
    senders = list(dict.fromkeys(str(route.get("sender")) for route in routes))
    name = folder.dated("replies", now)
    # The tag makes each text unique, or the client would drop an answer that repeats an earlier one.
    heading = f"[{PurePath(name).stem}] {token(who.session.title or who.id)} answered"
    heading += f" one of {tokens(senders)}:" if len(senders) > 1 else f" {token(senders[0])}:"
    text = fence.largest_part(lambda stop: fence.relayed(heading, answer.body, stop), len(answer.body), DIRECT.fits)
    wanted = dict.fromkeys(str(route.get("reply_to_session_id") or "") for route in routes)
    reply = {"at_ms": now, "socket": f"uds:{socket}", "name": who.session.title or "", "session_id": who.session_id}
    forwarded = [session_id for session_id in wanted if session_id and _forward(sockets, office, session_id, text)]
    folder.owe(name, {**reply, "senders": senders, "body": answer.body, "forwarded": forwarded})
    return True


def _forward(sockets: ReplySockets, office: Office, session_id: str, text: str) -> bool:
    found = [each for each in DIRECT.sessions(office.settings) if each.session_id == session_id]
    if len(found) != 1 or office.settings.wake == "never":
        return False
    try:
        with office.write() as write:
            push = pushes.begin(write, found[0])
        sockets.open_for(found[0])
        DIRECT.write(office.settings, found[0], text, push.id)
    except (RingFailure, Problem):
        return False
    return True
