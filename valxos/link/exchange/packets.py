"""All that one office can say to another, and its limits. Whatever decodes is safe to store.

Unknown keys are ignored, so a field can be added without a new protocol version. Times are spans
from the moment of packing, in milliseconds, because two offices' clocks need not agree.
"""

from collections.abc import Callable
from typing import Annotated, ClassVar, Literal, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    StringConstraints,
    ValidationError,
)

from ...model.address import ADDRESS_LIMIT, NAME_LIMIT, composed, parse, read_from_ascii, spelled_in_ascii
from ...model.errors import BadInput, Refusal
from ...model.letter import BODY_BYTES, ID_LIMIT, PRIORITIES, SUBJECT_LIMIT, TYPES

PROTOCOL = 1
PACKET_BYTES = 10 * 1024 * 1024  # JSON can spell one byte of a body as six, and rosters may come with it
ITEMS = 200
ROSTER_PEERS = 1000  # in all the rosters of one packet
ROSTER_OFFICES = 500
LABEL_LIMIT = 256
LONGEST_SPAN = 2**40
LARGEST = 2**53 - 1

_NAME = rf"[A-Za-z0-9][A-Za-z0-9_.-]{{0,{NAME_LIMIT - 1}}}"
_OFFICE = _NAME.replace("A-Z", "")
_PEER = rf"{_NAME}(#{_NAME})?"


def _printable(text: str) -> str:
    if not text.isprintable() or text != text.strip():
        raise ValueError("must be printable text on one line")
    return text


def _body(text: str) -> str:
    if not text.strip() or len(text.encode()) > BODY_BYTES:
        raise ValueError("must hold some text, and at most 1 MiB")
    return text


def _respelled(address: str, spell: Callable[[str], str]) -> str:
    """Only the name: neither the office before it, nor the handle or the title after it."""
    where, slash, name = parse(address).name.rpartition("/")
    return where + slash + spell(name) + address[len(where + slash + name) :]


def _in_ascii(address: str) -> str:
    return _respelled(composed(address), spelled_in_ascii)


# A name in another script crosses in ASCII, which an office that knows no other names can store and answer.
_Spelled = BeforeValidator(lambda address, info: address if info.mode == "json" else _in_ascii(address))
_Read = AfterValidator(lambda address: _respelled(address, read_from_ascii))
_Written = PlainSerializer(_in_ascii, when_used="json")
_Line = AfterValidator(_printable)
OfficeName = Annotated[str, StringConstraints(pattern=f"^{_OFFICE}$")]
Code = Annotated[str, StringConstraints(pattern="^[a-z-]{1,40}$")]
_Edition = Annotated[str, StringConstraints(pattern="^[0-9a-f]{1,64}$")]
_Id = Annotated[str, StringConstraints(min_length=1, max_length=ID_LIMIT + ADDRESS_LIMIT + 1), _Line]  # key#recipient
_Address = Annotated[str, StringConstraints(pattern=f"^{_OFFICE}/{_NAME}([#@].+)?$", max_length=ADDRESS_LIMIT), _Line]
_Label = Annotated[str, StringConstraints(max_length=LABEL_LIMIT), _Line]
Count = Annotated[int, Field(ge=0, le=LARGEST)]
_Span = Annotated[int, Field(ge=-LONGEST_SPAN, le=LONGEST_SPAN)]


class Part(BaseModel):
    model_config = ConfigDict(strict=True, frozen=True, hide_input_in_errors=True)


class Item(Part):
    """Something said of one letter."""

    id: _Id
    version: Count = 1  # of the letter's news in the office that owes it


