"""What a session writes to our reply socket: its model's answers, and the client's receipts."""

import json
import re

from ...model.errors import BadInput
from ...model.push import Answer, ClientReport
from ...model.record import Json
from ..base import text_field
from .frames import TAG

_STATUSES = {"held": "held", "delivered": "delivered", "denied": "refused", "expired": "expired", "dropped": "dropped"}
_MOST_IDS = 100


def parse(line: bytes) -> Answer | ClientReport | None:
    """None for a frame that is none of our business, such as an auth line."""
    try:
        frame = json.loads(line.decode(errors="replace"))
    except (ValueError, RecursionError):
        raise BadInput("a frame is not JSON, or is nested too deeply") from None
    if not isinstance(frame, dict):
        raise BadInput("a frame is not a JSON object")
    if frame.get("type") == "user":
        return _answer(frame)
    return _receipt(frame) if (frame.get("type"), frame.get("action")) == ("control", "peer_message_status") else None


def _answer(frame: Json) -> Answer:
    from urllib.parse import unquote

    message = frame.get("message")
    content = message.get("content") if isinstance(message, dict) else None
    if not isinstance(content, str):
        raise BadInput("a frame's content is not text")
    said = re.match(f'<{TAG} from="([^"]*)"', content)
    address = text_field(frame, "from") or (said[1] if said else "")
    if (opening := re.match(f"<{TAG}[^>\n]{{0,2000}}>\n?", content)) and content.endswith(f"</{TAG}>"):
        content = content[opening.end() : -len(f"</{TAG}>")].removesuffix("\n").replace(f"<\\/{TAG}>", f"</{TAG}>")
    if not content.strip():
        raise BadInput("an answer is empty")
    return Answer(body=content.encode(errors="replace").decode(), socket=unquote(address.removeprefix("uds:")) or None)


def _receipt(frame: Json) -> ClientReport:
    status = _STATUSES.get(text_field(frame, "status") or "")
    if status is None:
        raise BadInput("a receipt has an unknown status")
    more = frame.get("dropped_msg_ids")
    ids = [frame.get("orig_msg_id"), *(more[:_MOST_IDS] if isinstance(more, list) else ())]
    return ClientReport(
        status="refused" if frame.get("status_detail") == "refused" else status,
        frame_ids=tuple(dict.fromkeys(each for each in ids if isinstance(each, str) and each.isprintable())),
        reason=text_field(frame, "drop_reason", limit=60),
    )
