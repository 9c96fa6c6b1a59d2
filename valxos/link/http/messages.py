"""What a far office and its hub say besides packets, and what a packet needs to be a long poll."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field, StringConstraints

from ..access.secret import Secret
from ..exchange.packets import Code, Count, Message, OfficeName, Packet

JOIN_BYTES = 4096
WAIT_SECONDS = 25  # under a proxy's usual time-out, and long enough for at most three requests a minute

_Seconds = Annotated[int, Field(ge=0, le=3600)]


class Poll(Packet):
    number: Count = 0  # a far office's only ever grow, so that the hub can tell a replay
    wait: _Seconds = 0  # to the hub: with nothing to say, answer only when there is, or after this long
    light: bool = False  # to the hub: keep bulky letters for the answer to a wait
    retry_after: _Seconds = 0  # from the hub: leave this long before the next wait


class Join(Message):
    office: OfficeName
    renews: Secret | None = Field(default=None, repr=False)


class JoinAnswer(Message):
    state: Literal["pending", "approved", "denied", "expired", "cancelled", "revoked"]
    retry_after: _Seconds = 0


class Refused(Message):
    of_any_version: ClassVar[bool] = True
    error: Code
    message: Annotated[str, StringConstraints(max_length=500)]
    retry_after: _Seconds = 0
    last_packet: Count = 0
