"""One letter as an entry of an export. JSON Lines and mbox keep the body exact."""

from __future__ import annotations

import time
from collections.abc import Callable

from ..model.letter import Letter
from .text import as_json, iso, one_line, visible
from .wire import mail

_DOMAIN = "valxos.invalid"


def json_line(letter: Letter) -> bytes:
    return f"{as_json(mail.letter(letter))}\n".encode()


def markdown(letter: Letter) -> bytes:
    """All that came from a sender stands in code, so that none of it is read as markup."""
    facts = [iso(letter.created_at), letter.type, f"{letter.priority} priority", letter.stage]
    lines = [f"## {_code(letter.sender)} → {_code(letter.recipient)}", ""]
    lines += [f"- Subject: {_code(letter.subject)}"] if letter.subject else []
    lines += [f"- {', '.join(map(str, facts))}{', withdrawn' if letter.withdrawn_at else ''}"]
    lines += [f"- Id {_code(letter.id)}, thread {_code(letter.thread)}", ""]
    ticks = _ticks(letter.body, 3)
    return "\n".join([*lines, f"{ticks}text", visible(letter.body).rstrip("\n"), ticks, "", ""]).encode()


def mbox(letter: Letter) -> bytes:
    import base64
    import email.utils
    from email.header import Header

    def mailbox(name: str) -> str:
        return email.utils.formataddr((one_line(name), f"{_token(name.partition('#')[0])}@{_DOMAIN}"))

    subject = one_line(letter.subject)
    headers = {
        "From": mailbox(letter.sender),
        "To": mailbox(letter.recipient),
        # "=?" would be read back as an encoded word.
        "Subject": subject if subject.isascii() and "=?" not in subject else Header(subject, "utf-8").encode(),
        "Date": email.utils.formatdate(letter.created_at / 1000, usegmt=True),
        "Message-ID": _reference(letter.id),
        "In-Reply-To": letter.reply_to and _reference(letter.reply_to),
        "References": letter.thread != letter.id and _reference(letter.thread),
        "X-Valxos": f"{letter.type}; {letter.priority}; {letter.stage}",
        "MIME-Version": "1.0",
        "Content-Type": "text/plain; charset=utf-8",
        "Content-Transfer-Encoding": "base64",  # exact, and no line of it can start with "From "
    }
    head = "".join(f"{name}: {value}\n" for name, value in headers.items() if value)
    start = f"From valxos@{_DOMAIN} {time.asctime(time.gmtime(letter.created_at // 1000))}\n"
    return f"{start}{head}\n".encode() + base64.encodebytes(letter.body.encode()) + b"\n"


FORMATS: dict[str, Callable[[Letter], bytes]] = {"jsonl": json_line, "markdown": markdown, "mbox": mbox}


def _reference(letter_id: str) -> str:
    return f"<{_token(letter_id)}@{_DOMAIN}>"


def _token(text: str) -> str:
    from urllib.parse import quote

    return quote(text, safe="")


def _ticks(text: str, least: int) -> str:
    import re

    return "`" * max(least, 1 + max(map(len, re.findall("`+", text)), default=0))


def _code(text: str) -> str:
    ticks = _ticks(text, 1)
    pad = " " if len(ticks) > 1 else ""
    return f"{ticks}{pad}{one_line(text)}{pad}{ticks}"
