"""Who receives the mail for an address. It is worked out afresh on every read, and never guessed."""

from collections.abc import Sequence
from typing import Protocol

from .address import SESSION, Address, parse, split_office
from .peer import Caller, Chair, Forward, Peer, chairs_among
from .record import Record


class Directory(Protocol):
    """Each look-up ignores the case of the name."""

    def bearers(self, name: str) -> Sequence[Peer]:
        """The chairs and cards in service under a name."""

    def chairs_at(self, address: Address) -> Sequence[Chair]:
        """The chairs, ended ones too, that answer to a `#handle` or an `@title`."""

    def forward(self, name: str) -> Forward | None: ...

    def neighbour(self, office: str) -> str | None:
        """The linked office that takes the mail for this one, if any does."""


class Route(Record):
    name: str  # the name that the mail ends up under
    holder: Peer | None = None
    candidates: tuple[Peer, ...] = ()  # with no holder: those among whom a person must choose
    copied: tuple[Chair, ...] = ()  # the lineage's other chairs, who each see a copy
    direct: bool = False  # it names a chair, not a lineage
    earlier: bool = False  # it was written to a session that has ended since
    destination: str = "local"  # or "unhooked" (a `session:` address), or "linked" (in another office)

    @property
    def chair(self) -> Chair | None:
        return self.holder if isinstance(self.holder, Chair) else None

    @property
    def kind(self) -> str:
        if self.destination != "local":
            return self.destination
        if self.holder:
            return "chair" if self.holder.is_chair else "card"
        return "ambiguous" if self.candidates else "unknown"

    def leads_to(self, caller: Caller) -> bool:
        if caller.chair:
            return self.holder is not None and self.holder.key == caller.chair.key
        if self.kind == "unknown":  # a name needs no card to read its own mail
            return not self.direct and self.name.lower() == caller.name.lower()
        return self.kind == "card" and self.name == caller.name

    def copies_to(self, caller: Caller) -> bool:
        return caller.chair is not None and any(chair.key == caller.chair.key for chair in self.copied)


def resolve(text: str, directory: Directory) -> Route:
    if text.lower().startswith(SESSION):
        return Route(name=text, destination="unhooked")
    address = parse(text)
    if "/" in address.name and directory.neighbour(split_office(text)[0]):
        return Route(name=address.name, destination="linked", direct=bool(address.handle or address.title))
    if not (address.handle or address.title):
        return _to_name(address.name, directory)
    name = follow(address.name, directory)[-1]
    chairs = directory.chairs_at(address) or directory.chairs_at(address.replace(name=name))
    live = [chair for chair in chairs if chair.in_service and not _aliased(chair.lineage, directory)]
    if len(live) == 1:
        return Route(name=live[0].lineage, holder=live[0], direct=True)
    if live or not chairs:
        return Route(name=name, candidates=tuple(live), direct=True)
    return _to_name(chairs[0].lineage, directory).replace(earlier=True)


def follow(name: str, directory: Directory) -> list[str]:
    """The name, then each name that a forward or an alias passes its mail on to."""
    chain = [name]
    while (forward := directory.forward(chain[-1])) and forward.new not in chain:
        if not forward.always and directory.bearers(chain[-1]):
            break
        chain.append(forward.new)
    return chain


def holder(chairs: Sequence[Chair]) -> Chair | None:
    """The chair that receives a lineage's mail, or None while a person must choose."""
    designated = [chair for chair in chairs if chair.designated]
    choice = designated or eligible(chairs)
    return choice[0] if len(choice) == 1 else None


def eligible(chairs: Sequence[Chair]) -> list[Chair]:
    """An unattended run counts only if it was named on purpose and no attended chair lives."""
    return [chair for chair in chairs if chair.session.attended] or [chair for chair in chairs if chair.named]


def _to_name(name: str, directory: Directory) -> Route:
    name = follow(name, directory)[-1]
    bearers = directory.bearers(name)
    peers = [peer for peer in bearers if peer.lineage == name] or bearers
    if len({peer.lineage for peer in peers}) > 1:  # `API`, when both `Api` and `api` exist
        return Route(name=name, candidates=tuple(peers))
    name = peers[0].lineage if peers else name
    chairs = chairs_among(peers)
    chosen, candidates = holder(chairs), eligible(chairs)
    copied = tuple(chair for chair in chairs if chair.session.attended and chair is not chosen)
    if chosen:
        return Route(name=name, holder=chosen, copied=copied)
    if candidates:
        return Route(name=name, candidates=tuple(candidates), copied=copied)
    return Route(name=name, holder=next((peer for peer in peers if not peer.is_chair), None))


def _aliased(name: str, directory: Directory) -> bool:
    forward = directory.forward(name)
    return forward is not None and forward.always
