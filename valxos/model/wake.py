"""The wake policy: the user decides who may start a turn."""

from __future__ import annotations

from .peer import Peer
from .record import Record

POLICIES = ("auto", "always", "never")
# What a client may say of a frame, short of "delivered" and "dropped". Its user has decided, so we do not insist.
FINAL_RECEIPTS = ("held", "refused", "expired")


class Presence(Record):
    """What a harness says about a chair at this moment. None stands for "unknown"."""

    way: str | None = None  # how it can be rung: "socket", or the harness's own word
    obstacle: str = "no-socket"  # with no way: why
    busy: bool | None = None
    since: int = 0  # when `busy` last changed
    failed: bool = False  # an error ended its turn, and no hook has said so
    inbound: str | None = None  # its user's setting for outside messages: accept, hold or refuse
    in_view: bool = True  # its house is among those that we were told to scan

    @property
    def state(self) -> str:
        return "unknown" if self.busy is None else "busy" if self.busy else "idle"


class Reach(Record):
    """Whether a chair can be woken: by which way, or else what stands in the way."""

    way: str | None = None
    obstacle: str | None = None
    state: str = "unknown"  # or "idle", "busy", "interrupted"
    in_view: bool = True


def forbids_ring(chair: Peer, policy: str, inbound: str | None) -> str | None:
    """The user's choice that keeps this chair from being rung, if there is one."""
    if inbound in ("hold", "refuse"):
        return f"inbound-{inbound}"
    if policy == "never":
        return "wake-never"
    if policy == "always":
        return None
    if not chair.attended:
        return "unattended"
    return "bypass" if chair.bypass and inbound != "accept" else None


def may_hold_stop(chair: Peer, policy: str) -> bool:
    """A held stop would replace the result of a one-shot run."""
    return chair.attended or policy == "always"


SETTLING_TIME = 3_000


def state_of(chair: Peer, presence: Presence, now: int) -> str:
    """Our hooks see each turn begin, but none fires when Esc ends it."""
    if not chair.hooked:
        return presence.state
    if not chair.busy or presence.failed:
        return "idle"
    settled = now - max(chair.turn_at, presence.since) >= SETTLING_TIME
    return "interrupted" if presence.busy is False and settled else "busy"
