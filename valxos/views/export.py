"""One letter as an entry of an export. JSON Lines and mbox keep the body exact."""

import re
import time
from collections.abc import Callable
from email.header import Header
from email.mime.text import MIMEText
from email.utils import formataddr, formatdate
from urllib.parse import quote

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
    message = MIMEText(letter.body, "plain", "utf-8")  # in base64: exact, and no line can start with "From "
    message.set_unixfrom(f"From valxos@{_DOMAIN} {time.asctime(time.gmtime(letter.created_at // 1000))}")
    message["From"] = _mailbox(letter.sender)
    message["To"] = _mailbox(letter.recipient)
    if subject := one_line(letter.subject):
        is_plain = subject.isascii() and "=?" not in subject  # "=?" would be read back as an encoded word
        message["Subject"] = subject if is_plain else Header(subject, "utf-8").encode()
    message["Date"] = formatdate(letter.created_at / 1000, usegmt=True)
    message["Message-ID"] = _reference(letter.id)
    if letter.reply_to:
        message["In-Reply-To"] = _reference(letter.reply_to)
    if letter.thread != letter.id:
        message["References"] = _reference(letter.thread)
    message["X-Valxos"] = f"{letter.type}; {letter.priority}; {letter.stage}"
    return f"{message.as_string(unixfrom=True)}\n".encode()


FORMATS: dict[str, Callable[[Letter], bytes]] = {"jsonl": json_line, "markdown": markdown, "mbox": mbox}


def _mailbox(name: str) -> str:
    return formataddr((one_line(name), _address(name.partition("#")[0])))


def _reference(letter_id: str) -> str:
    return f"<{_address(letter_id)}>"


def _address(text: str) -> str:
    return f"{quote(text, safe='')}@{_DOMAIN}"


def _ticks(text: str, least: int) -> str:
    return "`" * max(least, 1 + max(map(len, re.findall("`+", text)), default=0))


def _code(text: str) -> str:
    ticks = _ticks(text, 1)
    pad = " " if len(ticks) > 1 else ""
    return f"{ticks}{pad}{one_line(text)}{pad}{ticks}"
