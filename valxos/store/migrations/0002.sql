-- Format 2. A process of format 1 that has the office open must be able to go on using it. So this only adds,
-- and gives no table of format 1 a new column: that process reads with `SELECT *`.

-- Search.

-- The seqs of the copies of a long letter to many, which share one row of letter_words. See store/search.py.
CREATE TABLE shared_words (
    first INTEGER PRIMARY KEY REFERENCES letters,
    last  INTEGER NOT NULL
);


-- Reading a backlog.

-- Waiting mail by priority, with what was withdrawn set apart. store/conditions.py repeats the expression.
CREATE INDEX letters_by_lane ON letters (
    box, address, CASE WHEN withdrawn_at IS NULL THEN priority ELSE 'withdrawn' END, seq,
    expires_at, awaited_until, priority, withdrawn_at, acked_at
) WHERE acked_at IS NULL;
CREATE INDEX deliveries_by_peer ON deliveries (peer, standing);


-- Sessions.

-- Where a chair's harness last said that it works. `peers.folder` may hold what it has registered instead.
CREATE TABLE session_folders (
    peer   INTEGER PRIMARY KEY REFERENCES peers,
    folder TEXT
);

-- Letters that were fetched and acknowledged, perhaps by a sub-agent, until a hook has named them to the chair.
CREATE TABLE ended_untold (
    peer   INTEGER NOT NULL REFERENCES peers,
    letter INTEGER NOT NULL REFERENCES letters,
    PRIMARY KEY (peer, letter)
) WITHOUT ROWID;


-- Names and places.

-- Names that may have been made from one in another script. The first to come with such a one takes over its mail.
CREATE TABLE format_1_names (box TEXT PRIMARY KEY) WITHOUT ROWID;
INSERT INTO format_1_names SELECT box FROM peers UNION SELECT box FROM letters WHERE acked_at IS NULL;

-- Each hostname that has used this office, and the machine that had it.
CREATE TABLE hosts (
    hostname   TEXT PRIMARY KEY,
    machine    TEXT NOT NULL,  -- empty if it is not known
    holds_mail INTEGER NOT NULL  -- callers outside any session last went by this one
) WITHOUT ROWID;


-- Conversations.

-- `letter` was written while `unseen`, from its recipient, had not been shown to its writer.
CREATE TABLE crossed_letters (
    letter INTEGER NOT NULL REFERENCES letters,
    unseen INTEGER NOT NULL REFERENCES letters,
    PRIMARY KEY (letter, unseen)
) WITHOUT ROWID;

-- What a chair's own wait gave it in the present turn. See office/wake/answers.py.
CREATE TABLE answers_in_hand (
    peer   INTEGER NOT NULL REFERENCES peers,
    letter INTEGER NOT NULL REFERENCES letters,
    PRIMARY KEY (peer, letter)
) WITHOUT ROWID;

-- Groups.

-- A deleted table keeps its row in `tables`, and its past members. To create it again lifts this mark.
CREATE TABLE deleted_tables (
    name TEXT PRIMARY KEY REFERENCES tables
) WITHOUT ROWID;


-- Links.

-- The fields are those of model.link.Lives.
CREATE TABLE link_lives (
    neighbour     TEXT PRIMARY KEY,
    place         TEXT NOT NULL,
    life          INTEGER NOT NULL,
    count         INTEGER NOT NULL,
    known_as      INTEGER NOT NULL,
    refused_up_to INTEGER NOT NULL,
    theirs        INTEGER NOT NULL,
    their_count   INTEGER NOT NULL,
    their_newest  INTEGER NOT NULL,
    double_at     INTEGER
) WITHOUT ROWID;

-- The offices whose last roster left names out.
CREATE TABLE cut_rosters (office TEXT PRIMARY KEY) WITHOUT ROWID;

