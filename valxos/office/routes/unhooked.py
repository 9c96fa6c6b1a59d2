"""`session:` addresses: live sessions that run neither our hooks nor our Guichet, and are sent the letter itself."""

import os

from ...harnesses import DIRECT
from ...host import bell
from ...model import push
from ...model.address import SESSION, box_of, fold_title
from ...model.brake import Brake
from ...model.letter import Envelope
from ...model.peer import Chair, Session
from ...model.reasons import Reason
from ...model.reports import Blocker, PlainSession
from ...model.routing import Route
from ...model.schedule import CLOCK_TOLERANCE
from ...store import letters, peers, pushes
from ..roster import Roster
from .base import Destination


class Unhooked(Destination):
    """The list of peers leaves these out. `sessions` gives them on request."""

    def pin(self, roster: Roster, address: str) -> str:
        """The one session that this means now: by its chair, if it has our parts."""
        matches = find(roster, address)
        if len(matches) != 1:
            return address
        chair = _equipped_chair(roster, matches[0])
        return chair.id if chair else SESSION + matches[0].session_id

    def why_nobody(self, roster: Roster, route: Route) -> Blocker | None:
        matches = find(roster, route.name)
        if len(matches) == 1:
            return None
        suggestions = tuple(_short_address(each, matches) for each in matches[:5])
        code = Reason.AMBIGUOUS_SESSION if matches else Reason.NO_SESSION
        return Blocker(code=code, name=route.name, suggestions=suggestions)

    def why_waiting(self, roster: Roster, letter: Envelope) -> Blocker | None:
        if blocker := self.why_nobody(roster, roster.route(letter.address)):
            return blocker
        code = push.obstacle(pushes.of_letter(roster.db, letter))
        for session in find(roster, letter.address):
            code = code or obstacle(roster, session, letter)
        if not code and not roster.bells.is_listening(bell.COURIER, bell.EVERYTHING):
            code = Reason.NO_FACTEUR
        return Blocker(code=code, name=letter.recipient) if code else None

    def progress(self, roster: Roster, letter: Envelope) -> Reason:
        return Reason.PUSHED if letter.carried_at else super().progress(roster, letter)

    def was_refused(self, roster: Roster, letter: Envelope) -> bool:
        return push.obstacle(pushes.of_letter(roster.db, letter)) is Reason.CLIENT_REFUSED

    def suggest(self, roster: Roster, route: Route) -> list[str]:
        """The sessions that would have this name, had they been started after the install."""
        names = {each.address: os.path.basename(each.session.folder or "") for each in sessions(roster)}
        return [address for address, name in names.items() if name.lower() == route.name.lower()]


def sessions(roster: Roster) -> list[PlainSession]:
    listed = DIRECT.listed(roster.settings)
    hooked = peers.hooked_pids(roster.db) if listed else set()  # most are, and need not be read
    others = filter(None, (DIRECT.registered(house, pid) for house, pid in listed if pid not in hooked))
    bare = [each for each in others if not _equipped_chair(roster, each)]
    live = DIRECT.sessions(roster.settings) if bare else []
    found = [
        PlainSession(session=each, address=_short_address(each, live), presence=DIRECT.state(roster.settings, each))
        for each in bare
    ]
    return sorted(found, key=lambda each: each.address)


def find(roster: Roster, address: str) -> list[Session]:
    """The live sessions that `session:…` could mean: by id, else by name, else by the start of an id."""
    typed, live = address[len(SESSION) :].strip(), DIRECT.sessions(roster.settings)
    return (
        [each for each in live if each.session_id == typed]
        or [each for each in live if each.title and fold_title(each.title) == fold_title(typed)]
        or [each for each in live if typed and each.session_id.startswith(typed)]
    )


def obstacle(roster: Roster, session: Session, letter: Envelope) -> Reason | None:
    """The client applies its user's own settings to a push, and reports that."""
    if roster.settings.wake == "never":
        return Reason.WAKE_NEVER_PLAIN
    if not DIRECT.state(roster.settings, session).way:
        return Reason.NO_SOCKET_PLAIN
    return _brake(roster, session).on_rings(letter) if letter.carried_at is None else None


def recent_pushes(roster: Roster, window: int) -> list[push.Push]:
    return pushes.between(roster.db, roster.now - window, roster.now + CLOCK_TOLERANCE)


def _brake(roster: Roster, session: Session) -> Brake:
    recent = recent_pushes(roster, roster.rules.brake_window)
    seqs = [each.letter for each in recent if each.letter and each.session_id == session.session_id]
    senders = [box_of(letter.sender) for letter in letters.by_seqs(roster.db, seqs)]
    return Brake(rules=roster.rules, is_exempt=roster.settings.is_operator, woken_for=senders)


def _equipped_chair(roster: Roster, session: Session) -> Chair | None:
    chair = peers.by_process(roster.db, session.process, session.slot)
    if chair is None or not chair.in_service:
        return None
    return chair if chair.turn.hooked or roster.bells.is_listening(bell.WATCHER, bell.chair_topic(chair)) else None


def _short_address(session: Session, among: list[Session]) -> str:
    start = session.session_id[:8]
    unique = sum(each.session_id.startswith(start) for each in among) == 1
    return SESSION + (start if unique else session.session_id)
