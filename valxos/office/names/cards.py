"""Cards: names with no session behind them. They are retired only on request."""

import os

from ...model.peer import Caller, Peer
from ...store import peers
from ..office import Write
from ..roster import Roster
from . import sessions


def refresh(write: Write, name: str) -> Peer:
    """Create the card, bring it back into service, or note that it was seen."""
    card = peers.by_id(write.db, name)
    if card and card.in_service:
        return card if is_fresh(write.roster, name) else peers.update(write.db, card, last_seen=write.now)
    write.record("registered", name)
    write.alert_everyone()
    if card:
        return peers.update(write.db, card, status="active", ended_at=None, last_seen=write.now)
    place = sessions.place_of(write.office.settings, working_folder())
    return peers.add(write.db, Peer(id=name, lineage=name, registered_at=write.now, last_seen=write.now, **place))


def note_sender(write: Write, sender: Caller) -> None:
    """A name that sends is in service."""
    if sender.chair is None:
        refresh(write, sender.name)


def note_reader(write: Write, reader: Caller) -> None:
    if is_owed(write.roster, reader):
        refresh(write, reader.name)


def is_fresh(roster: Roster, name: str) -> bool:
    """Whether `refresh` would have nothing to write."""
    card = peers.by_id(roster.db, name)
    return card is not None and card.in_service and sessions.last_seen(card, roster.now) == card.last_seen


def is_owed(roster: Roster, reader: Caller) -> bool:
    """A name that reads is in service, like one that sends. But to look takes no mail back from a forward."""
    return not (reader.chair or is_fresh(roster, reader.name)) and roster.route(reader.name).leads_to(reader)


def working_folder() -> str | None:
    try:
        return os.getcwd()
    except OSError:  # it was removed under us
        return None
