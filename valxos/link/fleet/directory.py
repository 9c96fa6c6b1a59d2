"""Who is in the fleet: its offices, their rosters, and which of them are present."""

import base64
import json
import time
from collections.abc import Iterator
from contextlib import suppress

from ...model.errors import Refusal
from ...model.record import Json
from ...office import Office, Write
from ...office.routes import linked
from ...store import lives, offices
from ..access import membership
from ..access.membership import Pass
from ..exchange import packets, rosters
from ..exchange.packets import PROTOCOL, Packet
from ..exchange.side import Side
from . import doubles, streams, subjects
from .cluster import Cluster
from .subjects import MEMBERS, OFFICE_API, ROSTERS

BEAT_SECONDS = 20
CONTEST_SECONDS = 5
OFFICES_A_SECOND = 25  # a larger fleet is read less often, so that no office asks for more rosters than this
_NO_MESSAGE = 10037  # JetStream's own code


class Directory:
    def __init__(self, office: Office, access: Pass, cluster: Cluster) -> None:
        self._office, self._access, self._cluster = office, access, cluster
        self.side = Side(own=access.name, neighbour=access.name)
        self.edition: str | None = None  # of our roster in the cluster
        self._read_to = 0  # in the stream of rosters, which keeps only the last of each office
        self._beat_at = self.due_at = 0.0
        self._contested = True  # whether our roster may not be the last, as at the start
        self.renewed: set[str] = set()  # offices that were restored or copied, and may not know that they know us

    def announce(self) -> None:
        self._holds_our_roster()  # a double's must be seen before it is replaced
        current = rosters.current(self._office, self.side)
        packet = Packet(protocol=PROTOCOL, greeting=doubles.sign(self._office), rosters=current)
        self._cluster.store(subjects.roster(self._access.name), packets.encode(packet))
        self.edition = current.edition

    def refresh(self) -> None:
        beats = time.monotonic() >= self._beat_at
        if beats:
            self._beat()
        changes = {message["subject"]: _data(message) for message in self._changes()}
        if (ours := changes.pop(subjects.roster(self._access.name), None)) and not self._is_ours(ours):
            self.announce()
            # Once more when the double has stopped, for the neighbours that it has written to meanwhile.
            self._contested, self._beat_at = True, time.monotonic() + CONTEST_SECONDS
        if changes or beats:
            present = streams.who_is_present(self._cluster, OFFICE_API)
            with self._office.write() as write:
                membership.require(self._office, self._access)
                if members := changes.pop(MEMBERS, None):
                    self._chart(write, set(json.loads(members)))
                for subject, data in changes.items():
                    self._take_roster(write, subjects.office_of(subject), data)
                for name in present:
                    offices.set_seen(write.db, name, write.now)
        pause = max(1, len(offices.every(self._office.db)) / OFFICES_A_SECOND)
        self.due_at = min(time.monotonic() + pause, self._beat_at)

    def _beat(self) -> None:
        self._cluster.store(subjects.present(self._access.name), b"")
        if self._contested or not self._holds_our_roster():
            self._read_to = 0  # the stream may have been made anew
            self.announce()
        self._contested, self._beat_at = False, time.monotonic() + BEAT_SECONDS

    def _holds_our_roster(self) -> bool:
        message = self._get({"last_by_subj": subjects.roster(self._access.name)})
        return message is not None and self._is_ours(_data(message))

    def _is_ours(self, roster: bytes) -> bool:
        try:
            signed = packets.decode(Packet, roster).greeting
        except Refusal:
            return False
        return signed is not None and not doubles.meet(self._office, signed)

    def _changes(self) -> Iterator[Json]:
        """It stops at the first office that it meets again, or a busy fleet would keep it reading."""
        met = set()
        while message := self._get({"seq": self._read_to + 1, "next_by_subj": ">"}):
            self._read_to = message["seq"]
            yield message
            if message["subject"] in met:
                return
            met.add(message["subject"])

    def _get(self, which: Json) -> Json | None:
        """Not a direct get, which names the writer in a header, beside those that the writer chose."""
        try:
            return dict(self._cluster.call(f"{OFFICE_API}.STREAM.MSG.GET.{ROSTERS}", which)["message"])
        except Refusal as refusal:
            if refusal.details.get("number") != _NO_MESSAGE:
                raise
        return None

    def _chart(self, write: Write, members: set[str]) -> None:
        known = offices.every(write.db)
        for name in members - {self._access.name}:
            if name not in known or known[name].standing != "linked":
                linked.open_way(write, name, name)
        for name in known.keys() - members - {self._access.name}:
            linked.close_way(write, name)

    def _take_roster(self, write: Write, name: str, data: bytes) -> None:
        writer = offices.one(write.db, name)
        if writer is None or writer.via is None or writer.standing != "linked":
            return
        with suppress(Refusal):  # one office's bad roster must not stop the rest
            packet, known = packets.decode(Packet, data), lives.of(write.db, name)
            if packet.greeting and known and doubles.is_news(packet.greeting, known):
                self.renewed.add(name)
            if packet.rosters and packet.rosters.edition != writer.edition:
                rosters.take(write, self.side.replace(neighbour=name), packet.rosters)


def _data(message: Json) -> bytes:
    return base64.b64decode(message.get("data", ""))
