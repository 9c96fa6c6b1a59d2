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

-- Filled by store/search.py, which first splits scripts that have no spaces.
CREATE VIRTUAL TABLE letter_words USING fts5 (
    words, parties, content = '', columnsize = 0, tokenize = 'porter unicode61 remove_diacritics 2'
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
    address    TEXT NOT NULL,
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
CREATE TRIGGER keep_events BEFORE DELETE ON events
BEGIN SELECT raise(ABORT, 'nothing is erased'); END;
CREATE TRIGGER freeze_events BEFORE UPDATE ON events
BEGIN SELECT raise(ABORT, 'an event never changes'); END;
CREATE TRIGGER freeze_letters
BEFORE UPDATE OF seq, id, sender, recipient, address, thread, subject, priority, type, created_at, body ON letters
BEGIN SELECT raise(ABORT, 'a letter never changes'); END;
CREATE TRIGGER freeze_acknowledgements BEFORE UPDATE OF acked_at ON letters WHEN old.acked_at IS NOT NULL
BEGIN SELECT raise(ABORT, 'an acknowledgement never changes'); END;
