"""The part of a chair's backlog that a hook or a courier acts on next.

A short backlog is read whole. Of a long one, the first letters of each kind are read: those that the
chair has not met, and those in each state of delivery. The rest come into view as these move on.
So letters that were never shown cost nothing, and shown ones cost only a step in SQLite.
"""

from ..model.address import box_of
from ..model.delivery import NEXT, Backlog, Event, State
from ..model.letter import PRIORITIES
from ..model.peer import Chair
from ..model.record import Json
from . import pending
from .conditions import LANE, LIVE, WITHDRAWN_UNSEEN
from .database import Database

WINDOW = 100  # of each kind
NEWEST = 20  # so that new mail rings, even behind a flood that the loop brake holds back
MOST_COUNTED = 1_000

_HERE = "acked_at IS NULL AND box = :box AND address = :address"
_UNMET = f"""
SELECT seq FROM letters INDEXED BY letters_by_lane WHERE {_HERE} AND {LANE} = :lane AND {{}}
  AND NOT EXISTS (SELECT 1 FROM deliveries WHERE letter = seq AND peer = :chair) ORDER BY seq LIMIT :limit
"""
_OLDEST = f"SELECT min(seq) FROM letters INDEXED BY letters_pending WHERE {_HERE}"
_MET = f"peer = :chair AND standing = :standing AND letter >= ({_OLDEST})"
_RANK = "CASE priority WHEN 'critical' THEN 0 WHEN 'high' THEN 1 WHEN 'normal' THEN 2 ELSE 3 END"
# A withdrawal that the chair has not heard of comes first, and then live mail.
_FIRST_MET = f"""
SELECT seq FROM deliveries INDEXED BY deliveries_by_peer CROSS JOIN letters ON seq = letter
WHERE {_MET} AND {_HERE} AND NOT ({WITHDRAWN_UNSEEN})
ORDER BY (told_at < withdrawn_at) IS NOT 1, NOT ({LIVE}), {_RANK}, seq LIMIT :limit
"""


def at(db: Database, address: str, chair: Chair, now: int) -> Backlog:
    """Letters that were withdrawn before anybody saw them are left out."""
    seqs = pending.oldest(db, address, WINDOW + 1)
    if len(seqs) <= WINDOW:
        return Backlog(mail=pending.among(db, seqs, chair))
    values = {**_place(address, chair), "now": now, "limit": WINDOW}
    unmet = _unmet(db, values)
    chosen = set(unmet[:WINDOW])
    for state in State:
        chosen.update(db.column(_FIRST_MET, {**values, "standing": state}))
    newest = f"SELECT seq FROM letters INDEXED BY letters_pending WHERE {_HERE} ORDER BY seq DESC LIMIT {NEWEST}"
    chosen.update(db.column(newest, values))
    return Backlog(mail=pending.among(db, sorted(chosen), chair), partial=True, beyond=len(set(unmet) - chosen))


def advance(db: Database, address: str, chair: Chair, event: Event) -> None:
    """Apply an event to all of the chair's deliveries here, without loading them."""
    for state in State:
        if (following := NEXT.get((state, event), state)) is not state:
            _update(db, address, chair, state, f"standing = '{following}'")


def forget(db: Database, address: str, chair: Chair) -> None:
    """As if nothing had passed between the chair and the letters that wait here."""
    counters = "reminders = 0, rings = 0, reminder_rings = 0, holds = 0, copied = 0"
    for state in State:
        _update(db, address, chair, state, f"standing = 'unseen', told_at = NULL, rung_at = NULL, {counters}")


def forget_rings(db: Database, address: str, chair: Chair) -> None:
    for state in State:
        _update(db, address, chair, state, "rings = 0")


def _update(db: Database, address: str, chair: Chair, state: State, changes: str) -> None:
    waits_here = f"EXISTS (SELECT 1 FROM letters WHERE seq = letter AND {_HERE})"
    sql = f"UPDATE deliveries INDEXED BY deliveries_by_peer SET {changes} WHERE {_MET} AND {waits_here}"
    db.run(sql, {**_place(address, chair), "standing": state})


def _unmet(db: Database, values: Json) -> list[int]:
    """In the order of showing: live mail by priority, and then what has lapsed."""
    lanes = [(priority, condition) for condition in (LIVE, "expires_at <= :now") for priority in PRIORITIES[::-1]]
    found: list[int] = []
    for lane, condition in [*lanes, ("withdrawn", f"NOT ({WITHDRAWN_UNSEEN})")]:
        found += db.column(_UNMET.format(condition), {**values, "lane": lane, "limit": MOST_COUNTED - len(found)})
    return found


def _place(address: str, chair: Chair) -> Json:
    return {"box": box_of(address), "address": address, "chair": chair.key}
