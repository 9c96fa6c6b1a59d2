"""Small pieces of wording. Views also take from here what makes untrusted text safe to show."""

import time

from ..model.letter import Letter
from ..model.quoting import WHOLE_ID as WHOLE_ID
from ..model.quoting import as_json as as_json
from ..model.quoting import clipped as clipped
from ..model.quoting import defused as defused
from ..model.quoting import one_line as one_line
from ..model.quoting import quoted as quoted
from ..model.quoting import token as token
from ..model.quoting import tokens as tokens
from ..model.quoting import visible as visible


def excerpt(letter: Letter, limit: int = 200) -> str:
    """For a person: its subject and the start of its body. It has yet to be made `one_line`."""
    start = clipped(" ".join(letter.body.split(maxsplit=limit)[:limit]), limit)
    return f"[{clipped(letter.subject, 60)}] {start}" if letter.subject else start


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
