"""Names in linked offices. The carrying itself is in `valxos/link/`."""

import re
from collections import Counter

from ...model.address import POST_OFFICE, box_of, is_name, parse, short, split_office
from ...model.errors import BadInput
from ...model.letter import Envelope
from ...model.link import CARRIER, Crossing, FarPeer, LinkedOffice, is_a_hubs, standing_of
from ...model.peer import Peer
from ...model.quoting import token
from ...model.reasons import OF_THE_LINK, Reason
from ...model.reports import BellResult, Blocker, Colleague
from ...model.routing import Route
from ...model.wake import Reach
from ...store import crossings, letters, lives, offices, peers
from ..office import Write
from ..roster import Roster
from .base import BadNews, Counts, Destination

_UNIQUE_ID = re.compile(r"msg-[0-9a-f-]{36}")


class Linked(Destination):
    def on_stored(self, write: Write, letter: Envelope) -> None:
        if neighbour := write.roster.neighbour(split_office(letter.address)[0]):
            _dispatch(write, letter, neighbour)

    def heard(self, write: Write, route: Route) -> BellResult:
        return super().heard(write, route).replace(heard=is_kept(write.roster))

    def why_nobody(self, roster: Roster, route: Route) -> Blocker | None:
        """By the link's state, and by the other office's last roster."""
        where, name = split_office(route.name)
        office, whole = roster.offices[where], f"{where}/{name}"
        trouble, bearers = _link_trouble(roster, office), offices.peers(roster.db, where, name)
        listed = office.standing != "revoked" and roster.offices[office.via or where].edition is not None
        if not bearers and offices.is_cut(roster.db, where):
            return trouble
        if listed and not bearers and where not in offices.that_had(roster.db, name):
            return Blocker(code=Reason.UNKNOWN, name=whole)
        if trouble or not listed:
            return trouble
        if not bearers:
            return Blocker(code=Reason.AWAY, name=whole)
        return Blocker(code=Reason.CARD, name=whole) if all(each.state == "card" for each in bearers) else None

    def why_waiting(self, roster: Roster, letter: Envelope) -> Blocker | None:
        route, crossing = roster.route(letter.address), _crossing(roster, letter)
        where = split_office(route.name)[0]
        if crossing and crossing.is_refused:
            return Blocker(code=Reason.LINK_REFUSED, name=where, refusal=crossing.refusal)
        blocker, reported = self.why_nobody(roster, route), crossing and crossing.obstacle
        if letter.carried_at is None:
            is_slow = reported == Reason.LINK_TOO_SLOW
            return Blocker(code=Reason.LINK_TOO_SLOW, name=where) if is_slow else blocker
        if blocker and blocker.implies(OF_THE_LINK):
            return Blocker(code=Reason.LINK_SILENT, name=where)
        # The roster is newer than the receipt on who is there; the receipt knows more of those who are.
        roster_knows = offices.peers(roster.db, *split_office(route.name)) or not offices.is_cut(roster.db, where)
        if blocker or not reported or (roster_knows and reported in (Reason.UNKNOWN, Reason.AWAY, Reason.CARD)):
            return blocker
        return Blocker(code=Reason(reported), name=route.name)

    def untold(self, roster: Roster, letter: Envelope) -> Blocker | None:
        crossing, where = _crossing(roster, letter), split_office(letter.address)[0]
        if not (crossing and letter.withdrawn_at and (crossing.confirmed or letter.carried_at)):
            return None
        is_owed = crossing.confirmed < crossing.version or crossing.obstacle == Reason.WITHDRAWN_UNTOLD  # by the hub
        return Blocker(code=Reason.WITHDRAWN_UNTOLD, name=where) if is_owed else None

    def was_refused(self, roster: Roster, letter: Envelope) -> bool:
        blocker = self.why_waiting(roster, letter)
        return blocker is not None and blocker.code in (Reason.LINK_REFUSED, Reason.CLIENT_REFUSED)

    def bad_news(self, roster: Roster, letter: Envelope) -> BadNews | None:
        blocker = self.why_waiting(roster, letter)
        code = blocker and blocker.code
        if letter.stage == "delivered" or code in (Reason.LINK_REFUSED, Reason.LINK_TOO_SLOW):  # told at once
            return None
        if letter.carried_at is None:
            return BadNews(cause="office-away", words=f"the office {split_office(letter.address)[0]} is away.")
        if code is Reason.AWAY:
            return BadNews(cause="away", words=f"{token(short(letter.address))} has no session in service.")
        return BadNews(cause="unknown", words="nobody has that name.") if code is Reason.UNKNOWN else None

    def suggest(self, roster: Roster, route: Route) -> list[str]:
        from difflib import get_close_matches

        known = sorted({(box_of(peer.id), peer.office) for peer in _far_peers(roster)})
        close = get_close_matches(split_office(route.name)[1].lower(), {name for name, _ in known}, 3, 0.66)
        return [f"{office}/{name}" for each in close for name, office in known if name == each][:5]

    def peers(self, roster: Roster, backlog: Counts, *, include_ended: bool) -> list[Colleague]:
        unread, overdue = Counter[str](), Counter[str]()
        for address, (waiting, late) in backlog.items():
            unread[box_of(address)] += waiting
            overdue[box_of(address)] += late
        troubles = {name: _link_trouble(roster, each) for name, each in roster.offices.items() if each.via}
        listed = [_colleague(roster, far, troubles[far.office]) for far in _far_peers(roster) if far.state != "forward"]
        return [c.replace(unread=unread[box_of(c.peer.id)], overdue=overdue[box_of(c.peer.id)]) for c in listed]