class Parcel(Item):
    """A letter. Both of its addresses name their office."""

    sender: Annotated[str, StringConstraints(pattern=f"^{_OFFICE}/{_PEER}$"), _Spelled, _Read, _Written]
    to: Annotated[_Address, _Spelled, _Read, _Written]
    own_id: _Id | None = None  # the id to store it under, if that is free; `id` then names it on the link alone
    thread: _Id
    subject: Annotated[str, StringConstraints(max_length=SUBJECT_LIMIT)] | None = None
    body: Annotated[str, AfterValidator(_body)]
    priority: Annotated[str, StringConstraints(pattern=f"^({'|'.join(PRIORITIES)})$")] = "normal"
    type: Annotated[str, StringConstraints(pattern=f"^({'|'.join(TYPES)})$")] = "message"
    sender_model: _Label | None = None
    reply_to: _Id | None = None
    interim: bool = False
    resent_from: _Id | None = None
    crossed: Annotated[tuple[_Id, ...], Field(max_length=ITEMS)] = ()
    age: _Span = 0
    expires_in: _Span | None = None
    awaited_for: _Span | None = None
    task_role: Code | None = None  # with the next, a row of `task_marks`
    task_listed: bool = False
    withdrawn: bool = False


class Receipt(Item):
    """All that has happened to a letter so far, so that a late or repeated one undoes nothing."""

    carried: bool = False
    shown: bool = False
    acknowledged: bool = False
    withdrawn: bool = False
    obstacle: Code | None = None
    awaited_for: _Span | None = None  # from its sender's office


class Verdict(Item):
    """The answer to a parcel or a receipt, given once it is committed. Until then it is sent again."""

    refusal: Code | None = None


class Listed(Part):
    id: Annotated[str, StringConstraints(pattern=f"^{_PEER}$"), _Spelled, _Read, _Written]
    state: Literal["idle", "busy", "unknown", "card", "forward"]
    description: _Label | None = None
    model: _Label | None = None
    project: _Label | None = None


class OfficeRoster(Part):
    office: OfficeName
    standing: Literal["linked", "away", "revoked"] = "linked"
    peers: Annotated[tuple[Listed, ...], Field(max_length=ROSTER_PEERS)] = ()
    cut: bool = False  # it has more names than these


class Rosters(Part):
    edition: _Edition
    offices: Annotated[tuple[OfficeRoster, ...], Field(max_length=ROSTER_OFFICES)]


class Greeting(Part):
    """Who writes, and whom it takes the reader for. See `lives`."""

    life: Annotated[Count, Field(gt=0)]
    count: Count = 0
    known_as: Count = 0
    yours: Count = 0
    your_count: Count = 0
    your_newest: Count = 0

    @property
    def asks(self) -> bool:
        """The reader has yet to show that it knows this life. An older release never would, and is not asked."""
        return bool(self.yours) and self.known_as != self.life


class Message(Part):
    of_any_version: ClassVar[bool] = False
    protocol: Annotated[int, Field(ge=1)]


class Packet(Message):
    greeting: Greeting | None = None
    letters: Annotated[tuple[Parcel, ...], Field(max_length=ITEMS)] = ()
    receipts: Annotated[tuple[Receipt, ...], Field(max_length=ITEMS)] = ()
    verdicts: Annotated[tuple[Verdict, ...], Field(max_length=2 * ITEMS + 1)] = ()
    rosters: Rosters | None = None  # left out while the reader holds this edition
    holds: _Edition | None = None  # the edition of the reader's rosters that the writer has

    @property
    def has_news(self) -> bool:
        asks = self.greeting and self.greeting.asks
        return bool(self.letters or self.receipts or self.verdicts or self.rosters or asks)


Kind = TypeVar("Kind", bound=Message)


def encode(message: Message) -> bytes:
    return message.model_dump_json(exclude_defaults=True).encode()


def decode(kind: type[Kind], data: bytes, limit: int = PACKET_BYTES) -> Kind:
    if len(data) > limit:
        raise too_large(limit)
    try:
        version = Message.model_validate_json(data).protocol  # first, as a newer one may look quite different
        if version > PROTOCOL and not kind.of_any_version:
            raise Refusal(
                "newer-protocol",
                f"one office speaks link protocol {min(version, 9999)}, the other only {PROTOCOL}: upgrade the older",
            )
        return kind.model_validate_json(data)
    except ValidationError as error:
        first = error.errors(include_input=False, include_url=False)[0]
        where = ".".join(map(str, first["loc"])) or "its text"
        raise BadInput(f"the packet is malformed at {where}: {first['msg']}"[:300], "bad-packet") from None


def too_large(limit: int = PACKET_BYTES) -> BadInput:
    return BadInput(f"the packet is past the limit of {limit:,} bytes", "too-large")
