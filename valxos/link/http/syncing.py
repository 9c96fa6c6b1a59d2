"""One round of a far office: exchange packets with the hub until neither side has anything left to say."""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing

from ...model.errors import Problem, Refusal
from ...model.link import HUB
from ...office import Office
from ...store import crossings, offices
from ..access import membership
from ..access.membership import Pass
from ..exchange import packing, rosters, unpacking
from ..exchange.packets import ITEMS, Packet, Verdict
from ..exchange.side import Side
from . import joining
from .line import Line

_MOST_IDLE_EXCHANGES = 20


class Exchange:
    def __init__(self, office: Office, access: Pass, line: Line) -> None:
        self._office, self._line = office, line
        self._access, self.side = access, Side(own=access.name, neighbour=HUB)
        self.hub_holds: str | None = None
        self.tally: Counter[str] = Counter()
        membership.change(office, lambda found: found)  # the database may be a backup from before the link

    def run(self, verdicts: Sequence[Verdict] | None = None) -> None:
        """`verdicts` are on a packet that has been taken already. Without them, the hub is called at least once."""
        must_call, last, idle = verdicts is None, None, 0
        while self._is_wanted():
            packet = packing.pack(self._office, self.side, self.hub_holds, verdicts or (), bulky=False)
            if not (packet.has_news or must_call):
                return
            gist = [(item.id, item.version) for item in (*packet.letters, *packet.receipts, *packet.verdicts)]
            idle = idle + 1 if gist == last else 0
            last = gist
            if idle >= _MOST_IDLE_EXCHANGES:
                raise Refusal("hub-stalls", "the hub answers, but takes nothing: upgrade both offices")
            verdicts, must_call = self._send(packet), False

    def send_bulky(self) -> None:
        """One after the other, until one fails. A keeper does this beside its other calls."""
        for _ in range(_MOST_IDLE_EXCHANGES * (1 + crossings.count_unsent(self._office.db, HUB))):
            if not (self._is_wanted() and (packet := packing.pack_bulky(self._office, self.side))):
                return
            self.run(self._send_alone(packet))

    def close(self) -> None:
        self._line.close()

    def note_failure(self, packet: Packet, problem: Problem) -> bool:
        """Of a letter that went by itself. Gives whether it is given up: only one that is refused for its size is."""
        with self._office.write(durable=True) as write:
            for crossing in filter(None, (crossings.by_ref(write.db, HUB, each.id) for each in packet.letters)):
                if problem.code == unpacking.TOO_LARGE:
                    unpacking.give_up(write, crossing, unpacking.TOO_LARGE)
                elif problem.code == "hub-unreachable":
                    unpacking.note_delay(write, crossing, str(problem))
        return problem.code == unpacking.TOO_LARGE and bool(packet.letters)

    def _send(self, packet: Packet) -> Sequence[Verdict]:
        try:
            answer = self._line.exchange(packet)
        except Refusal as refusal:
            if refusal.code != unpacking.TOO_LARGE or not packet.letters:
                raise
            # A proxy that takes very little. Each letter is tried by itself, so that only the guilty are given up.
            verdicts = list(self._send(packet.model_copy(update={"letters": ()})))
            for letter in packet.letters:
                bare = packing.pack_nothing(self._office, self.side)
                verdicts += self._send_alone(bare.model_copy(update={"letters": (letter,)}))
            return list(dict.fromkeys(verdicts))[:ITEMS]
        self.tally["sent"] += len(packet.letters)
        return self.take(answer)

    def _send_alone(self, packet: Packet) -> Sequence[Verdict]:
        try:
            answer = self._line.exchange(packet)
        except Problem as problem:
            if not self.note_failure(packet, problem):
                raise
            return []
        self.tally["sent"] += len(packet.letters)
        return self.take(answer)

    def take(self, packet: Packet) -> Sequence[Verdict]:
        with self._office.write(durable=bool(packet.letters or packet.receipts)) as write:
            if not self._is_wanted():
                return []
            verdicts = unpacking.unpack(write, self.side, packet)
        self.hub_holds = packet.holds
        self.tally.update(received=len(packet.letters), receipts=len(packet.receipts))
        return verdicts

    def _is_wanted(self) -> bool:
        working = membership.read(self._office.paths).working
        return working is not None and working.secret == self._access.secret and HUB in offices.every(self._office.db)


def sync(office: Office) -> Counter[str]:
    """Follow the open request, then exchange. A failure of the first does not put off the second."""
    found = membership.read(office.paths)
    if not (found.access or found.request):
        raise joining.not_linked()
    if not found.is_active:
        state = membership.status(office).state
        raise Refusal(state, f"the link is {state}, so nothing was exchanged: run `valxos-messenger link connect`")
    failure, tally = None, Counter[str]()
    try:
        joining.follow(office)
    except Problem as problem:
        failure = problem
        joining.note_failure(office, None, problem)
    if access := membership.read(office.paths).working:
        try:
            rosters.reap(office)
            with closing(Exchange(office, access, Line(office, access))) as exchange:
                exchange.run()
                exchange.send_bulky()
            tally = exchange.tally
        except Problem as problem:
            failure = problem
            joining.note_failure(office, access, problem)
    if failure:
        raise failure
    membership.note_trouble(office, None)
    return tally
