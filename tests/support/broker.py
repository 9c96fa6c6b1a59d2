"""The Node program's `broker.db` at each of its schemas, built from a description of them, not by that program."""

import sqlite3
from pathlib import Path

AT = "2026-10-18T09:15:02.123Z"
AT_MS = 1_792_314_902_123
_NOW = "DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ', 'now'))"


def _columns(table, *columns):
    return "".join(f"ALTER TABLE {table} ADD COLUMN {column};" for column in columns)


# What each version added. 0 is a file that the monitor made; 2 stands for all before the courier.
HISTORY = {
    0: f"""
        CREATE TABLE messages (
            seq INTEGER PRIMARY KEY AUTOINCREMENT, msg_id TEXT UNIQUE NOT NULL, sender TEXT NOT NULL,
            recipient TEXT NOT NULL, thread_id TEXT, subject TEXT, body TEXT NOT NULL, priority TEXT DEFAULT 'normal',
            msg_type TEXT DEFAULT 'message', created_at TEXT {_NOW}, delivered_at TEXT, injected_at TEXT,
            acked_at TEXT, source TEXT, raw_json TEXT);
        CREATE TABLE delivery_events (
            id INTEGER PRIMARY KEY, msg_id TEXT, agent_id TEXT, event_type TEXT NOT NULL, event_at TEXT {_NOW},
            detail_json TEXT);""",
    2: _columns("messages", "sender_model TEXT")
    + f"""
        CREATE TABLE peers (
            id TEXT PRIMARY KEY, project_path TEXT, description TEXT, session_id TEXT, pid INTEGER, hostname TEXT,
            model TEXT, status TEXT DEFAULT 'active', registered_at TEXT, last_seen TEXT NOT NULL {_NOW},
            metadata_json TEXT);""",
    3: _columns("messages", "carried_at TEXT", "facteur_not_before_ms INTEGER DEFAULT 0")
    + _columns("peers", "lineage TEXT", "house TEXT", "instance_session_id TEXT", "is_primary INTEGER DEFAULT 0")
    + _columns("peers", "heartbeat_at TEXT", "proc_start TEXT")
    + """
        CREATE TABLE facteur_attempts (
            attempt_id TEXT PRIMARY KEY, msg_id TEXT NOT NULL REFERENCES messages (msg_id), owner_id TEXT NOT NULL,
            state TEXT, claimed_at_ms INTEGER NOT NULL, lease_until_ms INTEGER NOT NULL, finished_at_ms INTEGER,
            target_house TEXT, target_session_id TEXT, target_proc_start TEXT, target_socket_path TEXT, reason TEXT);
        CREATE TABLE facteur_sweep (singleton INTEGER PRIMARY KEY, sweep_max_seq INTEGER, cursor_seq INTEGER);""",
    4: _columns("peers", "session_name TEXT")
    + "CREATE TABLE anciens_noms (ancien_nom TEXT PRIMARY KEY, lignee TEXT NOT NULL, note TEXT, depose_at TEXT);",
    5: _columns("peers", "dead_at TEXT"),
    6: _columns("anciens_noms", "prioritaire INTEGER DEFAULT 0"),
    7: _columns("messages", "envoi_id TEXT", "table_nom TEXT", "reponse_a TEXT", "sender_chaise TEXT")
    + _columns("messages", *(f"{name} INTEGER DEFAULT 0" for name in ("sans_reveil", "sans_copie", "reservices")))
    + """
        CREATE TABLE tables (
            nom TEXT PRIMARY KEY, fermee INTEGER, reveil TEXT, mode TEXT, position TEXT, position_par TEXT,
            position_le TEXT, creee_par TEXT, creee_le TEXT NOT NULL, modifiee_le TEXT NOT NULL);
        CREATE TABLE table_membres (
            nom_table TEXT, adresse TEXT, reveil TEXT, ajoute_par TEXT, ajoute_le TEXT, retire_par TEXT,
            retire_le TEXT, PRIMARY KEY (nom_table, adresse));
        CREATE TABLE enclos (
            expediteur TEXT PRIMARY KEY, nom_table TEXT, pose_par TEXT, pose_le TEXT, retire_par TEXT,
            retire_le TEXT);""",
    8: _columns("messages", "via TEXT", "mac_origine TEXT", "porte_vers TEXT", "porte_at TEXT")
    + _columns("messages", "remise_rendue_at TEXT", "accuse_rendu_at TEXT")
    + _columns("peers", "designe_at TEXT")
    + """
        CREATE TABLE carnet (
            chaise_id TEXT PRIMARY KEY, lineage TEXT, instance_session_id TEXT, mac TEXT, is_primary INTEGER,
            designe_at TEXT, vu_at TEXT, parti_at TEXT);""",
}


class Broker:
    """A writer of that file. It stays open, as an old process would, until it is closed."""

    def __init__(self, folder, version=8):
        Path(folder).mkdir(parents=True, exist_ok=True)
        self.path = Path(folder) / "broker.db"
        new = not self.path.exists()
        self.connection = sqlite3.connect(self.path, isolation_level=None)
        self.sql, self.close = self.connection.execute, self.connection.close
        self.connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF")
        if new:
            script = "".join(step for number, step in HISTORY.items() if number <= version)
            self.connection.executescript(f"BEGIN; {script} PRAGMA user_version = {version}; COMMIT")

    def add(self, table, **row):
        self.sql(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", tuple(row.values()))

    def letter(self, msg_id, **row):
        self.add("messages", **{"msg_id": msg_id, "sender": "ada", "recipient": "bo", "body": f"on {msg_id}", **row})

    def letters(self, count):
        self.sql("BEGIN")
        for number in range(1, count + 1):
            self.letter(f"m-{number}")
            self.add("delivery_events", msg_id=f"m-{number}", agent_id="bo", event_type="cli_inbox_delivered")
        self.sql("COMMIT")

    def chair(self, lineage, session_id, **row):
        ids = {"session_id": session_id, "instance_session_id": session_id}
        self.add("peers", id=f"{lineage}#{session_id}", lineage=lineage, **ids, **row)
