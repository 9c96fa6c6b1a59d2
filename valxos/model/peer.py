"""Those who send and receive: chairs (live sessions), cards (bare names), and old names."""

from __future__ import annotations

from collections.abc import Iterable

from .address import short
from .lease import Lease
from .record import Record

DAY = 86_400_000


class Process(Record):
    """One run of one program. A pid alone is reused, and means nothing in another namespace."""

    pid: int
    started: str
    boot: str = ""
    namespace: str = ""


NO_PROCESS = Process(pid=0, started="")  # of a chair that was imported after its session had ended


class Session(Record):
    """What a harness says about one of its sessions."""

    harness: str
    process: Process
    session_id: str
    slot: str = ""  # tells apart the sessions of a harness that runs several in one process
    house: str | None = None
    folder: str | None = None
    title: str | None = None
    attended: bool = True


class Turn(Record):
    """What our hooks have seen of a session."""

    hooked: bool = False  # they run in it, so the rest is known
    busy: bool = False
    since: int = 0  # when `busy` last changed
    bypass: bool = False
    nudges: int = 0  # rings and held stops since its user last typed


class Peer(Record):
    """Who somebody is. A card is no more than this."""

    key: int = 0
    id: str  # `lineage#handle` for a chair, the bare name for a card
    lineage: str
    status: str = "active"  # or "offline" (retired on request), or "dead" (its session ended)
    designated: bool = False
    registered_at: int
    last_seen: int
    ended_at: int | None = None

    description: str | None = None
    project: str | None = None
    folder: str | None = None
    repository: str | None = None  # the git folder that all its worktrees share
    model: str | None = None
    hostname: str | None = None
    raw: str | None = None  # JSON: what an import found and had no column for
    imported_session: str | None = None  # of a card: the session that cc2cc v1 last saw under its name

    @property
    def is_chair(self) -> bool:
        return isinstance(self, Chair)

    @property
    def in_service(self) -> bool:
        return self.status == "active"

    def is_idle_card(self, now: int, idle: float = DAY) -> bool:
        return not self.is_chair and now - self.last_seen >= idle

    @property
    def short_id(self) -> str:
        return short(self.id)


class Chair(Peer):
    session: Session
    turn: Turn = Turn()
    ring: Lease = Lease()
    named: str | None = None  # the name that its user asked for, if any
    wake: str | None = None  # VALXOS_WAKE, as the session was started

    @property
    def titled_address(self) -> str | None:
        return f"{self.lineage}@{self.session.title}" if self.session.title else None


def chairs_among(peers: Iterable[Peer]) -> list[Chair]:
    return [peer for peer in peers if isinstance(peer, Chair)]


BY_HOSTNAME = "the hostname"


class Caller(Record):
    """The answer to "who is calling"."""

    name: str
    origin: str  # where the name came from, in words
    chair: Chair | None = None

    @staticmethod
    def at(chair: Chair) -> Caller:
        return Caller(name=chair.lineage, origin="its session", chair=chair)

    @property
    def id(self) -> str:
        return self.chair.id if self.chair else self.name

    @property
    def is_plain_shell(self) -> bool:
        """Outside any session and given no name, so most likely a person."""
        return self.origin == BY_HOSTNAME


class Profile(Record):
    """What a peer says about itself. A field that is None is left as it was."""

    description: str | None = None
    project: str | None = None
    model: str | None = None
    folder: str | None = None


class Forward(Record):
    old: str
    new: str
    always: bool  # an alias; a plain forward applies only while nobody bears the old name
    filed_at: int
    note: str | None = None


class Table(Record):
    """A named group of addresses."""

    name: str
    members: tuple[str, ...]
