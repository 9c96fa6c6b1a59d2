"""Letters: storing one, finding it by its ids, and setting its markers."""

from collections.abc import Iterable, Iterator, Sequence

from ..model.address import box_of
from ..model.letter import Envelope, Letter
from . import search
from .database import Database, marks

ENVELOPE = ", ".join(f"letters.{field}" for field in Envelope.__annotations__)
LETTER = f"""{ENVELOPE}, letters.raw, letters.body,
(SELECT repository FROM peers WHERE peers.id = letters.sender AND harness IS NOT NULL) AS repository,
(SELECT group_concat(other.id, char(10)) FROM crossed_letters JOIN letters AS other ON other.seq = unseen
 WHERE letter = letters.seq) AS crossed"""


def add(
    db: Database,
    letter: Letter,
    *,
    key: str | None = None,
    review: bool = False,
    seq: int | None = None,
    indexed: bool = True,
) -> Letter:
    """Store a letter under `seq`, or the next one. With `review`, its sender is told if it gets stuck."""
    row = {
        **vars(letter),
        "seq": seq,
        "key": key,
        "box": box_of(letter.address),
        "sender_box": box_of(letter.sender),
        "reviewed_at": letter.created_at if review else None,
    }
    del row["repository"], row["crossed"]  # other tables have them
    stored = letter.replace(seq=db.insert("letters", row))
    if indexed:
        search.index(db, [stored])
    return stored


def select(db: Database, condition: str, *parameters: object) -> list[Letter]:
    rows = db.rows(f"SELECT {LETTER} FROM letters WHERE {condition}", parameters)
    return [Letter(**{**row, "crossed": tuple((row["crossed"] or "").splitlines())}) for row in rows]


def by_id(db: Database, letter_id: str) -> Letter | None:
    return next(iter(select(db, "id = ?", letter_id)), None)


def by_seqs(db: Database, seqs: Sequence[int]) -> list[Letter]:
    """In the order asked for."""
    found = {letter.seq: letter for letter in select(db, f"seq IN ({marks(len(seqs))})", *seqs)} if seqs else {}
    return [found[seq] for seq in seqs]


def without_bodies(db: Database, seqs: Sequence[int]) -> list[Letter]:
    """As `by_seqs`, where only the envelopes will be looked at."""
    rows = db.rows(f"SELECT {ENVELOPE} FROM letters WHERE seq IN ({marks(len(seqs))})", seqs)
    found = {row["seq"]: Letter(**row, body="") for row in rows}
    return [found[seq] for seq in seqs]


def one_by_one(db: Database, seqs: Iterable[int]) -> Iterator[Letter]:
    """As `by_seqs`, for a reader that may stop early, or must not hold many bodies at once."""
    for seq in seqs:
        yield from select(db, "seq = ?", seq)


def by_key(db: Database, key: str, sender: str) -> list[Letter]:
    """What this sender's lineage has stored under an idempotency key, or under that very id or batch id."""
    box = box_of(sender)
    found = _of_one_send(db, "key = ? AND +sender_box = ?", key, box)
    return found or _of_one_send(db, "(id = ?1 OR batch = ?1) AND +sender_box = ?2", key, box)


def in_batch(db: Database, batch: str) -> list[Letter]:
    return _of_one_send(db, "batch = ?", batch)


def _of_one_send(db: Database, condition: str, *parameters: object) -> list[Letter]:
    """Its copies share one body in memory, as they did when they were sent."""
    found: list[Letter] = []
    for letter in one_by_one(db, db.column(f"SELECT seq FROM letters WHERE {condition} ORDER BY seq", parameters)):
        found.append(letter.replace(body=found[0].body) if found and letter.body == found[0].body else letter)
    return found


def following(db: Database, letter: Envelope) -> list[Envelope]:
    """The replies to a letter, and what came after it in its thread, but for the replies to other questions."""
    later = "thread = ?1 AND seq > ?2"
    sequel = f"reply_to IS NULL OR reply_to IN (SELECT id FROM letters WHERE {later} AND reply_to IS NOT NULL)"
    rows = db.rows(f"SELECT {ENVELOPE} FROM letters WHERE reply_to = ?", (letter.id,))
    rows += db.rows(f"SELECT {ENVELOPE} FROM letters WHERE {later} AND ({sequel})", (letter.thread, letter.seq))
    return [Envelope(**row) for row in rows]


def replies_from(db: Database, letter: Envelope, sender: str) -> list[Letter]:
    return select(db, "reply_to = ? AND sender = ?", letter.id, sender)


def ids_starting(db: Database, prefix: str, limit: int) -> list[str]:
    return db.column("SELECT id FROM letters WHERE id >= ? AND id < ? LIMIT ?", (prefix, prefix + "\U0010ffff", limit))


def batches_starting(db: Database, prefix: str, limit: int) -> list[str]:
    sql = "SELECT DISTINCT batch FROM letters WHERE batch >= ? AND batch < ? LIMIT ?"
    return db.column(sql, (prefix, prefix + "\U0010ffff", limit))


def threads_starting(db: Database, prefix: str) -> list[str]:
    """The first and the last, which differ if there are several."""
    among = "FROM letters WHERE thread >= ?1 AND thread < ?1 || char(1114111)"
    sql = f"SELECT (SELECT min(thread) {among}) UNION SELECT (SELECT max(thread) {among})"
    return sorted(filter(None, db.column(sql, (prefix,))))


def count_received(db: Database, name: str) -> int:
    return int(db.value("SELECT count(*) FROM letters WHERE box = ?", (name.lower(),)))


def any_received(db: Database, name: str) -> bool:
    return db.value("SELECT 1 FROM letters WHERE box = ? LIMIT 1", (name.lower(),)) is not None


def any_undelivered(db: Database, which: Sequence[Envelope]) -> bool:
    return any(db.value("SELECT delivered_at FROM letters WHERE seq = ?", (each.seq,)) is None for each in which)


def is_withdrawn(db: Database, letter_id: str) -> bool:
    return db.value("SELECT withdrawn_at FROM letters WHERE id = ?", (letter_id,)) is not None


def stamp(db: Database, letter: Envelope, marker: str, now: int) -> bool:
    """Set `carried_at`, `injected_at`, `delivered_at`, `withdrawn_at` or `acked_at`. True the first time."""
    return db.run(f"UPDATE letters SET {marker} = ? WHERE seq = ? AND {marker} IS NULL", (now, letter.seq)) == 1


def set_awaited(db: Database, letter: Envelope, until: int) -> None:
    db.run("UPDATE letters SET awaited_until = ? WHERE seq = ?", (until, letter.seq))


def count_attempt(db: Database, letter: Envelope) -> None:
    db.run("UPDATE letters SET attempts = attempts + 1 WHERE seq = ?", (letter.seq,))


def to_review(db: Database, sender: str | None, before: int, limit: int) -> list[Envelope]:
    """Unacknowledged letters, of one sender or of all, that were last looked at before this time."""
    whose, parameters = ("AND sender_box = ?", [box_of(sender)]) if sender else ("", [])
    rows = db.rows(
        f"SELECT {ENVELOPE} FROM letters INDEXED BY letters_to_review "
        f"WHERE acked_at IS NULL AND reviewed_at <= ? {whose} LIMIT ?",
        (before, *parameters, limit),
    )
    return [Envelope(**row) for row in rows]


def set_reviewed(db: Database, letter: Envelope, at: int | None) -> None:
    db.run("UPDATE letters SET reviewed_at = ? WHERE seq = ?", (at, letter.seq))
