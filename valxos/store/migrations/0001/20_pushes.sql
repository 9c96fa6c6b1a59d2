-- One frame written to a plain session's socket: a letter, or an entry of the postmaster folder.
CREATE TABLE pushes (
    id         TEXT NOT NULL UNIQUE,  -- the frame's msg_id, which the client's receipts quote
    at         INTEGER NOT NULL,
    session_id TEXT NOT NULL,
    pid        INTEGER NOT NULL,
    letter     INTEGER REFERENCES letters,
    outcome    TEXT,  -- null while it is being written, or if its courier died
    receipt    TEXT
);
CREATE INDEX pushes_by_time ON pushes (at);
CREATE INDEX pushes_by_letter ON pushes (letter) WHERE letter IS NOT NULL;

CREATE TRIGGER keep_pushes BEFORE DELETE ON pushes
BEGIN SELECT raise(ABORT, 'nothing is erased'); END;
