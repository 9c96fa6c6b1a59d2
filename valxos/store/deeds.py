"""The last thing that a session is known to have done."""

from ..model.peer import Chair
from ..model.team import Deed
from .database import Database

_LATEST = """
SELECT 'edited' AS verb, path AS what, at FROM edits WHERE chair = :key
UNION ALL
SELECT 'wrote', coalesce(subject, substr(body, 1, 80)), created_at FROM letters
WHERE sender = :id AND seq IN (SELECT seq FROM letters WHERE sender_box = :box ORDER BY seq DESC LIMIT 100)
ORDER BY at DESC LIMIT 1
"""


def latest(db: Database, chair: Chair) -> Deed | None:
    """Only its name's last letters are looked at, so the cost does not follow history."""
    rows = db.rows(_LATEST, {"key": chair.key, "id": chair.id, "box": chair.lineage.lower()})
    return Deed(**rows[0]) if rows else None
