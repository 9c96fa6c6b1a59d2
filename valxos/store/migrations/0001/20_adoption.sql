-- How far the Node program's broker.db has been adopted. It is written in the same transaction as
-- what it describes, so an interrupted adoption goes on from where it stopped.

-- What was last seen of the file, of its growing tables, and of each row that can change.
CREATE TABLE adopted (
    kind TEXT NOT NULL,
    key  TEXT NOT NULL,
    seen TEXT NOT NULL,  -- JSON
    PRIMARY KEY (kind, key)
) WITHOUT ROWID;

CREATE TABLE adopted_letters (
    their_id  TEXT PRIMARY KEY,
    their_row INTEGER NOT NULL,
    letter    INTEGER NOT NULL REFERENCES letters,
    watched   INTEGER NOT NULL  -- an old process may still show or acknowledge it
) WITHOUT ROWID;
CREATE INDEX adopted_letters_watched ON adopted_letters (their_row) WHERE watched;
