"""Those who send and receive: chairs (live sessions), cards (bare names), and old names."""

from __future__ import annotations

from .address import short
from .record import Record


class Process(Record):
    """One run of one program. A pid alone is reused, and means nothing in another namespace."""

    pid: int
    started: str
    boot: str = ""
    namespace: str = ""


class Session(Record):
    """What a harness says about one of its live sessions."""

    harness: str
    process: Process
    session_id: str
    thread: str = ""  # tells apart the sessions of a harness that runs several in one process
    house: str | None = None
    folder: str | None = None
    title: str | None = None
    attended: bool = True


class Peer(Record):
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

    # The rest is for chairs alone.
    harness: str | None = None
    process: Process | None = None
    thread: str = ""
    session_id: str | None = None
    title: str | None = None
    house: str | None = None
    attended: bool = True
    named: str | None = None  # the name that its user asked for, if any
    wake: str | None = None  # VALXOS_WAKE, as the session was started

    hooked: bool = False  # our hooks run in it, so the next three are known
    busy: bool = False
    turn_at: int = 0  # when `busy` last changed
    bypass: bool = False
    nudges: int = 0  # rings and held stops since its user last typed

    ring: int | None = None  # the one ring that is being carried, or is still unanswered
    ring_at: int = 0
    ring_pause: int = 0  # no other ring for this long after `ring_at`: a lease, then a backoff
    ring_misses: int = 0
    ring_failed: bool = False
    ring_receipt: str | None = None  # what the client said of that ring, if it did not deliver it

    @property
    def is_chair(self) -> bool:
        return self.harness is not None

    @property
    def in_service(self) -> bool:
        return self.status == "active"

    @property
    def receipt(self) -> str | None:
        return self.ring_receipt if self.ring else None

    @property
    def short_id(self) -> str:
        return short(self.id)

    @property
    def titled_address(self) -> str | None:
        return f"{self.lineage}@{self.title}" if self.title else None


class Caller(Record):
    """The answer to "who is calling"."""

    name: str
    origin: str  # where the name came from, in words
    chair: Peer | None = None

    @staticmethod
    def at(chair: Peer) -> Caller:
        return Caller(name=chair.lineage, origin="its session", chair=chair)

    @property
    def id(self) -> str:
        return self.chair.id if self.chair else self.name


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
