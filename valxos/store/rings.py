"""The record of every attempt to wake a chair."""

import json
from collections.abc import Iterable

from ..model.peer import Chair
from .database import Database

RUNG = "rung"


def claim(db: Database, chair: Chair, way: str, senders: Iterable[str], now: int) -> int:
    row = {"peer": chair.key, "way": way, "senders": json.dumps(sorted(senders)), "claimed_at": now}
    return db.insert("rings", row)


def finish(db: Database, number: int, outcome: str, now: int) -> bool:
    sql = "UPDATE rings SET outcome = ?, finished_at = ? WHERE number = ? AND outcome IS NULL"
    return db.run(sql, (outcome, now, number)) == 1


def senders_between(db: Database, chair: Chair, start: int, end: int) -> list[str]:
    """A sender's box for each ring that reached this chair on its behalf."""
    sql = "SELECT senders FROM rings WHERE peer = ? AND claimed_at > ? AND claimed_at <= ? AND outcome = ?"
    return [box for senders in db.column(sql, (chair.key, start, end, RUNG)) for box in json.loads(senders)]


def monitor_took_over(db: Database, chair: Chair) -> bool:
    """Whether its last ring was a monitor's, although its socket took the last one that it was given."""
    latest = "SELECT {} FROM rings WHERE peer = ? {} ORDER BY claimed_at DESC, number DESC LIMIT 1"
    if db.value(latest.format("way", ""), (chair.key,)) != "monitor":
        return False
    return bool(db.value(latest.format("outcome", "AND way != 'monitor'"), (chair.key,)) == RUNG)
