"""Values that other programs wrote, and that nothing ever checked."""

import json
from datetime import UTC, datetime, timedelta

from ...model.record import Json

_YEAR_2001, _YEAR_3000 = 10**12, 32_503_680_000_000
_EPOCH, _MILLISECOND = datetime.fromtimestamp(0, UTC), timedelta(milliseconds=1)


def text(value: object) -> str:
    """Text that SQLite can store, whatever it was."""
    if isinstance(value, str) and value.isascii():
        return value
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return "" if value is None else str(value).encode(errors="replace").decode()


def line(value: object) -> str | None:
    return text(value).strip() or None


def moment(value: object) -> int | None:
    """Epoch milliseconds from ISO 8601 (UTC unless it says otherwise) or from an epoch number; else None."""
    written = text(value).strip()
    try:
        if written.replace(".", "", 1).isdecimal():
            at = float(written) * (1 if float(written) >= _YEAR_2001 else 1000)
        else:
            found = datetime.fromisoformat(written.upper().removesuffix(" UTC"))
            at = ((found if found.tzinfo else found.replace(tzinfo=UTC)) - _EPOCH) // _MILLISECOND
    except ValueError:
        return None
    return int(at) if _YEAR_2001 <= at < _YEAR_3000 else None


def parsed(value: object) -> object:
    """JSON text as its value; any other text as it is."""
    try:
        return json.loads(text(value), parse_constant=str)
    except (ValueError, RecursionError):
        return text(value)


def as_raw(own: object, column: str, kept: Json) -> str | None:
    """A row's own JSON column as it was; or, if there is more to keep, all of it in one object."""
    if not kept:
        return text(own) or None
    return json.dumps({**({column: parsed(own)} if own else {}), **kept}, default=text)
