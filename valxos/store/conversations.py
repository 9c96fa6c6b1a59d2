"""Letters that their reader has yet to see, and answers that a turn has in hand."""

from collections.abc import Iterable, Sequence

from ..model.address import box_of
from ..model.delivery import State
from ..model.letter import Envelope
from ..model.peer import Chair
from .database import Database

# Its first parameter is the reader's chair, if it has one. The second line is about a card alone.
_UNSEEN = """acked_at IS NULL AND delivered_at IS NULL
AND (?1 IS NOT NULL OR injected_at IS NULL AND NOT EXISTS (SELECT 1 FROM events WHERE letter = seq AND kind = 'begun'))
AND NOT EXISTS (SELECT 1 FROM deliveries WHERE letter = seq AND peer = ?1 AND told_at IS NOT NULL)"""


def unseen_between(db: Database, sender: str, box: str, chair: Chair | None, window: int) -> list[int]:
    """Among the latest letters from one name to another, so that a send costs the same whatever the backlog."""
    latest = "SELECT seq FROM letters INDEXED BY letters_between WHERE box = ?2 AND sender_box = ?3"
    return db.column(
        f"SELECT seq FROM letters NOT INDEXED WHERE seq IN ({latest} ORDER BY seq DESC LIMIT ?4) AND {_UNSEEN}",
        (chair.key if chair else None, box, box_of(sender), window),
    )


def unseen_urgent(db: Database, address: str, chair: Chair, now: int, limit: int) -> list[int]:
    return db.column(
        "SELECT seq FROM letters INDEXED BY letters_pending WHERE box = ?2 AND address = ?3 "
        f"AND priority IN ('high', 'critical') AND {_UNSEEN} "
        "AND withdrawn_at IS NULL AND (expires_at IS NULL OR expires_at > ?4) LIMIT ?5",
        (chair.key, box_of(address), address, now, limit),
    )


def seen_among(db: Database, seqs: Sequence[int], chair: Chair | None) -> dict[int, str]:
    """Ids by seq. That a letter was withdrawn since is news, so such a one is left out."""
    if chair:
        seen = "EXISTS (SELECT 1 FROM deliveries WHERE letter = seq AND peer = ? AND standing != ?)"
    else:
        seen = "(delivered_at IS NOT NULL OR EXISTS (SELECT 1 FROM events WHERE letter = seq AND kind = 'begun'))"
    rows = db.rows(
        f"SELECT seq, id FROM letters WHERE seq IN ({', '.join('?' * len(seqs))}) AND withdrawn_at IS NULL AND {seen}",
        (*seqs, chair.key, State.UNSEEN) if chair else tuple(seqs),
    )
    return {row["seq"]: row["id"] for row in rows}


def note_crossing(db: Database, letter: Envelope, unseen: Iterable[Envelope]) -> None:
    for other in unseen:
        db.insert("crossed_letters", {"letter": letter.seq, "unseen": other.seq})


def in_hand(db: Database, chair: Chair) -> list[int]:
    return db.column("SELECT letter FROM answers_in_hand WHERE peer = ?", (chair.key,))


def put_in_hand(db: Database, chair: Chair, letter: Envelope) -> None:
    db.insert("answers_in_hand", {"peer": chair.key, "letter": letter.seq}, "INSERT OR IGNORE")


def empty_hand(db: Database, chair: Chair) -> None:
    db.run("DELETE FROM answers_in_hand WHERE peer = ?", (chair.key,))
