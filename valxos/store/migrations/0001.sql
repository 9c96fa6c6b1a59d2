-- The office. Only facts are stored; states are derived from them in valxos/model/.
-- Times are epoch milliseconds. A "box" is a name in lower case, without its #chair or @session.

CREATE TABLE letters (
    seq           INTEGER PRIMARY KEY,
    id            TEXT NOT NULL UNIQUE,
    key           TEXT,
    sender        TEXT NOT NULL,
    sender_box    TEXT NOT NULL,
    recipient     TEXT NOT NULL,
    address       TEXT NOT NULL,
    box           TEXT NOT NULL,
    thread        TEXT NOT NULL,
    subject       TEXT,
    priority      TEXT NOT NULL CHECK (priority IN ('low', 'normal', 'high', 'critical')),
    type          TEXT NOT NULL CHECK (type IN ('message', 'task', 'response', 'status', 'broadcast')),
    sender_model  TEXT,
    source        TEXT,
    batch         TEXT,
    reply_to      TEXT,
    interim       INTEGER NOT NULL DEFAULT 0,
    resent_from   TEXT,
    created_at    INTEGER NOT NULL,
    expires_at    INTEGER,
    awaited_until INTEGER,
    reviewed_at   INTEGER,  -- when it was last looked at for a notice; null once none can be owed
    attempts      INTEGER NOT NULL DEFAULT 0,
    carried_at    INTEGER,
    injected_at   INTEGER,
    delivered_at  INTEGER,
    withdrawn_at  INTEGER,
    acked_at      INTEGER,
    raw           TEXT,
    body          TEXT NOT NULL  -- last, so that reading an envelope skips its overflow pages
);
CREATE INDEX letters_pending ON letters (box, address, seq, priority, created_at, attempts, acked_at)
    WHERE acked_at IS NULL;
CREATE INDEX letters_to_review ON letters (sender_box, reviewed_at)
    WHERE acked_at IS NULL AND reviewed_at IS NOT NULL;
CREATE INDEX letters_received ON letters (box);
CREATE INDEX letters_between ON letters (box, sender_box);
CREATE INDEX letters_sent ON letters (sender_box);
CREATE INDEX letters_by_thread ON letters (thread);
CREATE INDEX letters_by_key ON letters (key, sender_box) WHERE key IS NOT NULL;
CREATE INDEX letters_by_batch ON letters (batch) WHERE batch IS NOT NULL;
CREATE INDEX letters_by_question ON letters (reply_to) WHERE reply_to IS NOT NULL;
-- For the page's filters. Only uncommon values are indexed, so an ordinary send pays nothing.
-- store/facets.py must repeat each condition word for word, or SQLite will not use the index.
CREATE INDEX letters_by_priority ON letters (priority) WHERE priority != 'normal';
CREATE INDEX letters_by_type ON letters (type) WHERE type NOT IN ('message', 'response');

-- Filled by store/search.py, which first folds accents, and splits scripts that have no spaces.
CREATE VIRTUAL TABLE letter_words USING fts5 (
    words, parties, content = '', columnsize = 0, tokenize = 'unicode61'
);

CREATE TABLE peers (
    key           INTEGER PRIMARY KEY,
    id            TEXT NOT NULL UNIQUE,
    lineage       TEXT NOT NULL,
    box           TEXT NOT NULL,
    status        TEXT NOT NULL CHECK (status IN ('active', 'offline', 'dead')),
    designated    INTEGER NOT NULL,
    registered_at INTEGER NOT NULL,
    last_seen     INTEGER NOT NULL,
    ended_at      INTEGER,
    description   TEXT,
    project       TEXT,
    folder        TEXT,
    repository    TEXT,
    model         TEXT,
    hostname      TEXT,
    raw           TEXT,
    harness       TEXT,  -- null for a card
    pid           INTEGER,
    started       TEXT,
    boot          TEXT,
    namespace     TEXT,
    thread        TEXT NOT NULL,
    session_id    TEXT,
    title         TEXT,
    house         TEXT,
    attended      INTEGER NOT NULL,
    named         TEXT,
    wake          TEXT,
    hooked        INTEGER NOT NULL,
    busy          INTEGER NOT NULL,
    turn_at       INTEGER NOT NULL,
    bypass        INTEGER NOT NULL,
    nudges        INTEGER NOT NULL,
    ring          INTEGER,
    ring_at       INTEGER NOT NULL,
    ring_pause    INTEGER NOT NULL,
    ring_misses   INTEGER NOT NULL,
    ring_failed   INTEGER NOT NULL,
    ring_receipt  TEXT
);
CREATE INDEX peers_by_box ON peers (box, status);
CREATE INDEX peers_in_service ON peers (id) WHERE status = 'active';
CREATE INDEX peers_by_process ON peers (pid) WHERE pid IS NOT NULL;
CREATE UNIQUE INDEX one_designee ON peers (lineage) WHERE designated;

