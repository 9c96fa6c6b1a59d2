"""Who is who at one moment. It answers routing's questions, and probes each chair that it hands out."""

from collections.abc import Sequence
from functools import cached_property

from .. import harnesses
from ..host import bell, machine, processes
from ..host.settings import Settings
from ..model import routing
from ..model.address import OPERATOR, Address, box_of, composed, fold_title, parse
from ..model.delivery import Backlog, Pending
from ..model.letter import Envelope, Letter
from ..model.link import LinkedOffice
from ..model.peer import Caller, Chair, Forward, Peer, chairs_among
from ..model.record import Record
from ..model.routing import Route
from ..model.turn import Item
from ..store import earlier, foremost, forwards, letters, offices, peers, pending
from ..store.database import Database
from ..store.peers import AnyPeer


class Mailbox(Record):
    """The addresses with mail waiting that concern one reader."""

    own: dict[str, Route]
    copied: dict[str, Route]


class Scope(Record):
    """The mail that a reader is party to: that of its lineage, of its old names and of its old ids."""

    boxes: frozenset[str]
    former_ids: frozenset[str]

    @property
    def all_boxes(self) -> frozenset[str]:
        return self.boxes | set(map(box_of, self.former_ids))

    def holds(self, address: str) -> bool:
        return box_of(address) in self.boxes or address in self.former_ids

    def covers(self, letter: Envelope) -> bool:
        return self.holds(letter.sender) or self.holds(letter.address)


class Roster:
    def __init__(self, db: Database, settings: Settings, now: int) -> None:
        self.db, self.settings, self.rules, self.now = db, settings, settings.rules, now
        self._bearers: dict[str, list[Peer]] = {}
        self._routes: dict[str, Route] = {}
        self.dead: dict[int, tuple[Chair, str]] = {}  # found dead on the way, with the proof; to be retired

    @cached_property
    def forwards(self) -> dict[str, Forward]:
        return {forward.old.lower(): forward for forward in forwards.in_force(self.db)}

    @cached_property
    def bells(self) -> bell.Bells:
        return bell.Bells(self.settings.paths)

    @cached_property
    def offices(self) -> dict[str, LinkedOffice]:
        """Empty unless this office has a link. Mail to a name that is in service here never asks."""
        return offices.every(self.db)

    def forget(self) -> None:
        """For a write that has changed a chair, and goes on."""
        self._bearers.clear()
        self._routes.clear()

    @cached_property
    def _operator(self) -> str:
        return box_of(self.settings.operator)

    def neighbour(self, office: str) -> str | None:
        return self.offices[office].via if office in self.offices else None

    def forward(self, name: str) -> Forward | None:
        box = composed(name).lower()
        return self.forwards.get(box) or (self._to_the_operator if box == OPERATOR else None)

    @cached_property
    def _to_the_operator(self) -> Forward | None:
        """For letters sent to `operator` before one was named. Whoever has borne that very name keeps them."""
        if not letters.any_received(self.db, OPERATOR) or peers.last_present(self.db, OPERATOR) is not None:
            return None
        name = self.settings.operator
        return Forward(old=OPERATOR, new=name, always=False, filed_at=self.now) if name else None

    def bearers(self, name: str) -> list[Peer]:
        name = composed(name)
        if (box := name.lower()) not in self._bearers:
            self._bearers[box] = self._living(peers.in_service(self.db, name))
        return self._bearers[box]

    def spelling(self, name: str) -> str:
        """The name as its bearers write it, where that leaves no doubt."""
        spellings = {peer.lineage for peer in self.bearers(name)}
        return spellings.pop() if len(spellings) == 1 else composed(name)

    def everyone(self) -> list[Peer]:
        """All who are in service, by id."""
        return self._living(peers.in_service(self.db))

    def chairs(self) -> list[Chair]:
        return chairs_among(self.everyone())

    def chairs_at(self, address: Address) -> list[Chair]:
        if address.title:
            chairs = chairs_among(peers.named(self.db, address.name))
            chairs = [chair for chair in chairs if fold_title(chair.session.title or "") == address.title]
        else:
            # A session id can be shared by two processes; a chair's own id never is.
            chairs = peers.by_handle(self.db, address.name, address.handle)
            chairs = [chair for chair in chairs if parse(chair.id).handle.startswith(address.handle)] or chairs
        return [self.probed(chair) for chair in chairs]

    def probed(self, peer: AnyPeer) -> AnyPeer:
        """The peer as it really is: out of service if its session has provably ended."""
        if isinstance(peer, Chair) and peer.in_service:
            verdict = self.liveness(peer)
            if verdict in processes.DEAD:
                self.dead[peer.key] = peer, verdict
                return peer.replace(status="dead")
        return peer

    def liveness(self, chair: Chair) -> str:
        """From here, the processes of another host that shares the office look dead."""
        verdict = harnesses.of(chair.session.harness).liveness(self.settings, chair)
        return processes.UNKNOWN if verdict in processes.DEAD and self._is_elsewhere(chair) else verdict

    def route(self, address: str) -> Route:
        if address not in self._routes:
            self._routes[address] = routing.resolve(address, self)
        return self._routes[address]

    def item(self, letter: Letter) -> Item:
        from_operator = box_of(letter.sender) == self._operator
        return Item(letter=letter, route=self.route(letter.address), from_operator=from_operator)

    def scope(self, name: str) -> Scope:
        forwarded = (*self.forwards, OPERATOR)
        old_names = {old for old in forwarded if name.lower() in map(str.lower, routing.follow(old, self))}
        boxes = frozenset({name.lower(), *old_names})
        return Scope(boxes=boxes, former_ids=frozenset(i for box in boxes for i in peers.former_ids(self.db, box)))

    def mailbox(self, caller: Caller) -> Mailbox:
        waiting = pending.addresses(self.db, self.scope(caller.name).all_boxes)
        routes = {address: self.route(address) for address in waiting}
        return Mailbox(
            own={address: route for address, route in routes.items() if route.leads_to(caller)},
            copied={address: route for address, route in routes.items() if route.copies_to(caller)},
        )

    def mail_of(self, chair: Chair) -> list[Pending]:
        """All that waits for a chair, and how far each letter has come."""
        own = self.mailbox(Caller.at(chair)).own
        return [entry for address in own for entry in pending.at(self.db, address, chair)]

    def foremost(self, chair: Chair) -> Backlog:
        """As much of that as a hook or a courier can act on, however much there is."""
        parts = [foremost.at(self.db, address, chair, self.now) for address in self.mailbox(Caller.at(chair)).own]
        return Backlog(
            mail=[entry for part in parts for entry in part.mail],
            partial=any(part.partial for part in parts),
            beyond=sum(part.beyond for part in parts),
        )

    def _is_elsewhere(self, chair: Chair) -> bool:
        if chair.hostname in (None, machine.hostname()):
            return False
        theirs, ours = earlier.machine_of(self.db, chair.hostname), machine.identity()
        if theirs and ours:
            return theirs != ours
        return chair.session.process.boot != processes.here()[0]

    def _living(self, peers: Sequence[Peer]) -> list[Peer]:
        return [peer for peer in peers if self.probed(peer).in_service]
