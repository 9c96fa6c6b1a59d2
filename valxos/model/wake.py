"""The wake policy: the user decides who may start a turn."""

from .dialog import Dialog
from .peer import Chair
from .reasons import Reason
from .record import Record

POLICIES = ("auto", "always", "never")
UNKNOWN_POLICY = "unknown"  # what its user chose cannot be read, and may be "never"
# What a client may say of a frame, short of "delivered" and "dropped". Its user has decided, so we do not insist.
FINAL_REPORTS = ("held", "refused", "expired")


class Presence(Record):
    """What a harness says about a chair at this moment. None stands for "unknown"."""

    way: str | None = None  # how it can be rung: "socket", or the harness's own word
    obstacle: Reason = Reason.NO_SOCKET  # with no way: why
    busy: bool | None = None
    since: int = 0  # when `busy` last changed
    failed: bool = False  # an error ended its turn, and no hook has said so
    interrupted: bool = False  # Esc ended its turn, and a hook has said so
    inbound: str | None = None  # its user's setting for outside messages: accept, hold, refuse or unknown
    in_background: bool = False  # the variables of the terminal that started it are lost
    in_view: bool = True  # its house is among those that we were told to scan

    @property
    def state(self) -> str:
        return "unknown" if self.busy is None else "busy" if self.busy else "idle"


class Reach(Record):
    """Whether a chair can be woken: by which way, or else what stands in the way."""

    way: str | None = None
    obstacle: Reason | None = None
    state: str = "unknown"  # or "idle", "busy", "interrupted"
    in_view: bool = True
    socket_ignored: bool = False
    blocked: Dialog | None = None


def forbids_ring(chair: Chair, policy: str, inbound: str | None, *, in_background: bool = False) -> Reason | None:
    """The user's choice that keeps this chair from being rung, if there is one."""
    if inbound in ("hold", "refuse"):
        return Reason(f"inbound-{inbound}")
    if inbound == UNKNOWN_POLICY:
        return Reason.POLICY_UNKNOWN
    if policy == "never":
        return Reason.WAKE_NEVER
    if policy == "always":
        return None
    if not chair.session.attended:
        return Reason.UNATTENDED
    if inbound == "accept":
        return None
    if in_background and not chair.wake:
        return Reason.BACKGROUND
    return Reason.BYPASS if chair.turn.bypass else None


def may_hold_stop(chair: Chair, policy: str) -> bool:
    """A held stop would replace the result of a one-shot run."""
    return chair.session.attended or policy == "always"


UNANSWERED_RINGS = 2


def ignores_rings(chair: Chair, presence: Presence) -> bool:
    """Its socket takes them, its client has no objection and no dialog open, and yet it stays idle."""
    ring = chair.ring
    unanswered = ring.misses >= UNANSWERED_RINGS and not ring.failed and ring.report is None
    return unanswered and chair.turn.hooked and presence.way == "socket" and presence.busy is False


SETTLING_TIME = 3_000


def state_of(chair: Chair, presence: Presence, now: int) -> str:
    """Our hooks see each turn begin, but in most harnesses none fires when Esc ends it."""
    if not chair.turn.hooked:
        return presence.state
    if presence.interrupted:
        return "interrupted"
    if not chair.turn.busy or presence.failed:
        return "idle"
    settled = now - max(chair.turn.since, presence.since) >= SETTLING_TIME
    return "interrupted" if presence.busy is False and settled else "busy"