-- Outward letters past model.link.BULKY_BYTES, so that to find them reads no body.
CREATE TABLE bulky_letters (letter INTEGER PRIMARY KEY REFERENCES letters);
INSERT INTO bulky_letters SELECT DISTINCT letter FROM crossings JOIN letters ON seq = letter
WHERE outward AND acked_at IS NULL AND length(CAST(body AS BLOB)) > 131072;

CREATE TRIGGER owe_new_wait AFTER UPDATE OF awaited_until ON letters
BEGIN UPDATE crossings SET version = version + 1 WHERE letter = new.seq AND outward; END;

-- The crossings that are owed, and have not been handed to a fleet's cluster, which may hold them for days.
CREATE TABLE unposted (
    neighbour TEXT NOT NULL,
    letter    INTEGER NOT NULL REFERENCES letters,
    PRIMARY KEY (neighbour, letter)
) WITHOUT ROWID;
INSERT INTO unposted SELECT neighbour, letter FROM crossings WHERE confirmed < version;

CREATE TRIGGER post_new_crossing AFTER INSERT ON crossings WHEN new.confirmed < new.version
BEGIN INSERT OR IGNORE INTO unposted VALUES (new.neighbour, new.letter); END;

CREATE TRIGGER post_crossing_again AFTER UPDATE OF version, confirmed ON crossings
WHEN new.confirmed < new.version AND (new.version > old.version OR new.confirmed < old.confirmed)
BEGIN INSERT OR IGNORE INTO unposted VALUES (new.neighbour, new.letter); END;

CREATE TRIGGER post_crossing_no_more AFTER UPDATE OF confirmed ON crossings WHEN new.confirmed >= new.version
BEGIN DELETE FROM unposted WHERE neighbour = new.neighbour AND letter = new.letter; END;


-- The operator.

-- The fields are those of model.dialog.Dialog. It is a present state and no record, so it is replaced.
CREATE TABLE dialogs (
    peer       INTEGER PRIMARY KEY REFERENCES peers,
    kind       TEXT NOT NULL,
    tool       TEXT,
    since      INTEGER NOT NULL,
    transcript TEXT
);

-- What the notifier has taken up: a need by its key, or a letter by its seq.
CREATE TABLE notified (
    key    TEXT PRIMARY KEY,
    letter INTEGER REFERENCES letters,
    at     INTEGER NOT NULL
) WITHOUT ROWID;
CREATE INDEX notified_letters ON notified (letter);


-- Tasks.

-- The fields are those of model.task.Task.
CREATE TABLE tasks (
    seq        INTEGER PRIMARY KEY,
    id         TEXT NOT NULL UNIQUE,
    key        TEXT,
    asker      TEXT NOT NULL,
    asker_box  TEXT NOT NULL,
    target     TEXT NOT NULL,
    subject    TEXT,
    priority   TEXT NOT NULL,
    rank       INTEGER NOT NULL,
    state      TEXT NOT NULL CHECK (state IN ('waiting', 'open', 'taken', 'done', 'failed', 'cancelled', 'stuck')),
    cause      TEXT,
    created_at INTEGER NOT NULL,
    changed_at INTEGER NOT NULL,
    due_at     INTEGER,
    turn       INTEGER,
    listed     INTEGER NOT NULL,
    forgiven   INTEGER NOT NULL,
    result     INTEGER REFERENCES letters,
    body       TEXT NOT NULL
);
CREATE INDEX tasks_open ON tasks (target, rank DESC, seq) WHERE state = 'open';
CREATE INDEX tasks_by_state ON tasks (state, due_at);
CREATE INDEX tasks_by_asker ON tasks (asker_box, created_at);
CREATE UNIQUE INDEX tasks_by_key ON tasks (key, asker_box) WHERE key IS NOT NULL;

CREATE TABLE prerequisites (
    task  INTEGER NOT NULL REFERENCES tasks,
    needs INTEGER NOT NULL REFERENCES tasks,
    PRIMARY KEY (task, needs)
) WITHOUT ROWID;
CREATE INDEX prerequisites_by_need ON prerequisites (needs);

