"""Plain sessions: live Claude Code sessions that run neither our hooks nor our Guichet."""

from __future__ import annotations

import os

from ..harnesses.claude import ClaudeCode
from ..host import bell
from ..model import push
from ..model.address import SESSION, box_of, fold_title
from ..model.letter import Envelope
from ..model.peer import Peer, Session
from ..model.reports import Hindrance, PlainSession
from ..model.schedule import CLOCK_TOLERANCE
from ..store import letters, peers, pushes
from .office import Office
from .roster import Roster

CLIENT = ClaudeCode()


def sessions(office: Office) -> list[PlainSession]:
    roster, listed = office.roster(), CLIENT.listed(office.settings)
    hooked = peers.hooked_pids(office.db) if listed else set()  # most are, and need not be read
    unhooked = filter(None, (CLIENT.registered(house, pid) for house, pid in listed if pid not in hooked))
    bare = [each for each in unhooked if not _equipped_chair(office, roster, each)]
    live = CLIENT.sessions(office.settings) if bare else []
    found = [
        PlainSession(session=each, address=_short_address(each, live), presence=CLIENT.presence(office.settings, each))
        for each in bare
    ]
    return sorted(found, key=lambda each: each.address)


def suggestions(office: Office, name: str) -> tuple[str, ...]:
    """The sessions that would have this name, had they been started after the install."""
    folders = ((each, each.session.folder) for each in sessions(office))
    return tuple(each.address for each, folder in folders if os.path.basename(folder or "").lower() == name.lower())


def find(office: Office, address: str) -> list[Session]:
    """The live sessions that `session:…` could mean: by id, else by name, else by the start of an id."""
    typed, live = address[len(SESSION) :].strip(), CLIENT.sessions(office.settings)
    return (
        [each for each in live if each.session_id == typed]
        or [each for each in live if each.title and fold_title(each.title) == fold_title(typed)]
        or [each for each in live if typed and each.session_id.startswith(typed)]
    )


def pinned(office: Office, roster: Roster, address: str) -> str:
    """The lasting address of the one session that this means now: its chair's, if it has our parts."""
    found = find(office, address)
    if len(found) != 1:
        return address
    chair = _equipped_chair(office, roster, found[0])
    return chair.id if chair else SESSION + found[0].session_id


def _equipped_chair(office: Office, roster: Roster, session: Session) -> Peer | None:
    chair = peers.by_process(office.db, session.process, session.thread)
    if chair is None or not chair.in_service:
        return None
    return chair if chair.hooked or roster.bells.is_listening(bell.WATCHER, bell.chair_topic(chair)) else None


def routing_hindrance(office: Office, address: str) -> Hindrance | None:
    found = find(office, address)
    if len(found) == 1:
        return None
    suggestions = tuple(_short_address(each, found) for each in found[:5])
    return Hindrance(code="ambiguous-session" if found else "no-session", name=address, suggestions=suggestions)


def hindrance(office: Office, roster: Roster, letter: Envelope) -> Hindrance | None:
    if found := routing_hindrance(office, letter.address):
        return found
    code = push.obstacle(pushes.of_letter(office.db, letter))
    for session in find(office, letter.address):
        code = code or obstacle(office, session, letter)
    if not code and not roster.bells.is_listening(bell.COURIER, bell.EVERYTHING):
        code = "no-facteur"
    return Hindrance(code=code, name=letter.recipient) if code else None


def obstacle(office: Office, session: Session, letter: Envelope) -> str | None:
    """The client applies its user's own settings to a push, and says so in a receipt."""
    if office.settings.wake == "never":
        return "wake-never-plain"
    if not CLIENT.presence(office.settings, session).way:
        return "no-socket-plain"
    return "braked" if letter.carried_at is None and _is_braked(office, session, letter) else None


def recent_pushes(office: Office, window: int) -> list[push.Push]:
    now = office.now()
    return pushes.between(office.db, now - window, now + CLOCK_TOLERANCE)


def _is_braked(office: Office, session: Session, letter: Envelope) -> bool:
    sender, recent = box_of(letter.sender), recent_pushes(office, office.rules.brake_window)
    seqs = [each.letter for each in recent if each.letter and each.session_id == session.session_id]
    if len(seqs) < office.rules.brake_rings or sender == office.settings.operator.lower():
        return False
    return sum(box_of(each.sender) == sender for each in letters.by_seqs(office.db, seqs)) >= office.rules.brake_rings


def _short_address(session: Session, among: list[Session]) -> str:
    start = session.session_id[:8]
    unique = sum(each.session_id.startswith(start) for each in among) == 1
    return SESSION + (start if unique else session.session_id)
