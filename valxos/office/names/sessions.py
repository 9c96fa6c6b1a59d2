"""Giving a session its chair: a new one, or the one it had before it was resumed."""

import itertools
import os
import unicodedata
from collections.abc import Iterator
from contextlib import suppress

from ... import harnesses
from ...harnesses.base import Evidence
from ...host import machine, worktree
from ...host.settings import Settings, wake_policy
from ...model.address import NAME_LIMIT, OPERATOR, POST_OFFICE, is_name, to_name
from ...model.errors import OfficeBusy
from ...model.lease import Lease
from ...model.peer import Caller, Chair, Peer, Session, Turn
from ...model.record import Json
from ...store import earlier, foremost, peers
from ...store import sessions as kept
from ..office import Office, Write

SEEN_EVERY = 60_000  # `last_seen` is no finer than this, so that most calls need no write
RESERVED = ("hub", OPERATOR, POST_OFFICE)


def attend(office: Office, session: Session, chair: Chair | None, evidence: Evidence) -> Chair | None:
    """Bring the store up to date with a session that has just shown itself."""
    signal = evidence.signal
    if signal and signal.moment == "end":
        return chair
    if chair and session.slot and signal and signal.typed:
        chair = _with_its_terminals_policy(office, session, chair)
    if chair and chair.in_service and _has_moved(office, session, chair, evidence):
        with suppress(OfficeBusy), office.write() as write:  # or else a later call will see to it
            chair = _follow(write, session, chair)
    if chair and chair.in_service and signal:
        # A hook writes its news with the rest of its turn, so that a locked office cannot silence it.
        title = session.title or chair.session.title
        return chair.replace(session=chair.session.replace(title=title, attended=session.attended))
    if chair and chair.in_service and chair == chair.replace(**_news(chair, session, office.now(), evidence)):
        return chair
    if chair and not chair.in_service and evidence.watching:
        return chair
    with office.write() as write:
        chair = peers.by_process(write.db, session.process, session.slot)  # a sibling may have been quicker
        if chair is None:
            return _seat(write, session)
        if not chair.in_service:
            write.record("seated", chair.id)
            write.alert_everyone()
        return update(write, chair, status="active", ended_at=None, **_news(chair, session, write.now, evidence))


def update(write: Write, chair: Chair, **changes: object) -> Chair:
    """Write what differs. Each session id that a chair has had goes on leading to it."""
    changes = {field: value for field, value in changes.items() if getattr(chair, field) != value}
    before, chair = chair.session, peers.update(write.db, chair, **changes)
    if chair.session.session_id != before.session_id:
        peers.add_handle(write.db, chair, chair.session.session_id)
    if (chair.session.title, chair.session.attended) != (before.title, before.attended):
        write.alert_everyone()
    return chair


def last_seen(peer: Peer, now: int) -> int:
    return peer.last_seen if abs(now - peer.last_seen) < SEEN_EVERY else now


def place_of(settings: Settings, folder: str | None) -> Json:
    """The fields of a peer that say where it works."""
    tree = worktree.around(folder) if folder else None
    label = settings.from_environment("PROJECT") or settings.env.get(settings.from_environment("PROJECT_ENV"))
    return {
        "folder": _storable(folder),
        "repository": _storable(tree.repository if tree else None),
        "project": project_label(label or (os.path.basename(tree.root) if tree else None)),
        "hostname": machine.hostname(),
    }


def project_label(text: str | None) -> str | None:
    return "".join(filter(str.isprintable, text or "")).strip()[:256] or None


def _with_its_terminals_policy(office: Office, session: Session, chair: Chair) -> Chair:
    """A session that shares its process can be resumed from another terminal without changing its process."""
    settings = harnesses.of(session.harness).as_launched(office.settings, session)
    if (wake := wake_policy(settings.from_environment("WAKE"))) == chair.wake:
        return chair
    with office.write() as write:
        return update(write, chair, wake=wake)


def _has_moved(office: Office, session: Session, chair: Chair, evidence: Evidence) -> bool:
    """Since its harness last told us. A folder that it has registered stands until then."""
    prompted = evidence.signal is not None and evidence.signal.typed
    if not (session.folder and (prompted or harnesses.of(session.harness).publishes_folder)):
        return False
    return _storable(session.folder) != (kept.folder(office.db, chair) or chair.folder)


