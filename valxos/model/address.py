"""Names, and the addresses made from them: `api`, `api#7c1e09aa`, `api@night shift`, `lab/api`."""

from .errors import BadInput
from .record import Record

NAME_LIMIT = 64
ADDRESS_LIMIT = 400  # room for a name and a session's id or title
SHORT_ID = 8
TABLE = "table:"
SESSION = "session:"  # a Claude Code session that has none of our parts
OPERATOR = "operator"  # it leads to the operator, whatever their name
POST_OFFICE = "facteur"  # the sender of the office's own notices

_ALPHANUMERIC = frozenset("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789")
_NAME_CHARACTERS = _ALPHANUMERIC | frozenset("_.-")


class Address(Record):
    name: str
    handle: str = ""  # after "#": a session id, or the start of one
    title: str = ""  # after "@": the name that its user gave the session


def parse(text: str) -> Address:
    cut = min((at for at in (text.find("#"), text.find("@")) if at > 0), default=0)
    if not cut:
        return Address(name=text)
    if text[cut] == "#":
        return Address(name=text[:cut], handle=text[cut + 1 :])
    return Address(name=text[:cut], title=fold_title(text[cut + 1 :]))


def split_office(text: str) -> tuple[str, str]:
    """The office that an address names, if any, and the rest. No name holds a "/", so none is taken for such."""
    where, slash, _ = parse(text).name.partition("/")
    return (where.lower(), text[len(where) + 1 :]) if slash and is_name(where) else ("", text)


def box_of(address: str) -> str:
    """The key under which the store files all mail for one name, whatever its case or chair."""
    return parse(address).name.lower()


def fold_title(title: str) -> str:
    return " ".join(title.split()).casefold()


def short(peer_id: str) -> str:
    """The form that listings show. It is an address too."""
    if peer_id.startswith(SESSION) and len(peer_id) == len(SESSION) + 36:
        return peer_id[: len(SESSION) + SHORT_ID]
    name, mark, handle = peer_id.partition("#")
    return name + mark + handle[:SHORT_ID]


def is_name(text: str) -> bool:
    return 0 < len(text) <= NAME_LIMIT and text[0] in _ALPHANUMERIC and _NAME_CHARACTERS.issuperset(text)


def to_name(text: str, filler: str = "_") -> str:
    """The nearest valid name; empty if the text has no ASCII letter or digit."""
    kept = "".join(character if character in _NAME_CHARACTERS else filler for character in text.strip())
    return kept.lstrip("_.-")[:NAME_LIMIT]


def checked_name(text: str) -> str:
    if not is_name(text):
        raise BadInput(
            f"{text[:80]!r} is not a name: use at most {NAME_LIMIT} letters, digits, '_', '.' or '-', "
            "and start with a letter or digit",
            "bad-name",
        )
    return text


def checked_address(text: str) -> str:
    """A name that nobody has yet is a fine address, so only what could never be one is refused."""
    text = text.strip()
    if not text or not text.isprintable() or text[0] in "#@" or text[-1] in "#@:":
        raise BadInput(f"{text[:80]!r} is not an address: use name, name#id or name@session", "bad-address")
    parts = parse(text).name.replace(":", "/").split("/")
    if len(text) > ADDRESS_LIMIT or max(map(len, parts)) > NAME_LIMIT:
        raise BadInput(f"{text[:80]!r}… is past the limit of {NAME_LIMIT} characters for a name", "too-large")
    return text


def split_addresses(text: str) -> tuple[str, ...]:
    return tuple(part.strip() for part in text.split(",") if part.strip())
