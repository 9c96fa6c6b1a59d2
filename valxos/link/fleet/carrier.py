"""An office's traffic with its fleet. The cluster is trusted to carry, and never to remember.

A letter or a receipt is posted once, and stays owed until its reader's office gives its verdict. A packet leaves
the cluster only after the commit, and the last one only after its verdicts are posted. So when both offices' queues
are empty and a verdict is still missing, something was lost, and the item is posted again.
"""

from __future__ import annotations

import json
import queue
import time
import uuid
from collections import Counter, defaultdict
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING

from ...host import failures
from ...model.errors import Refusal
from ...model.link import FLEET
from ...office import Office
from ...store import crossings, offices
from ..access import membership
from ..access.membership import Pass
from ..exchange import lives, packets, packing, unpacking
from ..exchange.change_watcher import ChangeWatcher
from ..exchange.packets import ITEMS, Packet, Verdict
from ..exchange.side import Side
from . import streams, subjects
from .cluster import NOT_READY, Cluster
from .directory import Directory
from .subjects import MAIL, OFFICE_API

if TYPE_CHECKING:
    from nats.aio.msg import Msg

PULL_SECONDS = 5  # a change of leader drops a pull in silence
REVIEW_SECONDS = 5
STALL_SECONDS = 3 * streams.REDELIVER_SECONDS
BATCH = 50  # packets taken before they are answered
_NEXT_SECONDS = 0.2  # for a packet that is known to be waiting


def reach(access: Pass) -> Cluster:
    return Cluster.reach(access.url, access.name, access.secret, access.ca, lambda found: _backlog(found, access.name))


