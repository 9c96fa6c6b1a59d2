"""Making a packet of what a neighbour is owed. Nothing counts as sent until its verdict is back."""

from collections.abc import Sequence

from pydantic import ValidationError

from ...model.address import box_of, split_office
from ...model.letter import Letter
from ...model.link import BULKY_BYTES, Crossing
from ...model.reasons import Reason
from ...office import Office, routes
from ...office.mail import status
from ...store import crossings, letters, offices, task_marks
from . import lives, rosters, unpacking
from .packets import ITEMS, LONGEST_SPAN, PROTOCOL, Greeting, Packet, Parcel, Receipt, Verdict
from .side import Side


def pack(
    office: Office, side: Side, they_hold: str | None, verdicts: Sequence[Verdict] = (), *, bulky: bool = True
) -> Packet:
    """A bulky letter goes only when no other is owed; without `bulky`, it is left to `pack_bulky`."""
    greeting = lives.greeting(office, side.neighbour)  # first: a new life owes more
    mail = pack_mail(office, side, greeting, crossings.owed(office.db, side.neighbour, ITEMS, bulky=bulky), verdicts)
    current, holds = rosters.current(office, side), offices.every(office.db)[side.neighbour].edition
    return mail.model_copy(update={"rosters": None if current.edition == they_hold else current, "holds": holds})


def pack_mail(
    office: Office, side: Side, greeting: Greeting, owed: Sequence[Crossing], verdicts: Sequence[Verdict]
) -> Packet:
    """As many of these as fit, and no rosters."""
    packer = _Packer(office, side)
    for crossing in owed:
        if not packer.add(crossing):
            break
    if packer.parcels or packer.receipts:
        office.db.sync()  # their writer may not have yet, and the neighbour must not know more than a power cut leaves
    return Packet(
        protocol=PROTOCOL,
        greeting=greeting,
        letters=tuple(packer.parcels),
        receipts=tuple(packer.receipts),
        verdicts=tuple(verdicts),
    )


def pack_bulky(office: Office, side: Side) -> Packet | None:
    """The next bulky letter by itself, for a transport that carries it beside the rest."""
    packet, packer = pack_nothing(office, side), _Packer(office, side)
    for crossing in crossings.owed_bulky(office.db, side.neighbour):
        packer.add(crossing)
        office.db.sync()
        return packet.model_copy(update={"letters": tuple(packer.parcels), "receipts": tuple(packer.receipts)})
    return None


def pack_nothing(office: Office, side: Side) -> Packet:
    greeting = lives.greeting(office, side.neighbour)
    return Packet(protocol=PROTOCOL, greeting=greeting, holds=offices.every(office.db)[side.neighbour].edition)


class _Packer:
    def __init__(self, office: Office, side: Side) -> None:
        self._office, self._side, self._roster, self._now = office, side, office.roster(), office.now()
        self._obstacles: dict[object, str | None] = {}
        self._room = BULKY_BYTES
        self.parcels: list[Parcel] = []
        self.receipts: list[Receipt] = []

    def add(self, crossing: Crossing) -> bool:
        """False if the packet is full."""
        (letter,) = letters.by_seqs(self._office.db, [crossing.letter])
        if not crossing.outward or crossing.confirmed or unpacking.is_dropped(self._office.db, letter):
            self.receipts.append(self._receipt(crossing, letter))
            return True
        self._room -= len(letter.body.encode(errors="replace"))
        if self._room < 0 and self.parcels:
            return False
        try:
            self.parcels.append(self._parcel(crossing, letter))
        except ValidationError:  # an imported letter can be anything, and must not hold up the rest
            with self._office.write() as write:
                unpacking.give_up(write, crossing, "unfit")
        return True

    def _parcel(self, crossing: Crossing, letter: Letter) -> Parcel:
        (origin, sender), (destination, reader) = split_office(letter.sender), split_office(letter.address)
        return Parcel(
            id=crossing.ref,
            own_id=None if crossing.ref == letter.id else letter.id,
            version=crossing.version,
            sender=f"{origin or self._side.own}/{rosters.public_id(sender)}",
            to=f"{destination}/{reader}",
            thread=letter.thread,
            subject=letter.subject,
            body=letter.body,
            priority=letter.priority,
            type=letter.type,
            sender_model=rosters.label(letter.sender_model),
            reply_to=self._ref(crossing, letter.reply_to),
            interim=bool(letter.interim),
            resent_from=self._ref(crossing, letter.resent_from),
            crossed=tuple(filter(None, (self._ref(crossing, each) for each in letter.crossed))),
            age=_span(self._now - letter.created_at),
            expires_in=letter.expires_at and _span(letter.expires_at - self._now),
            awaited_for=letter.awaited_until and _span(letter.awaited_until - self._now),
            withdrawn=letter.withdrawn_at is not None,
            task_role=task_marks.role(self._office.db, letter),
            task_listed=task_marks.is_listed(self._office.db, letter),
        )

    def _ref(self, crossing: Crossing, letter_id: str | None) -> str | None:
        """A letter that has not crossed this link is not named on it."""
        if letter_id is None or crossing.refusal == unpacking.FOREIGN:
            return None
        return crossings.ref_of(self._office.db, self._side.neighbour, letter_id)

    def _receipt(self, crossing: Crossing, letter: Letter) -> Receipt:
        receipt = Receipt(id=crossing.ref, version=crossing.version, withdrawn=letter.withdrawn_at is not None)
        if crossing.outward:
            awaited_for = letter.awaited_until and _span(letter.awaited_until - self._now)
            return receipt.model_copy(update={"awaited_for": awaited_for})
        passing_through = bool(split_office(letter.address)[0])
        facts = {
            "carried": not passing_through or letter.carried_at is not None,
            "shown": (letter.delivered_at or letter.injected_at) is not None,
            "acknowledged": letter.acked_at is not None,
            "obstacle": None if letter.acked_at else self._obstacle(letter),
        }
        return receipt.model_copy(update=facts)

    def _obstacle(self, letter: Letter) -> str | None:
        """Only the code: its words name paths and chairs. Finding it probes a process, so like letters share one."""
        if letter.withdrawn_at:
            return Reason.WITHDRAWN_UNTOLD if status.untold(self._roster, letter) else None
        alike = (letter.address, box_of(letter.sender), letter.insists(self._now), letter.attempts)
        if alike not in self._obstacles:
            found = routes.why_waiting(self._roster, letter)
            self._obstacles[alike] = (Reason.LINK_AMBIGUOUS if found.candidates else found.code) if found else None
        return self._obstacles[alike]


def _span(milliseconds: int) -> int:
    return max(-LONGEST_SPAN, min(LONGEST_SPAN, milliseconds))
