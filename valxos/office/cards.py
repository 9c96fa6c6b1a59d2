"""Cards: names with no session behind them. They are retired only on request."""

from __future__ import annotations

import os

from ..model.peer import Peer
from ..store import peers
from . import seating
from .office import Office, Write


def refresh(write: Write, name: str) -> Peer:
    """Create the card, bring it back into service, or note that it was seen."""
    card = peers.by_id(write.db, name)
    if card and card.in_service:
        return seating.update(write, card, last_seen=seating.last_seen(card, write.now))
    write.record("registered", name)
    write.alert_everyone()
    if card:
        return peers.update(write.db, card, status="active", ended_at=None, last_seen=write.now)
    place = seating.place_of(write.office.settings, working_folder())
    return peers.add(write.db, Peer(id=name, lineage=name, registered_at=write.now, last_seen=write.now, **place))


def announce(office: Office, name: str) -> None:
    """As `refresh`, with no write if there is nothing new."""
    card = peers.by_id(office.db, name)
    if not (card and card.in_service and seating.last_seen(card, office.now()) == card.last_seen):
        with office.write() as write:
            refresh(write, name)


def working_folder() -> str | None:
    try:
        return os.getcwd()
    except OSError:  # it was removed under us
        return None