class Carrier:
    def __init__(self, office: Office, access: Pass, watcher: ChangeWatcher | None = None) -> None:
        self._office, self._access, self._watcher = office, access, watcher
        self._token, self._inbox = subjects.token(access.name), f"_INBOX.{uuid.uuid4().hex}"
        self._arrived: queue.SimpleQueue[Msg] = queue.SimpleQueue()
        self._verdicts: dict[str, list[Verdict]] = defaultdict(list)
        self._complained_of: set[str] = set()
        self._pull_ends = self._review_at = 0.0
        self.tally: Counter[str] = Counter()
        membership.change(office, lambda found: found)  # the database may be a backup from before the link
        lives.greeting(office, FLEET)  # a double that was refused takes nothing more
        with ExitStack() as undo:
            self._cluster = reach(access)
            undo.callback(self.close)
            self._cluster.listen(self._inbox, self._receive)
            self._directory = Directory(office, access, self._cluster)
            self._directory.refresh()
            undo.pop_all()

    def run(self) -> None:
        """One round: take the packets that wait now, and post all that is owed."""
        waiting, moved_at = _backlog(self._cluster, self._access.name), time.monotonic()
        while waiting > 0 and _backlog(self._cluster, self._access.name):
            if taken := self._carry(_NEXT_SECONDS):
                waiting, moved_at = waiting - taken, time.monotonic()
            elif time.monotonic() > moved_at + STALL_SECONDS:
                raise Refusal(NOT_READY, "the fleet holds mail for this office, and gives none: reload its nodes")
        self._recall_the_lost()
        self._post()

    def look(self) -> float:
        """For a keeper, at each bell. Gives the monotonic time of the next thing to do."""
        self._carry(0)
        if self._watcher and self._watcher.sees_news(self._directory.side, self._directory.edition):
            self._directory.announce()
        if time.monotonic() >= self._directory.due_at:
            self._directory.refresh()
        if time.monotonic() >= self._review_at:
            self._review_at = time.monotonic() + REVIEW_SECONDS
            self._recall_the_lost()
            self._post()
        self._pull()
        return min(self._pull_ends, self._directory.due_at, self._review_at)

    def close(self) -> None:
        self._cluster.close()

    def _carry(self, seconds: float) -> int:
        """Take some packets, and answer them. Gives their number."""
        taken, message = 0, self._next(seconds)
        while message:
            self._take(subjects.office_of(message.subject), message.data)
            taken += 1
            if taken == BATCH or not message.metadata.num_pending:
                break
            self._cluster.tell(message.reply)
            message = self._next(_NEXT_SECONDS)
        try:
            self._post()
        finally:  # even if the stream is full, which only taking from it can cure
            if message:  # confirmed, or a round would pull once more, and leave the next packet to nobody
                self._cluster.ask(message.reply, b"")
        return taken

    def _next(self, seconds: float) -> Msg | None:
        if seconds:
            self._pull()
        try:
            message = self._arrived.get(timeout=seconds)
        except queue.Empty:
            return None
        self._pull_ends = 0
        return message

    def _pull(self) -> None:
        if time.monotonic() >= self._pull_ends:
            request = json.dumps({"batch": 1, "expires": PULL_SECONDS * streams.SECOND}).encode()
            self._cluster.tell(f"{OFFICE_API}.CONSUMER.MSG.NEXT.{MAIL}.{self._token}", request, self._inbox)
            self._pull_ends = time.monotonic() + PULL_SECONDS

    def _receive(self, message: Msg) -> None:
        """In the connection's thread."""
        if message.reply:  # or else it is the end of a pull
            self._arrived.put(message)
            if self._watcher:
                self._watcher.interrupt()

    def _take(self, sender: str, data: bytes) -> None:
        if sender != self._access.name and not self._is_member(sender):
            self._directory.refresh()  # it may have joined since the last
        if not self._is_member(sender):
            return
        try:
            packet = packets.decode(Packet, data).model_copy(update={"rosters": None})
        except Refusal as refusal:  # dropped, as it must not hold up the other offices' mail
            self._complain(sender, refusal)
            return
        with self._office.write(durable=bool(packet.letters or packet.receipts)) as write:
            membership.require(self._office, self._access)
            verdicts = unpacking.unpack(write, Side(own=self._access.name, neighbour=sender), packet)
        self._verdicts[sender] += verdicts
        self.tally.update(received=len(packet.letters), receipts=len(packet.receipts))

    def _post(self) -> None:
        while outgoing := self._pack():
            own = self._access.name
            refusals = self._cluster.store_all([(subjects.mail(to, own), packets.encode(it)) for to, it in outgoing])
            stored = [each for each, refusal in zip(outgoing, refusals, strict=True) if refusal is None]
            self._mark_posted([(to, packet) for to, packet in stored if packet.letters or packet.receipts])
            if refusal := next(filter(None, refusals), None):
                raise refusal

    def _pack(self) -> list[tuple[str, Packet]]:
        db, outgoing = self._office.db, []
        while self._directory.renewed:
            self._verdicts[self._directory.renewed.pop()].append(lives.ANSWER)  # it brings our greeting
        for name in filter(self._is_member, {*crossings.awaiting_post(db), *self._verdicts}):
            verdicts = list(dict.fromkeys(self._verdicts.pop(name, ())))
            if rest := verdicts[2 * ITEMS :]:
                self._verdicts[name] = rest
            try:
                greeting = lives.greeting(self._office, name)
            except Refusal as refusal:  # one neighbour's word must not cut this office off from the rest
                self._complain(name, refusal)
                continue
            side, owed = Side(own=self._access.name, neighbour=name), crossings.unposted(db, name, ITEMS)
            packet = packing.pack_mail(self._office, side, greeting, owed, verdicts[: 2 * ITEMS])
            if packet.letters or packet.receipts or packet.verdicts:
                outgoing.append((name, packet))
        return outgoing

    def _mark_posted(self, stored: list[tuple[str, Packet]]) -> None:
        if stored:
            with self._office.write() as write:
                for to, packet in stored:
                    for item in (*packet.letters, *packet.receipts):
                        crossings.set_posted(write.db, to, item.id, item.version)
                    self.tally["sent"] += len(packet.letters)

    def _recall_the_lost(self) -> None:
        """Their queues first: whatever they answered is then in ours, or taken."""
        emptied = []
        for name in filter(self._is_member, crossings.awaiting_verdicts(self._office.db)):
            with suppress(Refusal):  # it may have been removed a moment ago
                if not _backlog(self._cluster, name):
                    emptied.append(name)
        if emptied and not _backlog(self._cluster, self._access.name):
            with self._office.write() as write:
                for name in emptied:
                    crossings.forget_posts(write.db, name)

    def _complain(self, name: str, refusal: Refusal) -> None:
        """Once, in the log that the doctor reads."""
        if name not in self._complained_of:
            failures.record(self._office.paths, "link", Refusal(refusal.code, f"from {name}: {refusal}"))
        self._complained_of.add(name)

    def _is_member(self, name: str) -> bool:
        found = offices.one(self._office.db, name)
        return found is not None and found.via == name and found.standing == "linked"


def _backlog(cluster: Cluster, office: str) -> int:
    return streams.backlog(cluster.call(f"{OFFICE_API}.CONSUMER.INFO.{MAIL}.{subjects.token(office)}"))