-- The fields are those of model.task.Attempt.
CREATE TABLE attempts (
    letter        INTEGER PRIMARY KEY REFERENCES letters,
    task          INTEGER REFERENCES tasks,
    number        INTEGER NOT NULL,
    holder        TEXT NOT NULL,
    chair         INTEGER REFERENCES peers,
    started_at    INTEGER NOT NULL,
    lease         INTEGER,
    asked         INTEGER NOT NULL,
    reported_idle INTEGER NOT NULL,
    ended_at      INTEGER,
    ending        TEXT
);
CREATE INDEX attempts_by_task ON attempts (task);
CREATE UNIQUE INDEX one_owner ON attempts (task) WHERE ended_at IS NULL;

-- What a letter is to a task. It crosses links with the letter.
CREATE TABLE task_marks (
    letter INTEGER PRIMARY KEY REFERENCES letters,
    role   TEXT NOT NULL,
    listed INTEGER NOT NULL
);

CREATE TRIGGER keep_tasks BEFORE DELETE ON tasks
BEGIN SELECT raise(ABORT, 'nothing is erased'); END;
CREATE TRIGGER keep_attempts BEFORE DELETE ON attempts
BEGIN SELECT raise(ABORT, 'nothing is erased'); END;


-- Overlaps.

CREATE INDEX peers_by_repository ON peers (repository) WHERE status = 'active';

-- This and the next are notes on what git shows at present, and go with their chair. See model/overlap.py.
CREATE TABLE edits (
    root  TEXT NOT NULL,
    path  TEXT NOT NULL,
    chair INTEGER NOT NULL,
    base  TEXT NOT NULL,
    at    INTEGER NOT NULL,
    PRIMARY KEY (root, path, chair)
) WITHOUT ROWID;
CREATE INDEX edits_by_chair ON edits (chair, root);

CREATE TABLE cautions (
    chair  INTEGER NOT NULL,
    cause  TEXT NOT NULL,
    kind   TEXT NOT NULL CHECK (kind IN ('conflict', 'edited', 'reserved')),
    root   TEXT NOT NULL,
    path   TEXT NOT NULL,
    who    TEXT NOT NULL,
    other  INTEGER,
    there  TEXT,
    about  TEXT,
    branch TEXT,
    lines  TEXT,
    at     INTEGER NOT NULL,
    own    INTEGER NOT NULL,
    told   INTEGER NOT NULL,
    PRIMARY KEY (chair, cause)
) WITHOUT ROWID;

-- One that is ended early stays, with that time as its `until`.
CREATE TABLE reservations (
    key        INTEGER PRIMARY KEY,
    repository TEXT NOT NULL,
    pattern    TEXT NOT NULL,
    holder     TEXT NOT NULL,
    chair      INTEGER,
    task       TEXT,
    attempt    INTEGER,
    note       TEXT,
    created_at INTEGER NOT NULL,
    until      INTEGER NOT NULL
);
CREATE INDEX reservations_in_force ON reservations (repository, until);
CREATE INDEX reservations_by_chair ON reservations (chair, until);
CREATE INDEX reservations_by_attempt ON reservations (attempt) WHERE attempt IS NOT NULL;

CREATE TRIGGER end_reservations_with_task AFTER UPDATE OF ended_at ON attempts
BEGIN UPDATE reservations SET until = new.ended_at WHERE attempt = new.letter AND until > new.ended_at; END;

CREATE TRIGGER end_claims_with_chair AFTER UPDATE OF status, pid, repository ON peers
WHEN old.status = 'active'
    AND (new.status != 'active' OR new.pid IS NOT old.pid OR new.repository IS NOT old.repository)
BEGIN
    DELETE FROM edits WHERE chair = old.key;
    DELETE FROM cautions WHERE chair = old.key OR other = old.key;
    UPDATE reservations SET until = coalesce(new.ended_at, new.last_seen)
    WHERE chair = old.key AND until > coalesce(new.ended_at, new.last_seen);
END;
