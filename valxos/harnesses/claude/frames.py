"""Writing to Claude Code's messaging socket: connect, write JSON lines, close. Nothing comes back on it."""

import json
import os
import re
import sys
import time

from ...model.ring import is_ring
from ...model.schedule import Rules
from ..base import RingFailure

TAG = "cross-session-message"
CONTENT_LIMIT = 1_040_000  # the client drops a line of over 1 MiB without a word
_RING = f'<{TAG} (?:from="uds:[^"\\s]*" )?from-name="valxos-messenger">\n(.*)\n</{TAG}>'
NOT_TYPED = (f"<{TAG}", "<task-notification", "VALXOS Messenger ring")


def reply_socket(session_socket: str, office: str) -> str:
    """Where an office's Facteur listens. Receipts are sent only to a socket in the session's own folder."""
    from zlib import crc32

    return f"{os.path.dirname(session_socket)}/valxos-{crc32(os.fsencode(os.path.realpath(office))):08x}.sock"


def enveloped(text: str, reply_to: str | None = None) -> str:
    """In its envelope a message takes one line of the user's screen, and tells the model where to answer."""
    sender = f'from="{_address(reply_to)}" ' if reply_to else ""
    text = re.sub(f"(?i)<(?=/?{TAG})", r"<\\", text)
    return f'<{TAG} {sender}from-name="valxos-messenger">\n{text}\n</{TAG}>'


def fits(text: str) -> bool:
    return len(json.dumps(text, ensure_ascii=False).encode(errors="replace")) <= CONTENT_LIMIT


def is_our_ring(prompt: str) -> bool:
    """Whether a prompt is exactly a ring, as it comes from the socket or from our monitor."""
    if prompt.startswith(f"<{TAG}"):
        return bool((found := re.fullmatch(_RING, prompt)) and is_ring(found[1]))
    if not prompt.startswith("<task-notification>") or prompt.count("<task-notification>") > 1:
        return False
    return prompt.count("<event>") == 1 and is_ring(prompt.partition("<event>")[2].partition("</event>")[0].strip())


def write(path: str, text: str, *, token: str | None, reply_to: str | None, frame_id: str | None, rules: Rules) -> None:
    """Success proves only that the socket took the bytes."""
    import socket

    frame: dict[str, object] = {"type": "user", "message": {"role": "user", "content": enveloped(text, reply_to)}}
    frame.update({key: value for key, value in (("from", _address(reply_to)), ("msg_id", frame_id)) if value})
    frames = [{"type": "auth", "token": token}, frame] if token else [frame]
    data = "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in frames).encode(errors="replace")
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(rules.ring_timeout / 1000)
        try:
            connection.connect(path)
        except OSError:
            raise RingFailure("unreachable") from None  # the one failure after which surely nothing was sent
        try:
            connection.sendall(data)
        except OSError as error:
            raise RingFailure("timeout" if isinstance(error, TimeoutError) else "ring-refused") from None
        if sys.platform != "linux":  # there the client can tell who wrote only while we stay connected
            time.sleep(rules.ring_linger / 1000)


def _address(path: str | None) -> str | None:
    return path and "uds:" + re.sub(
        r"[^\w./-]", lambda found: "".join(f"%{b:02X}" for b in os.fsencode(found[0])), path
    )
