"""What waits at one address. The survey's cost does not follow the length of the backlog."""

from ..model.address import box_of
from ..model.delivery import REMINDER_RINGS
from ..model.peer import Chair
from ..model.record import Record
from ..model.schedule import Rules
from .conditions import NEEDS_READER, OVERDUE, STAGE, overdue_at
from .database import Database

WINDOW = 50  # how many letters are looked at, from each end

_END = f"""
SELECT seq FROM letters INDEXED BY letters_pending
WHERE box = :box AND address = :address AND {NEEDS_READER}
ORDER BY seq {{}} LIMIT {WINDOW}
"""
_SURVEY = f"""
SELECT group_concat(seq) AS seqs, {OVERDUE} AS overdue
FROM letters LEFT JOIN deliveries ON deliveries.letter = seq AND peer = :chair
WHERE seq IN ({_END.format("ASC")}) OR seq IN ({_END.format("DESC")})
GROUP BY overdue, carried_at IS NULL, {STAGE}, priority = 'low', source,
  reminder_rings >= {REMINDER_RINGS}, CASE WHEN :chair IS NOT NULL THEN sender_box END,
  (SELECT kind || coalesce(detail, '') FROM events WHERE events.letter = seq ORDER BY events.id DESC LIMIT 1)
"""


class LetterGroup(Record):
    """Letters that have come equally far, and to which the same last happened, so one speaks for all."""

    seqs: tuple[int, ...]  # oldest first
    overdue: bool


def groups(db: Database, address: str, chair: Chair | None, now: int, rules: Rules) -> list[LetterGroup]:
    parameters = {"box": box_of(address), "address": address, "chair": chair and chair.key}
    return [
        LetterGroup(seqs=tuple(sorted(map(int, row["seqs"].split(",")))), overdue=bool(row["overdue"]))
        for row in db.rows(_SURVEY, parameters | overdue_at(now, rules))
    ]


def unsettled(db: Database, address: str, through: int | None, now: int) -> list[int]:
    """The seqs of all that need a reader there, oldest first."""
    sql = f"""SELECT seq FROM letters INDEXED BY letters_pending
    WHERE box = :box AND address = :address AND {NEEDS_READER} AND seq <= coalesce(:through, seq) ORDER BY seq"""
    values = {"box": box_of(address), "address": address, "through": through, "now": now}
    return [row["seq"] for row in db.rows(sql, values)]