-- Every `box#handle` that has ever led to a chair: its ids, and each session id that it has had.
CREATE TABLE handles (
    handle TEXT NOT NULL,
    box    TEXT NOT NULL,
    peer   INTEGER NOT NULL REFERENCES peers,
    PRIMARY KEY (handle, box, peer)
) WITHOUT ROWID;
CREATE INDEX handles_by_peer ON handles (peer);

-- The ids that chairs had before they adopted another name.
CREATE TABLE former_ids (
    box TEXT NOT NULL,  -- the present one
    id  TEXT NOT NULL,
    PRIMARY KEY (box, id)
) WITHOUT ROWID;

-- The default name of each worktree, for good.
CREATE TABLE places (
    path TEXT PRIMARY KEY,
    name TEXT NOT NULL UNIQUE COLLATE NOCASE
) WITHOUT ROWID;

CREATE TABLE forwards (
    old      TEXT NOT NULL COLLATE NOCASE,
    new      TEXT NOT NULL COLLATE NOCASE,
    always   INTEGER NOT NULL,
    note     TEXT,
    filed_at INTEGER NOT NULL,
    ended_at INTEGER
);
CREATE UNIQUE INDEX forwards_in_force ON forwards (old) WHERE ended_at IS NULL;

CREATE TABLE tables (
    name       TEXT PRIMARY KEY,
    created_at INTEGER NOT NULL
) WITHOUT ROWID;

CREATE TABLE members (
    table_name TEXT NOT NULL REFERENCES tables,
    address    TEXT NOT NULL COLLATE NOCASE,
    added_at   INTEGER NOT NULL,
    removed_at INTEGER
);
CREATE UNIQUE INDEX members_present ON members (table_name, address) WHERE removed_at IS NULL;

-- The fields are those of model.schedule.Delivery.
CREATE TABLE deliveries (
    letter         INTEGER NOT NULL REFERENCES letters,
    peer           INTEGER NOT NULL REFERENCES peers,
    standing       TEXT NOT NULL CHECK (standing IN ('unseen', 'provisional', 'fetched', 'seen')),
    told_at        INTEGER,
    reminders      INTEGER NOT NULL,
    rings          INTEGER NOT NULL,
    reminder_rings INTEGER NOT NULL,
    rung_at        INTEGER,
    holds          INTEGER NOT NULL,
    copied         INTEGER NOT NULL,
    PRIMARY KEY (letter, peer)
) WITHOUT ROWID;

-- One attempt to wake one chair. With no outcome, its courier died or is still at work.
CREATE TABLE rings (
    number      INTEGER PRIMARY KEY,
    peer        INTEGER NOT NULL REFERENCES peers,
    way         TEXT NOT NULL,
    senders     TEXT NOT NULL,  -- JSON: the boxes that it rings for, which the loop brake counts
    claimed_at  INTEGER NOT NULL,
    finished_at INTEGER,
    outcome     TEXT
);
CREATE INDEX rings_by_peer ON rings (peer, claimed_at);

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

CREATE TABLE events (
    id     INTEGER PRIMARY KEY,
    at     INTEGER NOT NULL,
    kind   TEXT NOT NULL,
    actor  TEXT,
    letter INTEGER REFERENCES letters,
    detail TEXT  -- JSON
);
CREATE INDEX events_by_letter ON events (letter);

