"""One round of a far office: exchange packets with the hub until neither side has anything left to say."""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing

from ...model.errors import Problem, Refusal
from ...model.link import HUB
from ...office import Office
from ...store import offices
from ..access import membership
from ..access.membership import Pass
from ..exchange import packing, rosters, unpacking
from ..exchange.packets import Packet, Verdict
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

    def run(self, received: Packet | None = None) -> None:
        """`received` is what a wait has brought. Without one, the hub is called at least once."""
        verdicts = self._take(received) if received else []
        must_call, last, idle = received is None, None, 0
        while self._is_wanted():
            packet = packing.pack(self._office, self.side, self.hub_holds, verdicts)
            if not (packet.has_news or must_call):
                return
            gist = [(item.id, item.version) for item in (*packet.letters, *packet.receipts, *packet.verdicts)]
            idle, last = idle + 1 if gist == last else 0, gist
            if idle >= _MOST_IDLE_EXCHANGES:
                raise Refusal("hub-stalls", "the hub answers, but takes nothing: upgrade both offices")
            verdicts, must_call = self._take(self._line.exchange(packet)), False
            self.tally["sent"] += len(packet.letters)

    def close(self) -> None:
        self._line.close()

    def _take(self, packet: Packet) -> Sequence[Verdict]:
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
        joining.note_failure(office, None, failure := problem)
    if access := membership.read(office.paths).working:
        try:
            rosters.reap(office)
            with closing(Exchange(office, access, Line.over_http(office, access))) as exchange:
                exchange.run()
            tally = exchange.tally
        except Problem as problem:
            joining.note_failure(office, access, failure := problem)
    if failure:
        raise failure
    membership.note_trouble(office, None)
    return tally