def _follow(write: Write, session: Session, chair: Chair) -> Chair:
    """It keeps its name, which its correspondents know, and a project label that it chose."""
    settings = harnesses.of(session.harness).as_launched(write.office.settings, session)
    place = place_of(settings, session.folder)
    if chair.project != place_of(settings, kept.folder(write.db, chair) or chair.folder)["project"]:
        del place["project"]
    kept.note_folder(write.db, chair, place["folder"])
    return update(write, chair, **place)


def _storable(path: str | None) -> str | None:
    return path and path.encode(errors="replace").decode()


def _news(chair: Chair, session: Session, now: int, evidence: Evidence) -> Json:
    known = chair.session
    session_id = known.session_id if chair.turn.hooked else session.session_id  # hooks know better than a registry
    return {
        "session": known.replace(title=session.title or known.title, session_id=session_id),
        "last_seen": chair.last_seen if evidence.watching else last_seen(chair, now),
    }


def _seat(write: Write, session: Session) -> Chair:
    settings = harnesses.of(session.harness).as_launched(write.office.settings, session)
    named = settings.own_name[0] if settings.own_name else None
    before = [write.roster.probed(chair) for chair in peers.by_session(write.db, session.session_id)]
    before = [chair for chair in before if named is None or named in (chair.lineage, chair.named)]
    facts: Json = {
        **place_of(settings, session.folder),
        "session": session,
        "turn": Turn(since=write.now),
        "ring": Lease(),
        "wake": wake_policy(settings.from_environment("WAKE")),
        "last_seen": write.now,
    }
    if ended := next((chair for chair in before if not chair.in_service), None):
        chair = _resume(write, ended, {**facts, "named": named or ended.named})
    else:
        lineage = before[0].lineage if before else named or _default_name(write, session.folder)
        handle = session.session_id
        while peers.is_handle_taken(write.db, handle):  # the session is open twice, or its id starts alike
            handle = os.urandom(8).hex()
        chair = Chair(id=f"{lineage}#{handle}", lineage=lineage, named=named, registered_at=write.now, **facts)
        chair = peers.add(write.db, chair)
        peers.add_handle(write.db, chair, handle)
    peers.add_handle(write.db, chair, session.session_id)
    earlier.note_host(write.db, machine.hostname(), machine.identity())
    kept.note_folder(write.db, chair, chair.folder)
    write.record("seated", chair.id)
    write.alert_everyone()
    return chair


def _resume(write: Write, chair: Chair, facts: Json) -> Chair:
    """The same chair in a new process, which has seen nothing yet."""
    write.roster.dead.pop(chair.key, None)
    chair = peers.update(write.db, chair, status="active", ended_at=None, **facts)
    for address in write.office.roster().mailbox(Caller.at(chair)).own:
        foremost.forget(write.db, address, chair)
    return chair


def _default_name(write: Write, folder: str | None) -> str:
    """A worktree keeps the name that it first got, and no other ever gets it."""
    root = _storable(worktree.around(folder or "/").root) or "/"
    settings = write.office.settings
    allowed = (name for name in _names_for(root) if name.lower() not in RESERVED and not settings.is_operator(name))
    return peers.place_name(write.db, root) or next(name for name in allowed if peers.bind_place(write.db, root, name))


def _names_for(root: str) -> Iterator[str]:
    """For `shop/api`: api, shop-api, then api-2, api-3…"""
    parent, own = map(_folder_name, ("", *root.split("/"))[-2:])
    own = own or "session"
    yield own
    if parent:
        yield to_name(f"{parent}-{own}")
    for number in itertools.count(2):
        numbered = (f"{own[:cut]}-{number}" for cut in range(NAME_LIMIT - 8, 0, -1))
        yield next(filter(is_name, numbered))


def _folder_name(folder: str) -> str:
    """`café` is cafe, which any keyboard can type. In other scripts the marks are part of the word."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", folder) if not unicodedata.combining(c))
    name = to_name(plain, "-")
    return (name if name.isascii() else to_name(folder, "-")).rstrip("-")
