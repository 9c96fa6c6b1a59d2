-- Format 2. It only adds, so a process of format 1 that has the office open can go on using it.

-- Storing and indexing.


-- Reading a backlog.

-- Waiting mail by priority, with what was withdrawn set apart. store/conditions.py repeats the expression.
CREATE INDEX letters_by_lane ON letters (
    box, address, CASE WHEN withdrawn_at IS NULL THEN priority ELSE 'withdrawn' END, seq,
    expires_at, awaited_until, priority, withdrawn_at, acked_at
) WHERE acked_at IS NULL;
CREATE INDEX deliveries_by_peer ON deliveries (peer, standing);


-- Sessions.


-- Names and places.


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

-- A deleted table keeps its row in `tables`, and its past members. To create it again lifts this mark.
CREATE TABLE deleted_tables (
    name TEXT PRIMARY KEY REFERENCES tables
) WITHOUT ROWID;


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

