"""The Node program's chairs, cards, forwards and groups.

Each kind of row has its `facts`, which are remembered, and is applied again only when they change. So
a name retired or a forward ended in this office does not come back at the next look.
"""

from collections.abc import Callable

from ...harnesses import ORIGINAL
from ...host import processes, worktree
from ...host.settings import Settings
from ...model.address import parse
from ...model.peer import NO_PROCESS, Chair, Forward, Peer, Session
from ...model.record import Json, Record
from ...office import Write
from ...store import adoption, forwards, peers, tables
from .values import as_raw, line, moment

_DESCRIBING = {"description": "description", "model": "model", "project_path": "folder"}
_PEER_COLUMNS = frozenset(
    {"id", "lineage", "house", "hostname", "is_primary", "metadata_json", "registered_at", "last_seen"}
    | {"heartbeat_at", "dead_at", *_DESCRIBING}
)


class Kind(Record):
    table: str
    key: tuple[str, ...]
    facts: tuple[str, ...]
    apply: Callable[[Write, Json, Json], None]  # is given the row, and its facts as last seen (at first, none)


def peer_of(row: Json, now: int) -> Peer:
    """A chair comes out as ended: only `_live_session` can prove that it is not."""
    get, peer_id = row.get, line(row["id"]) or ""
    address, status = parse(peer_id), line(get("status")) or "active"
    kept = {name: value for name, value in row.items() if name not in _PEER_COLUMNS and value is not None}
    if status in ("active", "offline", "dead"):
        kept.pop("status", None)
    if address.handle:
        kept = {name: value for name, value in kept.items() if value != address.handle and name != "session_name"}
    if status not in ("offline", "dead"):
        status = "dead" if address.handle else "active"
    last_seen = moment(get("last_seen")) or now
    peer = Peer(
        id=peer_id,
        lineage=address.name if address.handle else peer_id,
        status=status,
        registered_at=moment(get("registered_at")) or last_seen,
        last_seen=last_seen,
        ended_at=None if status == "active" else moment(get("dead_at")) or last_seen,
        hostname=line(get("hostname")),
        raw=as_raw(get("metadata_json"), "metadata_json", kept),
    ).replace(**{field: line(get(column)) for column, field in _DESCRIBING.items()})
    if not address.handle:
        return peer
    house, title = line(get("house")), line(get("session_name"))
    session = Session(harness=ORIGINAL.name, process=NO_PROCESS, session_id=address.handle, house=house, title=title)
    return Chair(**vars(peer), session=session)


def _peer(write: Write, row: Json, before: Json) -> None:
    theirs = peer_of(row, write.now)
    changed = {fact for fact in before if before[fact] != line(row.get(fact))}
    ours = _chair(write, row, theirs, changed) if isinstance(theirs, Chair) else _card(write, theirs, changed)
    if news := {field: getattr(theirs, field) for column, field in _DESCRIBING.items() if column in changed}:
        peers.update(write.db, ours, **news)
    if not isinstance(ours, Chair):
        return
    if "session_name" in changed:
        peers.update(write.db, ours, session=ours.session.replace(title=line(row.get("session_name"))))
    if ours.lineage == theirs.lineage and ("is_primary" in changed or not before):
        _designation(write, ours, bool(row.get("is_primary")), recent=bool(before))


def _card(write: Write, theirs: Peer, changed: set[str]) -> Peer:
    if (ours := peers.by_id(write.db, theirs.id)) is None:
        return peers.add(write.db, theirs)
    if "status" in changed and theirs.status != "dead":  # a harvest there proves nothing about a card here
        return peers.update(write.db, ours, status=theirs.status, ended_at=theirs.ended_at)
    return ours


