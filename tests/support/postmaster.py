"""A script's side of the postmaster folder."""

import hashlib
import json
import time
import uuid
from pathlib import Path

from .waiting import wait_until


class Outbox:
    def __init__(self):
        self.root = Path.home() / ".local/state/message/postmaster"
        (self.root / "outbox").mkdir(parents=True, exist_ok=True)

    def drop(self, session_id, socket, text, /, **fields):
        entry_id = uuid.uuid4().hex
        entry = {
            "id": entry_id,
            "session_id": session_id,
            "socket": f"uds:{socket}",
            "text": text,
            "sha256": hashlib.sha256(b"never compared").hexdigest(),
            "deadline_ms": int(time.time() * 1000) + 600_000,
            "sender": "script",
            "reply_to_session_id": "",
        }
        return self.drop_bytes(json.dumps({**entry, **fields}).encode(), entry_id)

    def drop_bytes(self, data, entry_id=None):
        entry_id = entry_id or uuid.uuid4().hex
        (self.root / "draft").write_bytes(data)
        (self.root / "draft").rename(self.path("outbox", entry_id))
        return entry_id

    def path(self, part, entry_id):
        return self.root / part / f"{entry_id}.json"

    def result(self, entry_id):
        wait_until(self.path("results", entry_id).exists, "the entry's result")
        return json.loads(self.path("results", entry_id).read_text())

    def every(self, part):
        return [json.loads(path.read_text()) for path in sorted((self.root / part).glob("*.json"))]
