"""The one place where untrusted text is made safe to show. Refusals need it as much as views do."""

import json
import re
from collections.abc import Callable, Iterable

# Controls, other line breaks, lone surrogates, and what Unicode says to draw as nothing.
_INVISIBLE = (
    r"\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180e\u200b\u200e\u200f\u2028-\u202e"
    r"\u2060-\u206f\u3164\ud800-\udfff\ufeff\uffa0\ufff0-\ufffb\U0001bca0-\U0001bca3\U0001d173-\U0001d17a"
    r"\U000e0000-\U000e0fff"
)
# Emoji and several scripts need these, but never after ASCII (save on a keycap), and never three in a row.
_JOINER = r"[\u180b-\u180d\u180f\u200c\u200d\ufe00-\ufe0f]"
_HIDDEN = rf"[{_INVISIBLE}]|{_JOINER}(?:(?<=[\x00-\x22\x24-\x29\x2b-\x2f\x3a-\x7f].)|(?<={_JOINER}{{3}}))"
_FIRST_PRINTABLE_HIDDEN = "\u034f"  # below it, `isprintable` knows them all
# The flags of England, Scotland and Wales are spelt in hidden letters. No other spelling is drawn, so none passes.
_FLAGS = (
    r"\U0001f3f4\U000e0067\U000e0062"
    r"(?:\U000e0065\U000e006e\U000e0067|\U000e0073\U000e0063\U000e0074|\U000e0077\U000e006c\U000e0073)\U000e007f"
)
# The tags that harnesses put around text for a model. A letter must not open or close one.
_WRAPPERS = r"(?i)<(?=[\s/]*+(?:system[-_]|cross-session-message|task-notification|hook_|untrusted_context))"

# What may stand without quotes: one short word, such as `lab/api#7c1e09aa`, which may end in an id that we made.
_WORD = r"\w(?:[\w.#/:@-]{0,30}\w)?(?:[-#:][0-9a-f-]{8,36})?"
WHOLE_ID = 610  # the limit for a token that its reader must be able to type back: the longest key, and an address


def token(text: str, limit: int = 80) -> str:
    """An id, name or other word that somebody else chose, fit to stand in a sentence of ours.

    `api` and `msg-7c1e09aa` stay as they are. Whatever could pass for prose is `quoted`.
    """
    return text if len(text) <= limit and re.fullmatch(_WORD, text) and visible(text) == text else quoted(text, limit)


def tokens(texts: Iterable[str], limit: int = 400, between: str = ", ") -> str:
    """A list of them. It is cut between two tokens, so that no quote is left open."""
    kept: list[str] = []
    for text in texts:
        written = token(text)
        limit -= len(written) + len(between)
        if kept and limit < 0:
            return between.join([*kept, "…"])
        kept.append(written)
    return between.join(kept)


def quoted(text: str, limit: int = 80) -> str:
    """A JSON string on one line, with at most `limit` characters between its quotes. For subjects and titles."""
    length = limit
    while len(written := as_json(clipped(text, length))) > limit + 2 and length > 1:
        length = max(1, length * limit // len(written))  # escapes lengthen it
    return written


def defused(text: str, bracket: str = r"<\\") -> str:
    return re.sub(_WRAPPERS, bracket, text) if "<" in text else text


def visible(text: str) -> str:
    """Text that can neither drive a terminal nor hide from its reader. Lines and tabs are kept."""
    return _escaped(text.replace("\r\n", "\n"), lambda c: f"\\x{ord(c):02x}" if c < "\xa0" else f"\\u{{{ord(c):x}}}")


def one_line(text: str | None) -> str:
    return visible(text or "").replace("\n", "\\n").replace("\t", " ")


def as_json(value: object, indent: int | None = None) -> str:
    """Exact once parsed, and as safe to look at as `visible` text."""
    text = json.dumps(value, ensure_ascii=False, indent=indent, separators=None if indent else (",", ":"))
    return _escaped(defused(text, r"\\u003c"), lambda c: json.dumps(c)[1:-1] if c != "\x7f" else "\\u007f")


def _escaped(text: str, escape: Callable[[str], str]) -> str:
    if (text.isascii() or max(text) < _FIRST_PRINTABLE_HIDDEN) and text.replace("\n", "").isprintable():
        return text  # which spares most commands the compiling of the pattern
    return re.sub(f"({_FLAGS})|{_HIDDEN}", lambda found: found[1] or escape(found[0]), text)


def clipped(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"
