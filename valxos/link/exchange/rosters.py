"""Rosters: who is here, as another office may know it. Never a path, a pid or the environment."""

import hashlib

from ...model.address import is_ascii_name, parse, short, to_name
from ...model.errors import Refusal
from ...model.link import HUB, FarPeer, standing_of
from ...model.peer import Chair, Peer
from ...model.routing import Route
from ...office import Office, Write
from ...office.routes import linked
from ...store import offices, peers
from .packets import LABEL_LIMIT, ROSTER_OFFICES, ROSTER_PEERS, Listed, OfficeRoster, Rosters
from .side import Side


def current(office: Office, side: Side) -> Rosters:
    """This office's own; and from a hub, those of its other offices."""
    known, now = offices.every(office.db), office.now()
    everyone, others = {side.own: _ours(office, side.own)}, []
    if side.own == HUB:
        others = [name for name in known if name not in (HUB, side.neighbour)][: ROSTER_OFFICES - 1]
        everyone |= {name: offices.peers(office.db, name) for name in others}
    found = []
    for name, kept in _shared_out(everyone).items():
        roster = {
            "office": name,
            "standing": standing_of(known[name], known, now) if name in others else "linked",
            "peers": tuple(Listed(**vars(peer)) for peer in kept),
            "cut": len(kept) < len(everyone[name]) or offices.is_cut(office.db, name),
        }
        found.append(OfficeRoster.model_validate(roster))
    text = "".join(each.model_dump_json() for each in found)
    return Rosters(edition=hashlib.sha256(text.encode()).hexdigest()[:16], offices=tuple(found))


def reap(office: Office) -> None:
    """`current` probes no process, as letters wait on it. This does."""
    roster = office.roster()
    roster.everyone()
    office.retire_dead(roster)


def take(write: Write, side: Side, rosters: Rosters) -> None:
    db, given = write.db, {each.office: each for each in rosters.offices}
    if not all(map(side.neighbour_speaks_for, given)):
        raise Refusal("forged-roster", "an office may send only its own roster")
    known = offices.every(db)
    is_full = any(len(each.peers) == ROSTER_PEERS for each in given.values())  # an older release says no more
    for name, roster in given.items():
        if name not in known:
            linked.open_way(write, name, side.neighbour, roster.standing)
        elif name != side.neighbour:
            offices.save(db, name, side.neighbour, roster.standing)
        listed = [FarPeer(office=name, **peer.model_dump()) for peer in roster.peers]
        offices.set_peers(db, name, listed, cut=roster.cut or is_full)
    for name in known.keys() - given.keys() - {side.neighbour}:
        if known[name].via == side.neighbour:
            offices.save(db, name, side.neighbour, "revoked")
            offices.set_peers(db, name, [])
    offices.set_edition(db, side.neighbour, rosters.edition)
    write.alert(Route(name=f"{side.neighbour}/"))  # nobody's mail, but a hub's other offices are owed the news


def public_id(peer_id: str) -> str:
    """The short form of an id, or as much of it as can be an address in another office."""
    address = parse(short(peer_id))
    name = to_name(address.name) or "unknown"
    return f"{name}#{address.handle}" if is_ascii_name(address.handle) else name


def label(text: str | None) -> str | None:
    kept = "".join(filter(str.isprintable, " ".join((text or "").split())))
    return kept[:LABEL_LIMIT].strip() or None


def _shared_out(everyone: dict[str, list[FarPeer]]) -> dict[str, list[FarPeer]]:
    """What fits in a packet: sessions before idle names, and the offices by turns, so that none crowds another out."""
    ranked = []
    for listed in everyone.values():
        for idle in (False, True):
            alike = [peer for peer in listed if (peer.state in ("card", "forward")) == idle]
            ranked += [(idle, turn, peer) for turn, peer in enumerate(alike)]
    kept: dict[str, list[FarPeer]] = {name: [] for name in everyone}
    for _, _, peer in sorted(ranked, key=lambda each: each[:2])[:ROSTER_PEERS]:
        kept[peer.office].append(peer)
    return kept


def _ours(office: Office, own: str) -> list[FarPeer]:
    present = peers.in_service(office.db)
    borne = {peer.lineage.lower() for peer in present}
    old_names = [each.old for box, each in office.roster().forwards.items() if box not in borne]
    forwards = [FarPeer(office=own, id=public_id(name), state="forward") for name in old_names]
    return [_listed(peer, own) for peer in present] + forwards


def _listed(peer: Peer, own: str) -> FarPeer:
    turn = peer.turn if isinstance(peer, Chair) else None
    return FarPeer(
        office=own,
        id=public_id(peer.id),
        state="card" if turn is None else "unknown" if not turn.hooked else "busy" if turn.busy else "idle",
        description=label(peer.description),
        model=label(peer.model),
        project=label(peer.project),
    )
