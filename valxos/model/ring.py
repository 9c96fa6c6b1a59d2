"""The ring: a fixed line that wakes a session.

A harness presents such text as a request from a teammate or the user, so no part of a letter goes
into it. The number keeps a client from dropping it as a repeat.
"""

from .letter import Envelope
from .peer import Chair
from .record import Record

_START = "VALXOS Messenger ring "
_END = ": mail waits. It is attached; if not, call the inbox tool or run valxos-inbox."
_FINAL = " (final)"


class Ring(Record):
    number: int
    chair: Chair
    way: str
    fresh: tuple[Envelope, ...]  # not yet shown to this chair
    recalled: tuple[Envelope, ...]  # shown, and still unacknowledged
    final: bool

    @property
    def letters(self) -> tuple[Envelope, ...]:
        return self.fresh + self.recalled

    @property
    def text(self) -> str:
        return f"{_START}{self.number}{_FINAL if self.final else ''}{_END}"


def is_ring(text: str) -> bool:
    if not (text.startswith(_START) and text.endswith(_END)):
        return False
    return text[len(_START) : -len(_END)].removesuffix(_FINAL).isdecimal()