CREATE TRIGGER keep_letters BEFORE DELETE ON letters
BEGIN SELECT raise(ABORT, 'nothing is erased'); END;
CREATE TRIGGER keep_peers BEFORE DELETE ON peers
BEGIN SELECT raise(ABORT, 'nothing is erased'); END;
CREATE TRIGGER keep_forwards BEFORE DELETE ON forwards
BEGIN SELECT raise(ABORT, 'nothing is erased'); END;
CREATE TRIGGER keep_rings BEFORE DELETE ON rings
BEGIN SELECT raise(ABORT, 'nothing is erased'); END;
CREATE TRIGGER keep_pushes BEFORE DELETE ON pushes
BEGIN SELECT raise(ABORT, 'nothing is erased'); END;
CREATE TRIGGER keep_events BEFORE DELETE ON events
BEGIN SELECT raise(ABORT, 'nothing is erased'); END;
CREATE TRIGGER freeze_events BEFORE UPDATE ON events
BEGIN SELECT raise(ABORT, 'an event never changes'); END;
CREATE TRIGGER freeze_letters
BEFORE UPDATE OF seq, id, sender, recipient, address, thread, subject, priority, type, created_at, body ON letters
BEGIN SELECT raise(ABORT, 'a letter never changes'); END;
CREATE TRIGGER freeze_acknowledgements BEFORE UPDATE OF acked_at ON letters WHEN old.acked_at IS NOT NULL
BEGIN SELECT raise(ABORT, 'an acknowledgement never changes'); END;

-- Links between offices. All of these tables are empty in an office that has none.

-- Each office that an address can name. The fields are those of model.link.LinkedOffice.
CREATE TABLE offices (
    name     TEXT PRIMARY KEY,
    via      TEXT,
    standing TEXT NOT NULL,
    seen_at  INTEGER,
    edition  TEXT
) WITHOUT ROWID;

-- Another office's roster, as last received. A copy, so it is replaced and not kept.
CREATE TABLE far_peers (
    office      TEXT NOT NULL REFERENCES offices,
    id          TEXT NOT NULL,
    box         TEXT NOT NULL,
    state       TEXT NOT NULL,
    description TEXT,
    model       TEXT,
    project     TEXT,
    PRIMARY KEY (office, box, id)
) WITHOUT ROWID;

-- Every name that a roster has ever held.
CREATE TABLE far_names (
    box    TEXT NOT NULL,
    office TEXT NOT NULL REFERENCES offices,
    PRIMARY KEY (box, office)
) WITHOUT ROWID;

-- One letter on one link. The neighbour is owed news of it while `confirmed` trails `version`.
CREATE TABLE crossings (
    letter    INTEGER NOT NULL REFERENCES letters,
    neighbour TEXT NOT NULL,
    outward   INTEGER NOT NULL,
    ref       TEXT NOT NULL,
    version   INTEGER NOT NULL DEFAULT 1,
    confirmed INTEGER NOT NULL DEFAULT 0,
    refusal   TEXT,
    obstacle  TEXT,
    PRIMARY KEY (letter, neighbour),
    UNIQUE (neighbour, ref)
) WITHOUT ROWID;
CREATE INDEX crossings_owed ON crossings (neighbour, letter) WHERE confirmed < version;

-- In the letter's own transaction, so that no crash can come between a fact and the debt to tell of it.
CREATE TRIGGER owe_receipts AFTER UPDATE OF carried_at, injected_at, delivered_at, withdrawn_at, acked_at ON letters
BEGIN
    UPDATE crossings SET version = version + 1
    WHERE letter = new.seq AND (NOT outward OR new.withdrawn_at IS NOT old.withdrawn_at);
END;

-- On a hub: each request to join. An approved one is that office's access. See model.link.Request.
CREATE TABLE link_requests (
    id          TEXT PRIMARY KEY,
    secret_hash TEXT NOT NULL UNIQUE,
    office      TEXT NOT NULL,
    asked_at    INTEGER NOT NULL,
    renews      TEXT REFERENCES link_requests,
    decision    TEXT CHECK (decision IN ('approved', 'denied', 'cancelled', 'revoked')),
    decided_at  INTEGER,
    last_packet INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX link_requests_by_time ON link_requests (asked_at);
CREATE INDEX link_requests_approved ON link_requests (office) WHERE decision = 'approved';

CREATE TRIGGER keep_link_requests BEFORE DELETE ON link_requests
BEGIN SELECT raise(ABORT, 'nothing is erased'); END;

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
