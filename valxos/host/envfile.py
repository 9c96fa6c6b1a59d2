"""Files of `KEY=value` lines, read as a shell user would write them. Nothing is expanded."""

import os

from ..model.errors import BadInput
from . import files

_COMMAND_KEY = "VALXOS_NOTIFY"  # its value is a command line, which has quotes of its own


def read(path: str) -> dict[str, str]:
    if not os.access(path, os.F_OK):  # the usual case, and asked often
        return {}
    return dict(entry for line in _lines(path) if (entry := parse_line(line)))


def keys(path: str) -> dict[int, str]:
    """By its number, the key of each line that is no comment. It is empty where there is none to be read."""
    lines = ((number, line) for number, line in enumerate(_lines(path), 1) if line.strip()[:1] not in ("", "#"))
    return {number: (parse_line(line) or ("",))[0] for number, line in lines}


def parse_line(line: str) -> tuple[str, str] | None:
    key, equals, value = line.partition("=")
    words = key.split()
    if not equals or not words or words[:-1] not in ([], ["export"]) or not words[-1].isidentifier():
        return None
    value = value.strip()
    if words[-1] == _COMMAND_KEY:
        return words[-1], _command_line(value)
    if value[:1] in ("'", '"') and (end := value.find(value[0], 1)) > 0:
        return words[-1], value[1:end]
    return words[-1], (" " + value).replace("\t#", " #").partition(" #")[0].strip()


def _command_line(value: str) -> str:
    """Up to a comment that is outside its quotes. Only a pair of quotes around all of it is taken off."""
    quote = ""
    for at, character in enumerate(value):
        if character == quote:
            quote = ""
        elif not quote and character in "'\"":
            quote = character
        elif not quote and character == "#" and (at == 0 or value[at - 1].isspace()):
            value = value[:at].rstrip()
            break
    is_wrapped = value[:1] in ("'", '"') and value[1:].find(value[0]) == len(value) - 2 >= 0
    return value[1:-1] if is_wrapped else value


def put(path: str, key: str, value: str | None) -> None:
    """Set one key, or with None remove it, and keep every other line."""
    lines = [line for line in _lines(path) if (parse_line(line) or ("",))[0] != key]
    if value is not None:
        lines.append(_line(key, value))
    files.write_whole(path, "".join(f"{line}\n" for line in lines), durable=True)


def _line(key: str, value: str) -> str:
    """With quotes only where the value would not be read back without them."""
    for line in (f"{key}={quote}{value}{quote}" for quote in ("", "'", '"')):
        if parse_line(line) == (key, value) and len(line.splitlines()) == 1:
            return line
    raise BadInput(f"that value of {key} cannot be written on one line: put the command in a script, and name that")


def _lines(path: str) -> list[str]:
    data = files.read_small(path)
    if data is None:
        if os.path.exists(path):
            raise BadInput(f"cannot read {path}: it must be a readable text file of under 1 MiB")
        return []
    return files.decode(data, path, errors="surrogateescape").splitlines()  # a comment may be in any encoding
