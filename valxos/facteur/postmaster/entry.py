"""An outbox entry, which is outside input."""

from __future__ import annotations

import json
import re

from ...host import files
from ...model.errors import BadInput
from ...model.record import Record

ENTRY_BYTES = 8 * 1024 * 1024
_TEXT_KEYS = ("id", "session_id", "socket", "text", "sha256", "sender", "reply_to_session_id")
_FIELD_LIMIT = 4096


class Entry(Record):
    id: str
    session_id: str
    socket: str
    text: str
    sender: str
    reply_to_session_id: str
    deadline_ms: int


def parse(data: bytes | None) -> Entry:
    """Or BadInput, whose words go into the entry's result."""
    if data is None:
        raise BadInput("unreadable: it must be a readable file of at most 8 MiB")
    try:
        found = json.loads(files.decode(data, "it"))
    except (ValueError, RecursionError, BadInput) as error:
        raise BadInput(f"unreadable: not JSON ({str(error)[:100]})") from None
    if not isinstance(found, dict):
        raise BadInput("unreadable: not a JSON object")
    for key in _TEXT_KEYS:
        if not isinstance(value := found.get(key), str):
            raise BadInput(f"unreadable: {key} is missing, or is not a string")
        if not value and key in ("session_id", "sender"):
            raise BadInput(f"unreadable: {key} is empty")
        if (key != "text" and len(value) > _FIELD_LIMIT) or re.search("[\ud800-\udfff]", value):
            raise BadInput(f"unreadable: {key} is too long, or is not valid text")
    if not re.fullmatch("[0-9a-f]{64}", found["sha256"]):
        raise BadInput("unreadable: sha256 is not 64 lower-case hex digits")
    deadline = found.get("deadline_ms")
    if not (type(deadline) is int or (type(deadline) is float and deadline.is_integer())):
        raise BadInput("unreadable: deadline_ms is not a whole number")
    return Entry(**{key: found[key] for key in Entry.__annotations__})