def meant_by(roster: Roster, address: str) -> str:
    """The lasting address for one that nobody here answers to.

    It is settled when the letter is posted, so that no office can draw waiting mail to itself by taking a name.
    """
    where, rest = split_office(address)
    if office := roster.offices.get(where):
        if not is_name(parse(rest).name):
            raise BadInput(f"{address[:80]!r} cannot cross a link: use office/name or office/name#id", "bad-address")
        return f"{where}/{rest}" if office.via else rest
    name = parse(address).name
    ours = name.lower() in (POST_OFFICE, *roster.forwards) or roster.settings.is_operator(name)
    if ours or peers.last_present(roster.db, name) is not None:
        return address
    had = [each for each in offices.that_had(roster.db, name) if roster.offices[each].standing != "revoked"]
    found = [each for each in had if offices.peers(roster.db, each, name)] or had
    return f"{found[0]}/{address}" if len(found) == 1 else address


def open_way(write: Write, name: str, via: str, standing: str = "linked") -> None:
    """Put an office on the map, and send it whatever waits for it."""
    offices.save(write.db, name, via, standing)
    lives.forget_theirs(write.db, name)  # another office may have that name now, and is no double of the last
    for seq in crossings.waiting_for(write.db, name):
        _dispatch(write, letters.by_seqs(write.db, [seq])[0], via)
    write.alert_everyone()


def close_way(write: Write, name: str) -> None:
    offices.save(write.db, name, name, "revoked")
    offices.set_peers(write.db, name, [])
    offices.set_edition(write.db, name, None)


def is_kept(roster: Roster) -> bool:
    return roster.bells.is_listening(*CARRIER)


def _dispatch(write: Write, letter: Envelope, neighbour: str) -> None:
    """From now on the neighbour is owed this letter, even if it has had it before."""
    if crossing := crossings.of_letter(write.db, neighbour, letter):
        crossings.update(write.db, crossing, confirmed=0, refusal=None)
    else:
        ref = _ref(write, letter, neighbour)
        if crossings.by_ref(write.db, neighbour, ref):
            ref = f"{ref[:150]}~{letter.seq}"
        crossings.add(write.db, Crossing(letter=letter.seq, neighbour=neighbour, outward=True, ref=ref))


def _ref(write: Write, envelope: Envelope, neighbour: str) -> str:
    """Its name on the link. An id that a sender chose may be another office's too, or be used again after a restore."""
    known = lives.of(write.db, neighbour)
    is_older_release = known and known.known_as and not known.theirs  # it would show the ref as the id
    if is_older_release or _UNIQUE_ID.fullmatch(envelope.id):
        return envelope.id
    import hashlib

    (letter,) = letters.by_seqs(write.db, [envelope.seq])
    own = [name for name, each in write.roster.offices.items() if each.via is None]
    heading = (own, letter.id, letter.sender, letter.address, letter.thread, letter.subject, letter.reply_to)
    digest = hashlib.sha256(f"{heading!a}{letter.body}".encode()).hexdigest()
    return f"{letter.id[:150]}~{digest[:12]}"


def _crossing(roster: Roster, letter: Envelope) -> Crossing | None:
    office = roster.offices[split_office(letter.address)[0]]
    return crossings.of_letter(roster.db, office.via or office.name, letter)


def _colleague(roster: Roster, far: FarPeer, trouble: Blocker | None) -> Colleague:
    seen_at = roster.offices[roster.neighbour(far.office) or far.office].seen_at or 0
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
        reach = Reach(obstacle=Reason.CARD, state="card") if far.state == "card" else Reach(way="link", state=far.state)
    broken_link = trouble.name if trouble else None
    return Colleague(peer=peer, reach=reach, unread=0, overdue=0, office=far.office, broken_link=broken_link)


def _far_peers(roster: Roster) -> list[FarPeer]:
    return [peer for name in roster.offices for peer in offices.peers(roster.db, name)]


def _link_trouble(roster: Roster, office: LinkedOffice) -> Blocker | None:
    standing, known = standing_of(office, roster.offices, roster.now), lives.of(roster.db, office.via or office.name)
    if standing in ("linked", "away") and known and known.refused_up_to:
        return Blocker(code=Reason.LINK_DOUBLE, name=known.neighbour)
    if standing in ("linked", "away") and not is_kept(roster):
        standing = "unserved" if is_a_hubs(roster.offices) else "unkept"
    neighbour = roster.offices[office.via or office.name]
    broken = office if neighbour.standing == "linked" else neighbour
    return None if standing == "linked" else Blocker(code=Reason(f"link-{standing}"), name=broken.name)
