"""Tasks, their prerequisites and their attempts. No query on the way of a task reads those that have finished."""

from collections.abc import Sequence

from ..model.address import box_of
from ..model.letter import PRIORITIES, Letter
from ..model.task import UNFINISHED, Attempt, State, Task, Why
from . import letters
from .database import Database, columns, marks

_TASK = ", ".join(f"tasks.{field}" for field in Task.__annotations__)
_OPEN = "tasks INDEXED BY tasks_open WHERE state = 'open'"
_UNFINISHED = f"state IN ({', '.join(repr(state.value) for state in UNFINISHED)})"


def add(db: Database, task: Task, body: str, key: str | None, after: Sequence[Task]) -> Task:
    rest = {"key": key, "asker_box": box_of(task.asker), "rank": PRIORITIES.index(task.priority), "body": body}
    task = task.replace(seq=db.insert("tasks", {**vars(task), "seq": None, **rest}))
    for needed in after:
        db.insert("prerequisites", {"task": task.seq, "needs": needed.seq}, "INSERT OR IGNORE")
    return task


def update(db: Database, task: Task, **changes: object) -> Task:
    db.update("tasks", changes, seq=task.seq)
    return task.replace(**changes)


def by_seq(db: Database, seq: int) -> Task:
    return _select(db, "tasks WHERE seq = ?", seq)[0]


def by_key(db: Database, key: str, asker: str) -> Task | None:
    return next(iter(_select(db, "tasks WHERE key = ? AND +asker_box = ?", key, box_of(asker))), None)


def starting(db: Database, prefix: str) -> list[Task]:
    """Two at most."""
    return _select(db, "tasks WHERE id >= ?1 AND id < ?1 || char(1114111) LIMIT 2", prefix)


def body(db: Database, task: Task) -> str:
    return str(db.value("SELECT body FROM tasks WHERE seq = ?", (task.seq,)))


def opening(db: Database, task: Task) -> str:
    return str(db.value("SELECT substr(body, 1, 80) FROM tasks WHERE seq = ?", (task.seq,)))


def latest(db: Database, states: Sequence[State], party: str | None, limit: int) -> list[Task]:
    """The newest in these states. With `party`, only those that this name asked for or has held."""
    held = "SELECT 1 FROM attempts WHERE task = seq AND instr(lower(holder) || '#', lower(?) || '#') = 1"
    whose, names = (f"AND (asker_box = ? OR EXISTS ({held}))", [party.lower(), party]) if party else ("", [])
    among = f"tasks WHERE state IN ({marks(len(states))}) {whose} ORDER BY seq DESC LIMIT ?"
    return _select(db, among, *states, *names, limit)


def count(db: Database, state: State) -> int:
    return int(db.value("SELECT count(*) FROM tasks WHERE state = ?", (state,)))


def count_unfinished(db: Database) -> int:
    return int(db.value(f"SELECT count(*) FROM tasks WHERE {_UNFINISHED}"))


def whose_time_has_come(db: Database, now: int) -> list[Task]:
    return _select(db, "tasks WHERE state = 'waiting' AND due_at <= ?", now)


def open_targets(db: Database) -> list[str]:
    """One index seek for each; DISTINCT would read every open task."""
    least = f"SELECT min(target) FROM {_OPEN}"
    return db.column(
        f"WITH RECURSIVE step(value) AS ({least} UNION ALL "
        f"SELECT ({least} AND target > step.value) FROM step WHERE value IS NOT NULL) "
        "SELECT value FROM step WHERE value IS NOT NULL"
    )


def next_open(db: Database, target: str, member: str | None = None) -> Task | None:
    """The most urgent, then the oldest. A pool's member is not offered what it asked for, or has released."""
    released = "SELECT 1 FROM attempts WHERE task = seq AND number > forgiven AND ending = 'released' AND holder = ?2"
    among = f"{_OPEN} AND target = ?1 AND asker IS NOT ?2 AND NOT EXISTS ({released}) ORDER BY rank DESC, seq LIMIT 1"
    return next(iter(_select(db, among, target, member)), None)


def prerequisites(db: Database, task: Task) -> list[Task]:
    return _select(db, "prerequisites JOIN tasks ON seq = needs WHERE task = ? ORDER BY needs", task.seq)


def dependents(db: Database, task: Task) -> list[Task]:
    return _select(db, "prerequisites JOIN tasks ON seq = task WHERE needs = ? ORDER BY task", task.seq)