def _chair(write: Write, row: Json, theirs: Chair, changed: set[str]) -> Chair:
    """The chair that this session's hooks will find: by its process if it lives, else by its session id."""
    db, session_id = write.db, theirs.session.session_id
    session = _live_session(write.office.settings, row, theirs)
    seated = peers.by_process(db, session.process, session.slot) if session else None
    namesakes = (chair for chair in peers.by_session(db, session_id) if chair.lineage == theirs.lineage)
    same_id = peers.by_id(db, theirs.id)
    ours = seated or (same_id if isinstance(same_id, Chair) else None) or next(namesakes, None) or peers.add(db, theirs)
    peers.add_handle(db, ours.replace(lineage=theirs.lineage), session_id)
    if ours.lineage != theirs.lineage:  # it was seated here first, under another name
        adoption.add_former_id(db, ours, theirs.id)
    if session and not seated and not write.roster.probed(ours).in_service:
        write.roster.dead.pop(ours.key, None)
        session = session.replace(title=session.title or ours.session.title)
        facts = {"session": session, "turn": ours.turn.replace(hooked=False), "folder": session.folder or ours.folder}
        repository = worktree.around(session.folder).repository if session.folder else None
        return peers.update(db, ours, status="active", ended_at=None, repository=repository, **facts)
    if "status" in changed and theirs.status == "offline":
        write.retire(ours, "offline")
    return ours


def _live_session(settings: Settings, row: Json, chair: Chair) -> Session | None:
    """Claude Code's own registry must name this session id, in this process, and that process must live."""
    pid = row.get("pid")
    if row.get("status") in ("offline", "dead") or not isinstance(pid, int) or not 0 < pid < 2**31:
        return None
    if (process := processes.identify(pid)) is None:
        return None
    if chair.session.house:
        settings = Settings({**settings.env, "VALXOS_HOUSES": chair.session.house})
    found, wanted = ORIGINAL.sessions(settings), (process, chair.session.session_id)
    return next((each for each in found if (each.process, each.session_id) == wanted), None)


def _designation(write: Write, chair: Chair, primary: bool, *, recent: bool) -> None:
    """A choice made there since the last look wins. An older one yields to a live chair chosen here."""
    present = peers.designee(write.db, chair.lineage)
    if primary and (recent or not (present and present.in_service)):
        peers.release_designation(write.db, chair.lineage)
        peers.update(write.db, chair, designated=True)
    elif recent and present and present.key == chair.key:
        peers.release_designation(write.db, chair.lineage)


def _forward(write: Write, row: Json, before: Json) -> None:
    old, new = line(row["ancien_nom"]) or "", line(row.get("lignee"))
    present = {forward.old.lower(): forward.new for forward in forwards.in_force(write.db)}
    if not new or (old.lower() in present and not before):
        return
    chain = [new.lower()]
    while (onward := present.get(chain[-1], "").lower()) and onward not in chain:
        chain.append(onward)
    if old.lower() in chain:  # a loop: names ignore case here, and this office has forwards of its own
        return
    forwards.end(write.db, old, write.now)
    filed_at, always = moment(row.get("depose_at")) or write.now, bool(row.get("prioritaire"))
    forwards.add(write.db, Forward(old=old, new=new, always=always, note=line(row.get("note")), filed_at=filed_at))


def _table(write: Write, row: Json, before: Json) -> None:
    tables.create(write.db, (line(row["nom"]) or "").lower(), moment(row.get("creee_le")) or write.now)


def _member(write: Write, row: Json, before: Json) -> None:
    name, address = (line(row["nom_table"]) or "").lower(), line(row["adresse"]) or ""
    tables.create(write.db, name, write.now)
    tables.add_member(write.db, name, address, moment(row.get("ajoute_le")) or write.now)
    if line(row.get("retire_le")):
        tables.remove_member(write.db, name, address, moment(row["retire_le"]) or write.now)


KINDS = (
    Kind(table="peers", key=("id",), facts=("status", "pid", "is_primary", *_DESCRIBING, "session_name"), apply=_peer),
    Kind(table="anciens_noms", key=("ancien_nom",), facts=("lignee", "prioritaire", "note"), apply=_forward),
    Kind(table="tables", key=("nom",), facts=("nom",), apply=_table),
    Kind(table="table_membres", key=("nom_table", "adresse"), facts=("retire_le",), apply=_member),
)
