"""Names in linked offices: which one an address means, and why a letter to it waits.

Only an office with a link loads this. The carrying itself is in `valxos/link/`.
"""

from __future__ import annotations

from ..model.address import POST_OFFICE, box_of, is_name, parse, split_office
from ..model.errors import BadInput
from ..model.letter import Envelope
from ..model.link import CARRIER, HUB, Crossing, FarPeer, LinkedOffice, standing_of
from ..model.peer import Peer
from ..model.reports import Colleague, Hindrance
from ..model.wake import Reach
from ..store import crossings, letters, offices, peers
from .office import Office, Write
from .roster import Roster


def pinned(office: Office, roster: Roster, address: str) -> str:
    """The lasting address for one that nobody here answers to.

    It is settled when the letter is posted, so that no office can draw waiting mail to itself by taking a name.
    """
    where, rest = split_office(address)
    if linked := roster.offices.get(where):
        if not is_name(parse(rest).name):
            raise BadInput(f"{address[:80]!r} cannot cross a link: use office/name or office/name#id", "bad-address")
        return f"{where}/{rest}" if linked.via else rest
    name = parse(address).name
    ours = name.lower() in (POST_OFFICE, office.settings.operator.lower(), *roster.forwards)
    if ours or peers.last_present(office.db, name) is not None:
        return address
    found = offices_with(office, roster, name)
    return f"{found[0]}/{address}" if len(found) == 1 else address


def offices_with(office: Office, roster: Roster, name: str) -> list[str]:
    """The linked offices that have this name; or, if none has, those that had it."""
    had = [each for each in offices.that_had(office.db, name) if roster.offices[each].standing != "revoked"]
    return [each for each in had if offices.peers(office.db, each, name)] or had


def dispatch(write: Write, letter: Envelope, neighbour: str) -> None:
    """From now on the neighbour is owed this letter, even if it has had it before."""
    if crossing := crossings.of_letter(write.db, neighbour, letter):
        crossings.update(write.db, crossing, confirmed=0, refusal=None)
    else:
        taken = crossings.by_ref(write.db, neighbour, letter.id)
        ref = f"{letter.id[:150]}~{letter.seq}" if taken else letter.id
        crossings.add(write.db, Crossing(letter=letter.seq, neighbour=neighbour, outward=True, ref=ref))


def open_way(write: Write, name: str, via: str, standing: str = "linked") -> None:
    """Put an office on the map, and send it whatever waits for it."""
    offices.save(write.db, name, via, standing)
    for seq in crossings.waiting_for(write.db, name):
        dispatch(write, letters.by_seqs(write.db, [seq])[0], via)
    write.alert_everyone()


def is_kept(roster: Roster) -> bool:
    return roster.bells.is_listening(*CARRIER)


def routing_hindrance(office: Office, roster: Roster, address: str, *, suggest: bool = True) -> Hindrance | None:
    """What the link's state, and the other office's last roster, say of mail to this address."""
    where, name = split_office(parse(address).name)
    linked, whole = roster.offices[where], f"{where}/{name}"
    trouble, bearers = _link_trouble(office, roster, linked), offices.peers(office.db, where, name)
    listed = linked.standing != "revoked" and roster.offices[linked.via or where].edition is not None
    if listed and not bearers and where not in offices.that_had(office.db, name):
        return Hindrance(code="unknown", name=whole, suggestions=suggestions(office, roster, whole) if suggest else ())
    if trouble or not listed:
        return trouble
    if not bearers:
        return Hindrance(code="away", name=whole)
    return Hindrance(code="card", name=whole) if all(each.state == "card" for each in bearers) else None


def hindrance(office: Office, roster: Roster, letter: Envelope) -> Hindrance | None:
    name = parse(letter.address).name
    linked = roster.offices[split_office(name)[0]]
    crossing = crossings.of_letter(office.db, linked.via or linked.name, letter)
    if crossing and crossing.is_refused:
        return Hindrance(code="link-refused", name=linked.name, refusal=crossing.refusal)
    found, reported = routing_hindrance(office, roster, letter.address), crossing.obstacle if crossing else None
    if letter.carried_at is None:
        return found
    if found and found.code.startswith("link-"):
        return Hindrance(code="link-silent", name=linked.name)
    # The roster is newer than the receipt on who is there; the receipt knows more of those who are.
    if found or reported is None or reported in ("unknown", "away", "card"):
        return found
    return Hindrance(code=reported, name=name)


def suggestions(office: Office, roster: Roster, name: str) -> tuple[str, ...]:
    from difflib import get_close_matches

    known = {f"{peer.office}/{box_of(peer.id)}" for peer in _far_peers(office, roster)}
    bare = get_close_matches(split_office(name)[1].lower(), {split_office(each)[1] for each in known}, 3, 0.66)
    return tuple(whole for each in bare for whole in sorted(known) if split_office(whole)[1] == each)[:5]


def colleagues(office: Office, roster: Roster) -> list[Colleague]:
    troubles = {name: _link_trouble(office, roster, each) for name, each in roster.offices.items() if each.via}
    return [
        _colleague(peer, roster.offices, troubles[peer.office])
        for peer in _far_peers(office, roster)
        if peer.state != "forward"
    ]


def _colleague(far: FarPeer, known: dict[str, LinkedOffice], trouble: Hindrance | None) -> Colleague:
    seen_at = known[known[far.office].via or far.office].seen_at or 0
    peer = Peer(
        id=f"{far.office}/{far.id}",
        lineage=f"{far.office}/{parse(far.id).name}",
        registered_at=seen_at,
        last_seen=seen_at,
        description=far.description,
        model=far.model,
        project=far.project,
    )
    if trouble:
        reach = Reach(obstacle=trouble.code)
    else:
        reach = Reach(obstacle="card", state="card") if far.state == "card" else Reach(way="link", state=far.state)
    found = Colleague(peer=peer, reach=reach, branch=None, unread=0, overdue=0, alias=None, office=far.office)
    return found.but(broken_link=trouble.name) if trouble else found


def _far_peers(office: Office, roster: Roster) -> list[FarPeer]:
    return [peer for name in roster.offices for peer in offices.peers(office.db, name)]


def _link_trouble(office: Office, roster: Roster, linked: LinkedOffice) -> Hindrance | None:
    standing = standing_of(linked, roster.offices, office.now())
    if standing in ("linked", "away") and not is_kept(roster):
        standing = "unkept" if linked.via == HUB else "unserved"
    neighbour = roster.offices[linked.via or linked.name]
    broken = linked if neighbour.standing == "linked" else neighbour
    return None if standing == "linked" else Hindrance(code=f"link-{standing}", name=broken.name)