def adding_turns(db: Database, asker: str, since: int) -> list[int]:
    """The turns in which a session has lately added tasks."""
    sql = "SELECT DISTINCT turn FROM tasks WHERE asker_box = ? AND created_at >= ? AND asker = ?"
    return db.column(sql, (box_of(asker), since, asker))


def add_attempt(db: Database, attempt: Attempt) -> None:
    db.insert("attempts", vars(attempt))


def update_attempt(db: Database, attempt: Attempt, **changes: object) -> None:
    db.update("attempts", changes, letter=attempt.letter)


def attempts(db: Database, task: Task) -> list[Attempt]:
    return _attempts(db, "WHERE task = ? ORDER BY letter", task.seq)


def attempt_by_letter(db: Database, letter_id: str) -> Attempt | None:
    return next(iter(_attempts(db, "WHERE letter = (SELECT seq FROM letters WHERE id = ?)", letter_id)), None)


def far_attempts(db: Database, task_id: str) -> list[Attempt]:
    """At a task that a linked office keeps."""
    return _attempts(db, "WHERE +task IS NULL AND letter IN (SELECT seq FROM letters WHERE thread = ?)", task_id)


def under_way(db: Database) -> list[Attempt]:
    return _attempts(db, "INDEXED BY one_owner WHERE ended_at IS NULL")


def has_lately_given(db: Database, target: str, since: int) -> bool:
    """Whether one of the office's last attempts was a script's at this target, is no older, and has not lapsed."""
    sql = (
        "SELECT 1 FROM (SELECT * FROM attempts ORDER BY letter DESC LIMIT 200) JOIN tasks ON seq = task "
        "WHERE target = ? AND lease AND ending IS NOT 'lapsed' AND (ended_at IS NULL OR ended_at >= ?)"
    )
    return db.value(sql, (target, since)) is not None


def replies(db: Database, task: Task) -> list[Letter]:
    """All that was written in answer to any of its handouts."""
    handouts = "SELECT id FROM attempts JOIN letters AS handout ON handout.seq = letter WHERE task = ?"
    return letters.select(db, f"reply_to IN ({handouts}) ORDER BY seq", task.seq)


def facts(db: Database, attempt: Attempt) -> tuple[bool, bool, int]:
    """Whether its handout has been read, whether it was withdrawn, and when its holder last wrote a note."""
    (row,) = db.rows(
        "SELECT coalesce(delivered_at, acked_at) IS NOT NULL, withdrawn_at IS NOT NULL, (SELECT max(created_at) "
        "FROM letters AS note WHERE note.reply_to = handout.id AND +note.sender_box = ?) "
        "FROM letters AS handout WHERE seq = ?",
        (box_of(attempt.holder), attempt.letter),
    )
    was_read, was_withdrawn, noted_at = row.values()
    return bool(was_read), bool(was_withdrawn), noted_at or attempt.started_at


def waits_on_somebody(db: Database, attempt: Attempt, holder: str) -> bool:
    """Whether, since it got the task, its holder has added a task or asked a question that is still open."""
    sql = (
        "SELECT EXISTS (SELECT 1 FROM tasks INDEXED BY tasks_by_asker WHERE asker_box = :box AND created_at >= :since "
        f"AND asker = :holder AND seq IS NOT :task AND {_UNFINISHED}) "
        "OR EXISTS (SELECT 1 FROM letters AS own WHERE sender_box = :box AND seq > :letter AND sender = :holder "
        "AND withdrawn_at IS NULL AND (awaited_until OR (reply_to IS NULL AND acked_at IS NULL AND priority != 'low')) "
        "AND NOT EXISTS (SELECT 1 FROM letters WHERE reply_to = own.id))"
    )
    values = {"since": attempt.started_at, "letter": attempt.letter, "task": attempt.task}
    return bool(db.value(sql, {"box": box_of(holder), "holder": holder, **values}))


def _select(db: Database, among: str, *parameters: object) -> list[Task]:
    rows = db.rows(f"SELECT {_TASK} FROM {among}", parameters)
    return [Task(**{**row, "state": State(row["state"]), "cause": row["cause"] and Why(row["cause"])}) for row in rows]


def _attempts(db: Database, among: str, *parameters: object) -> list[Attempt]:
    return [Attempt(**row) for row in db.rows(f"SELECT {columns(Attempt)} FROM attempts {among}", parameters)]
