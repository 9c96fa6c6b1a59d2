"""Claude Code's messaging socket: connect, write JSON lines, close. Nothing is ever written back."""

from __future__ import annotations

import json
import re
import sys

from ...model.ring import is_ring
from ...model.schedule import Rules
from ..base import RingFailure

_OPENING = '<cross-session-message from-name="valxos-messenger">\n'
_CLOSING = "\n</cross-session-message>"
_NOT_TYPED = ("<cross-session-message", "<task-notification", "VALXOS Messenger ring")


def enveloped(text: str) -> str:
    """In its envelope a ring takes one line of the user's screen, and not a paragraph."""
    return f"{_OPENING}{text}{_CLOSING}"


def is_our_ring(prompt: str) -> bool:
    """Whether a prompt is exactly a ring, as it comes from the socket or from our monitor."""
    if prompt.startswith(_OPENING) and prompt.endswith(_CLOSING):
        return is_ring(prompt[len(_OPENING) : -len(_CLOSING)])
    if not prompt.startswith("<task-notification>") or prompt.count("<task-notification>") > 1:
        return False
    events = re.findall(r"<event>(.*?)</event>", prompt, re.DOTALL)
    return len(events) == 1 and is_ring(events[0].strip())


def is_typed(prompt: str) -> bool:
    return not prompt.startswith(_NOT_TYPED)


def write(path: str, content: str, token: str | None, rules: Rules, **fields: str) -> None:
    """Success proves only that the socket took the bytes."""
    import socket
    import time

    frames: list[object] = [{"type": "auth", "token": token}] if token else []
    frames.append({"type": "user", "message": {"role": "user", "content": content}, **fields})
    data = "".join(json.dumps(frame, ensure_ascii=False) + "\n" for frame in frames).encode()
    try:
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(rules.ring_timeout / 1000)
            connection.connect(path)
            connection.sendall(data)
            if sys.platform != "linux":  # there the client can tell who wrote only while we stay connected
                time.sleep(rules.ring_linger / 1000)
    except TimeoutError:
        raise RingFailure("timeout") from None
    except (FileNotFoundError, ConnectionRefusedError, PermissionError):
        raise RingFailure("unreachable") from None
    except OSError:
        raise RingFailure("ring-refused") from None
