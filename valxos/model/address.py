"""Names, and the addresses made from them: `api`, `api#7c1e09aa`, `api@night shift`, `lab/api`."""

import unicodedata
from functools import lru_cache

from .errors import BadInput
from .record import Record

NAME_LIMIT = 64
ADDRESS_LIMIT = 400  # room for a name and a session's id or title
SHORT_ID = 8
TABLE = "table:"
POOL = "any:"  # for a task, and no address of a letter
SESSION = "session:"  # a Claude Code session that has none of our parts
OPERATOR = "operator"  # it leads to the operator, whatever their name
POST_OFFICE = "facteur"  # the sender of the office's own notices

_SPELLED = "vx--"
# Unicode counts these as letters or accents, but they show nothing: fillers, joiners and variation selectors.
_UNSEEN = ("FILLER", "JOINER", "VARIATION SELECTOR", "VOWEL INHERENT")
# Right-to-left text brings marks of direction when it is pasted, and Persian or Hindi is typed with joiners.
_TYPING_MARKS = dict.fromkeys(map(ord, "\u200c\u200d\u200e\u200f\u061c"))


class Address(Record):
    name: str
    handle: str = ""  # after "#": a session id, or the start of one
    title: str = ""  # after "@": the name that its user gave the session


@lru_cache(maxsize=64)  # one send asks about the same two addresses ten times
def parse(text: str) -> Address:
    text = composed(text)
    cut = min((at for at in (text.find("#"), text.find("@")) if at > 0), default=0)
    if not cut:
        return Address(name=text)
    if text[cut] == "#":
        return Address(name=text[:cut], handle=text[cut + 1 :])
    return Address(name=text[:cut], title=fold_title(text[cut + 1 :]))


def split_office(text: str) -> tuple[str, str]:
    """The office that an address names, if any, and the rest. No name holds a "/", so none is taken for such."""
    where, slash, _ = parse(text).name.partition("/")
    return (where.lower(), text[len(where) + 1 :]) if slash and is_ascii_name(where) else ("", text)


def box_of(address: str) -> str:
    """The key under which the store files all mail for one name, whatever its case or chair."""
    return parse(address).name.lower()


def fold_title(title: str) -> str:
    return " ".join(composed(title).split()).casefold()


def short(peer_id: str) -> str:
    """The form that listings show. It is an address too."""
    if peer_id.startswith(SESSION) and len(peer_id) == len(SESSION) + 36:
        return peer_id[: len(SESSION) + SHORT_ID]
    name, mark, handle = peer_id.partition("#")
    return name + mark + handle[:SHORT_ID]


def is_name(text: str) -> bool:
    """Letters and digits of any script, and `_`, `.` and `-`. It must fit the limit as a link spells it."""
    if not (0 < len(text) <= NAME_LIMIT and text[0].isalnum() and all(map(_may_be_in_a_name, text))):
        return False
    return len(spelled_in_ascii(text)) <= NAME_LIMIT


def is_ascii_name(text: str) -> bool:
    """As the name of an office, or a handle, must be."""
    return text.isascii() and is_name(text)


@lru_cache(maxsize=64)  # a server works out its own name at every call
def to_name(text: str, filler: str = "_") -> str:
    """The nearest valid name; empty if the text has no letter or digit."""
    name = "".join(character if _may_be_in_a_name(character) else filler for character in composed(text.strip()))
    while name and not name[0].isalnum():
        name = name[1:]
    name = name[:NAME_LIMIT]
    while len(spelled_in_ascii(name)) > NAME_LIMIT:
        name = name[:-1]
    return name


def to_ascii_name(text: str) -> str:
    return to_name("".join(character if character.isascii() else "_" for character in text))


def composed(text: str) -> str:
    """An accent can be typed with its letter, or after it, and macOS gives folders' names the second way."""
    bare = text if text.isascii() else text.translate(_TYPING_MARKS)
    return text if bare.isascii() else unicodedata.normalize("NFC", bare)  # an ASCII name has no use for such marks


def spelled_in_ascii(name: str) -> str:
    """For where only ASCII is safe, such as an office that knows no other names: `josé` is `vx--jos-dma`."""
    return name if name.isascii() else _SPELLED + name.encode("punycode").decode()


def read_from_ascii(text: str) -> str:
    """Undoes `spelled_in_ascii`, and leaves all else as it is."""
    if not text.startswith(_SPELLED):
        return text
    try:
        name = text.removeprefix(_SPELLED).encode().decode("punycode")
    except UnicodeError:
        return text
    return name if is_name(name) and spelled_in_ascii(composed(name)) == text else text


def checked_name(text: str) -> str:
    if not is_name(name := composed(text)):
        raise BadInput(
            f"{text[:80]!r} is not a name: use at most {NAME_LIMIT} letters, digits, '_', '.' or '-' "
            "(fewer outside ASCII), and start with a letter or digit",
            "bad-name",
        )
    return name


def checked_address(text: str) -> str:
    """A name that nobody has yet is a fine address, so only what could never be one is refused."""
    text = composed(text.strip())
    if not text or not text.isprintable() or text[0] in "#@" or text[-1] in "#@:":
        raise BadInput(f"{text[:80]!r} is not an address: use name, name#id or name@session", "bad-address")
    parts = parse(text).name.replace(":", "/").split("/")
    if len(text) > ADDRESS_LIMIT or max(map(len, parts)) > NAME_LIMIT:
        raise BadInput(f"{text[:80]!r}… is past the limit of {NAME_LIMIT} characters for a name", "too-large")
    return text


def split_addresses(text: str) -> tuple[str, ...]:
    return tuple(part.strip() for part in text.split(",") if part.strip())


def _may_be_in_a_name(character: str) -> bool:
    if character.isascii():
        return character.isalnum() or character in "_.-"
    is_unseen = any(words in unicodedata.name(character, "") for words in _UNSEEN)
    return unicodedata.category(character)[0] in "LMN" and not is_unseen
