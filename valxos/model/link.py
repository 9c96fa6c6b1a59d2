"""Links: the offices that an address can name, their requests to join, and letters on their way across."""

from collections.abc import Sequence

from .record import Record

HUB = "hub"
FLEET = "the fleet"  # where an office's name could stand, as no office has it
FILE = "link.json"  # in a far office
SERVER_LOCK = "link"
SOURCE = "link"  # of a letter that came across one
REQUEST_LIFE = 15 * 60_000
SILENCE = 60_000  # a neighbour that keeps its link running is heard from more than twice in this time
BULKY_BYTES = 128 * 1024  # a longer letter crosses by itself, after the others
CARRIER = ("link", "carrier")  # the role and topic of the bell that shows a link's server, or its keeper, to be up


class LinkedOffice(Record):
    name: str
    via: str | None  # the neighbour that its mail is handed to; None for this office itself
    standing: str = "linked"  # or "pending", "disconnected", "revoked"; or "away", on the hub's word
    seen_at: int | None = None  # this and the next are for neighbours alone
    edition: str | None = None  # of the rosters that we hold from it


def is_fleet(url: str) -> bool:
    """Whether a link's URL names the nodes of a fleet, and not a hub."""
    return url.startswith(("nats://", "tls://"))


def is_a_hubs(offices: dict[str, LinkedOffice]) -> bool:
    """Whether the office that has this map is the hub."""
    return HUB in offices and offices[HUB].via is None


def standing_of(office: LinkedOffice, offices: dict[str, LinkedOffice], now: int) -> str:
    """An office is no nearer than the neighbour that leads to it."""
    neighbour = offices[office.via or office.name]
    if neighbour.standing != "linked":
        return neighbour.standing
    return office.standing if neighbour.seen_at and abs(now - neighbour.seen_at) <= SILENCE else "away"


class Lives(Record):
    """Who is at each end of one link. `link/exchange/lives.py` has the rules. 0 stands for no life."""

    neighbour: str
    place: str  # the file in which this life began
    life: int
    count: int = 0  # of the packets whose news this office has stored
    known_as: int = 0  # the life that the neighbour last took this office for
    refused_up_to: int = 0  # if it has refused this office as a double: the newest life that it refuses
    theirs: int = 0
    their_count: int = 0
    their_newest: int = 0  # the lives after `theirs`, up to this one, are doubles
    double_at: int | None = None  # when one of those last called


class FarPeer(Record):
    """A line of another office's roster. All of it is that office's word."""

    office: str
    id: str  # `name` or `name#chair`, without the office
    state: str  # "idle", "busy", "unknown", "card", or "forward" for an old name
    description: str | None = None
    model: str | None = None
    project: str | None = None


class Crossing(Record):
    letter: int  # its seq
    neighbour: str
    outward: bool
    ref: str  # the letter's id on this link: its own, unless the other office has one by that id
    version: int = 1
    confirmed: int = 0
    refusal: str | None = None  # the neighbour's last
    obstacle: str | None = None  # what its reader's office last gave as the reason that it waits

    @property
    def is_refused(self) -> bool:
        return self.refusal is not None and self.confirmed > 0


class Request(Record):
    id: str
    secret_hash: str
    office: str
    asked_at: int
    renews: str | None = None  # the access whose secret came with it
    decision: str | None = None
    decided_at: int | None = None
    last_packet: int = 0

    @property
    def expires_at(self) -> int:
        return self.asked_at + REQUEST_LIFE

    def state(self, now: int) -> str:
        return self.decision or ("pending" if now < self.expires_at else "expired")


class Applicant(Record):
    """A request, with what the operator should know before deciding."""

    request: Request
    state: str
    name_status: str  # "new", "renewed" by its holder, "reused" after a revocation, or "taken"


class Member(Record):
    """A linked office, as its hub sees it."""

    office: LinkedOffice
    standing: str
    peers: int
    waiting: int  # letters that it has yet to take
    double_at: int | None = None  # when a copy of it was last refused


class LinkStatus(Record):
    """This office's own link, as last known."""

    state: str  # "none", or that of its access, or else of its request
    url: str | None = None
    name: str | None = None
    request_id: str | None = None
    renewal: str | None = None  # the state of a request made beside an access
    overdue: bool = False  # the request's time is up, and the hub has not been asked since
    seen_at: int | None = None
    kept: bool = False  # some process keeps it running
    waiting: int = 0
    trouble: str | None = None

    @property
    def in_fleet(self) -> bool:
        return is_fleet(self.url or "")


class FleetNode(Record):
    url: str
    version: str | None = None
    error: str | None = None  # the code of the reason that it cannot be used


class FleetOffice(Record):
    name: str
    state: str  # "connected", "away", or "unapplied" if it was added or removed since the last `fleet apply`
    backlog: int  # packets


class FleetStatus(Record):
    nodes: list[FleetNode]
    offices: Sequence[FleetOffice] = ()
    leader: str | None = None  # the node that leads the stream of mail
    used: int = 0  # bytes of that stream
    capacity: int
    trouble: str | None = None

    @property
    def is_well(self) -> bool:
        applied = all(office.state != "unapplied" for office in self.offices)
        return applied and not self.trouble and all(node.version for node in self.nodes)
