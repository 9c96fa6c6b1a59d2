"""The recorded files, and what it means for an answer to hold all that a recorded one did."""

import json
from pathlib import Path

RECORDED = Path(__file__).with_name("recorded")
# Programs branch on these keys' values, so the values are kept too.
CODES = {"refus", "etat", "state", "event", "mode", "priority", "msg_type", "protocol"}
CODES_OR_WORDS = {"error", "raison", "motif", "dernier_motif", "reason"}  # words have spaces, and may change
_TYPES = {type(None): "null", bool: "boolean", int: "number", float: "number", str: "string"}


def recorded(name):
    return json.loads((RECORDED / f"{name}.json").read_text(encoding="utf-8"))


def shape(value, key=None):
    """Each value becomes the name of its type, or "=" and a code. A list keeps one item of each kind."""
    if isinstance(value, dict):
        return {name: shape(each, name) for name, each in value.items()}
    if isinstance(value, list):
        kinds = []
        for kind in map(shape, value):
            if lacks(kinds, [kind]):
                kinds = [each for each in kinds if lacks(kind, each)] + [kind]
        return kinds
    is_code = key in CODES or (key in CODES_OR_WORDS and " " not in str(value))
    return f"={value}" if is_code and type(value) in (str, int) else _TYPES[type(value)]


def lacks(found, promised, at=""):
    """One line for each part of `promised` that is not in `found`, which may have more keys and more items."""
    if isinstance(promised, dict) and isinstance(found, dict):
        return [
            line
            for key, each in promised.items()
            for line in (lacks(found[key], each, f"{at}/{key}") if key in found else [f"{at}/{key} is gone"])
        ]
    if isinstance(promised, list) and isinstance(found, list):
        gone = [f"{at} is empty"]
        nearest = (min((lacks(item, each, f"{at}[]") for item in found), key=len, default=gone) for each in promised)
        return list(dict.fromkeys(line for lines in nearest for line in lines))
    same = type(found) is type(promised) and found == promised
    return [] if same else [f"{at} was {promised!r:.200}, and is {found!r:.200}"]


def assert_holds(found, promised):
    __tracebackhide__ = True
    lost = lacks(found, promised)
    assert not lost, "\n".join(["The release offered more:", *lost])
