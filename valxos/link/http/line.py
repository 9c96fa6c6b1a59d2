"""The far office's half of the protocol: messages to its hub under one pass."""

from __future__ import annotations

import time

from ...model.errors import Refusal
from ...office import Office
from ..access.membership import Pass
from ..exchange import packets
from ..exchange.packets import PROTOCOL, Packet
from . import transport
from .messages import Join, JoinAnswer, Poll

_TRIES = 4


class Line:
    """For one thread at a time."""

    def __init__(self, office: Office, held: Pass, *, light: bool = False) -> None:
        self._way = transport.Http(held.url, held.ca_file, office.settings.env, held.proxy)
        self._pass, self._number, self._head_start = held, 0, 0
        self._light = light  # whether the hub is to keep bulky letters off this line

    def for_hauling(self) -> Line:
        """Its packets are numbered well ahead, or the calls that overtake a slow one would make a replay of it."""
        self._head_start = 3600 * 10**6
        return self

    def join(self, renews: Pass | None) -> JoinAnswer:
        old = renews.secret if renews and renews.url == self._pass.url else None
        join = Join(protocol=PROTOCOL, office=self._pass.name, renews=old)
        return packets.decode(JoinAnswer, self._call("join", join))

    def cancel(self) -> None:
        self._call("cancel", packets.Message(protocol=PROTOCOL))

    def exchange(self, packet: Packet, wait: int = 0, tries: int = _TRIES) -> Poll:
        # By the clock, so that it needs no saving. If that went back, or another line got ahead, the hub says so.
        self._number = max(self._number + 1, time.time_ns() // 1000 + self._head_start)
        try:
            answer = self._call(
                "exchange", Poll(**dict(packet), number=self._number, wait=wait, light=self._light), wait
            )
        except Refusal as refusal:
            if refusal.code != "replayed" or tries == 1:
                raise
            self._number = max(self._number, number_in(refusal, "last_packet"))
            return self.exchange(packet, wait, tries - 1)
        return packets.decode(Poll, answer)

    def probe(self) -> None:
        """Learn whether the hub takes this pass, and change nothing: packet 0 is always refused as a replay."""
        try:
            packets.decode(Poll, self._call("exchange", Packet(protocol=PROTOCOL)))
        except Refusal as refusal:
            if refusal.code != "replayed":
                raise

    def close(self) -> None:
        self._way.close()

    def _call(self, verb: str, message: packets.Message, seconds: float = 0) -> bytes:
        return self._way.call(verb, self._pass.secret, packets.encode(message), seconds)


def number_in(error: Exception, key: str) -> int:
    value = error.details.get(key) if isinstance(error, Refusal) else None
    return value if isinstance(value, int) else 0
