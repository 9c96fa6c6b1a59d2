"""What a hook reports about a session, and what the office has to tell it in return."""

from __future__ import annotations

from typing import Literal

from .delivery import Event
from .dialog import Dialog
from .errors import OfficeBusy
from .letter import Envelope, Letter
from .overlap import Caution
from .peer import Chair, Peer
from .record import Record
from .routing import Route


class Signal(Record):
    """One hook call, in words that no harness owns."""

    moment: str  # "start", "prompt", "tool", "stop", "failure" (an error ended it), "end"; "dialog", "overview"
    event: str  # the harness's own name for it
    session_id: str
    folder: str | None = None
    model: str | None = None
    transcript: str | None = None
    mode: str | None = None  # its permission mode, in the harness's own word
    bypass: bool | None = None  # tools run unasked, or we cannot tell that they do not
    attended: bool | None = None  # a person is at it; None if the hook is not told
    mid_turn: bool = False  # a start that may interrupt a turn (compaction), or a prompt queued behind one
    opens_turn: bool = False  # a start that its prompt follows at once
    held: bool = False  # a stop that follows a held one
    ring: bool = False  # a prompt that is one of our rings
    typed: bool = False  # a prompt that the user typed
    mute: bool = False  # a prompt to which the hook can attach nothing
    dialog: Dialog | None = None  # at the moment "dialog": the one that has opened, or None if it has closed

    def means(self, chair: Chair) -> Event | None:
        """What this call proves of the mail that the chair was given before it."""
        if self.moment == "start" or self.session_id != chair.session.session_id:
            return Event.FORGOT
        if self.mid_turn:
            return None
        if self.moment in ("tool", "stop"):
            return Event.WENT_ON
        return Event.TYPED if self.typed else Event.BROKE_OFF


class Item(Record):
    """A letter as one reader meets it."""

    letter: Letter
    route: Route
    from_operator: bool = False  # it bears that name, which anybody can take

    @property
    def other_repository(self) -> str | None:
        """Its sender's, if that is not the one in which its reader works."""
        reader = self.route.chair
        return self.letter.repository if reader and reader.repository != self.letter.repository else None

    def once_shown(self, now: int) -> Item:
        return self.replace(letter=self.letter.replace(delivered_at=self.letter.delivered_at or now))


class Due(Record):
    """All that one hook call should tell its session, before any budget is applied."""

    chair: Chair
    now: int
    letters: tuple[Item, ...] = ()  # to show in full: live before expired, and urgent first
    more: int = 0  # owed in full as well, but not loaded
    partial: bool = False  # the backlog is long, so each count is only a least number
    withdrawn: int = 0  # before anybody saw them; no reason to speak, but named when there is one
    reminders: tuple[Envelope, ...] = ()
    copies: tuple[Item, ...] = ()
    ended: tuple[Envelope, ...] = ()  # acknowledged before any hook had named them
    waiting: tuple[Envelope, ...] = ()  # at a start: only announced
    more_waiting: int = 0  # at a start: beyond those
    colleagues: tuple[Peer, ...] = ()  # at a start
    unfinished: tuple[Envelope, ...] = ()  # at a stop: the tasks whose outcome is asked for
    operator: str | None = None  # at a start: the address that leads to the person
    cautions: tuple[Caution, ...] = ()
    hold: bool = False  # the stop is held
    cancel: bool = False  # the ring is cancelled, by the wake policy
    unrecorded: OfficeBusy | None = None  # the office was locked, so all this will be due again


class Shown(Record):
    """What did fit, and so may be recorded."""

    whole: tuple[Envelope, ...] = ()
    begun: tuple[Envelope, ...] = ()  # too long ever to fit: its start was given, and how to read on
    recalled: tuple[Envelope, ...] = ()
    copies: tuple[Envelope, ...] = ()
    ended: tuple[Envelope, ...] = ()

    @property
    def is_empty(self) -> bool:
        return not (self.whole or self.begun or self.recalled or self.copies or self.ended)


class Budget(Record):
    """How much text a harness passes on whole. Those written in JavaScript count in UTF-16 units."""

    most: int
    unit: Literal["bytes", "UTF-16 units"]

    def size(self, text: str) -> int:
        if self.unit == "bytes":
            return len(text.encode(errors="replace"))
        return len(text) if text.isascii() else len(text.encode("utf-16-le", "replace")) // 2
