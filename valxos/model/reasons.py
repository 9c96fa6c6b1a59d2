"""Why a letter waits: every reason, with what it implies. `views/reasons.py` has the words for each."""

from enum import Flag, StrEnum, auto
from typing import Self


class Implies(Flag):
    STUCK = auto()  # it calls for a person; any other wait ends by itself, or was the choice of the reader's user
    NOBODY = auto()  # nobody is in service at that address, so a strict send is refused
    TYPO = auto()  # nobody ever was, so similar names are suggested
    ENDED = auto()  # its reader's session has ended, and so does a wait for the answer
    MOOT_ONCE_SHOWN = auto()  # it says nothing of a letter that its reader has been shown
    OF_THE_LINK = auto()  # it is about the way to another office, and not about the reader there


ROUTINE = Implies(0)
STUCK, NOBODY, TYPO, ENDED, MOOT_ONCE_SHOWN, OF_THE_LINK = Implies


class Reason(StrEnum):
    implies: Implies

    def __new__(cls, code: str, implies: Implies = ROUTINE) -> Self:
        reason = str.__new__(cls, code)
        reason._value_, reason.implies = code, implies
        return reason

    # The address leads to no session.
    UNKNOWN = "unknown", STUCK | NOBODY | TYPO | MOOT_ONCE_SHOWN
    UNKNOWN_CHAIR = "unknown-chair", STUCK | NOBODY | TYPO
    AWAY = "away", STUCK | NOBODY | ENDED
    CARD = "card", MOOT_ONCE_SHOWN
    AMBIGUOUS = "ambiguous", STUCK
    AMBIGUOUS_ADDRESS = "ambiguous-address", STUCK

    # The chair cannot be woken.
    NO_HOUSE = "no-house", STUCK
    HOUSE_UNSCANNED = "house-unscanned", STUCK
    NO_SOCKET = "no-socket", ROUTINE
    NO_WAKE = "no-wake", ROUTINE
    NO_HOOKS = "no-hooks", STUCK
    RING_QUEUED = "ring-queued", ROUTINE
    RING_FAILED = "ring-failed", STUCK
    NO_COURIER = "no-courier", STUCK | MOOT_ONCE_SHOWN

    # It may not be.
    WAKE_NEVER = "wake-never", ROUTINE
    INBOUND_HOLD = "inbound-hold", STUCK
    INBOUND_REFUSE = "inbound-refuse", STUCK
    POLICY_UNKNOWN = "policy-unknown", STUCK
    BYPASS = "bypass", STUCK
    BACKGROUND = "background", STUCK
    UNATTENDED = "unattended", ROUTINE
    BRAKED = "braked", STUCK
    BRAKED_UNTIL_TYPED = "braked-until-typed", STUCK
    OUT_OF_RINGS = "out-of-rings", STUCK

    # A session that has no hooks, and what its client says of a frame.
    NO_SESSION = "no-session", STUCK | NOBODY | ENDED
    AMBIGUOUS_SESSION = "ambiguous-session", STUCK
    NO_FACTEUR = "no-facteur", STUCK
    NO_SOCKET_PLAIN = "no-socket-plain", STUCK
    WAKE_NEVER_PLAIN = "wake-never-plain", STUCK
    PUSH_FAILED = "push-failed", STUCK
    PUSHED = "pushed", ROUTINE
    OUT_OF_PUSHES = "out-of-pushes", STUCK
    CLIENT_HELD = "client-held", STUCK
    CLIENT_REFUSED = "client-refused", STUCK
    CLIENT_EXPIRED = "client-expired", STUCK
    CLIENT_DROPPED = "client-dropped", STUCK

    # Another office.
    LINK_PENDING = "link-pending", STUCK | OF_THE_LINK
    LINK_DISCONNECTED = "link-disconnected", STUCK | OF_THE_LINK
    LINK_REVOKED = "link-revoked", STUCK | OF_THE_LINK
    LINK_AWAY = "link-away", STUCK | OF_THE_LINK
    LINK_UNKEPT = "link-unkept", STUCK | OF_THE_LINK
    LINK_UNSERVED = "link-unserved", STUCK | OF_THE_LINK
    LINK_SILENT = "link-silent", STUCK | OF_THE_LINK
    LINK_REFUSED = "link-refused", STUCK | OF_THE_LINK
    LINK_DOUBLE = "link-double", STUCK | OF_THE_LINK
    LINK_TOO_SLOW = "link-too-slow", STUCK | OF_THE_LINK
    WITHDRAWN_UNTOLD = "withdrawn-untold", ROUTINE
    LINK_AMBIGUOUS = "link-ambiguous", STUCK

    # Nothing is in its way.
    WITHDRAWN = "withdrawn", ROUTINE
    EXPIRED = "expired", ROUTINE
    UNACKNOWLEDGED = "unacknowledged", ROUTINE
    QUIET = "quiet", ROUTINE
    BLOCKED = "blocked", ROUTINE  # it is the chair that calls for a person, and not each of its letters
    BUSY = "busy", ROUTINE
    INTERRUPTED = "interrupted", ROUTINE
    ON_ITS_WAY = "on-its-way", ROUTINE

    # Why a bare name's inbox is empty.
    TAKEN = "taken", ROUTINE
    FORWARDED = "forwarded", ROUTINE
