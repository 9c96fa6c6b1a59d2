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
