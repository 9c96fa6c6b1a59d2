"""Small pieces of wording, and the one place where untrusted text is made safe to show."""

import json
import re
import time

# Controls, other line breaks, bidi overrides, invisible tag characters, and lone surrogates.
_HIDDEN = (
    *((0x00, 0x08), (0x0B, 0x1F), (0x7F, 0x9F), (0x61C, 0x61C), (0x200B, 0x200B), (0x200E, 0x200F)),
    *((0x2028, 0x202E), (0x2066, 0x2069), (0xD800, 0xDFFF), (0xFEFF, 0xFEFF), (0xE0000, 0xE007F)),
)
# The tags that harnesses put around text for a model. A letter must not open or close one.
_WRAPPERS = r"(?i)<(?=/?\s*(?:system[-_]|cross-session-message|task-notification|hook_|untrusted_context))"


def defused(text: str, bracket: str = r"<\\") -> str:
    return re.sub(_WRAPPERS, bracket, text) if "<" in text else text


def visible(text: str) -> str:
    """Text that can neither drive a terminal nor hide from its reader. Lines and tabs are kept."""
    text = text.replace("\r\n", "\n")
    return _replaced(text, {ord(c): f"\\x{ord(c):02x}" if c < "\xa0" else f"\\u{{{ord(c):x}}}" for c in _hidden(text)})


def one_line(text: str | None) -> str:
    return visible(text or "").replace("\n", "\\n").replace("\t", " ")


def as_json(value: object, indent: int | None = None) -> str:
    """Exact once parsed, and as safe to look at as `visible` text."""
    text = json.dumps(value, ensure_ascii=False, indent=indent, separators=None if indent else (",", ":"))
    text = defused(text, r"\\u003c")
    return _replaced(text, {ord(c): json.dumps(c)[1:-1] if c != "\x7f" else "\\u007f" for c in _hidden(text)})


def _replaced(text: str, table: dict[int, str]) -> str:
    return text.translate(table) if table else text


def _hidden(text: str) -> list[str]:
    if text.replace("\n", "").isprintable():
        return []
    suspects = (ord(character) for character in set(text) if not character.isprintable())
    return [chr(code) for code in suspects if any(low <= code <= high for low, high in _HIDDEN)]


def clipped(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def span(milliseconds: int) -> str:
    seconds = max(0, milliseconds) // 1000
    for least, size, unit in ((172_800, 86_400, "days"), (7_200, 3_600, "h"), (60, 60, "min")):
        if seconds >= least:
            return f"{seconds // size} {unit}"
    return f"{seconds} s"


def iso(at: int | None) -> str | None:
    if at is None:
        return None
    return f"{time.strftime('%Y-%m-%dT%H:%M:%S', time.gmtime(at // 1000))}.{at % 1000:03}Z"


def local_time(at: int) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(at // 1000))
