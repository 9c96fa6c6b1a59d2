"""Changing JSON, or JSON with comments, in place: every character outside the change stays as it is.

Text that is not such JSON raises ValueError.
"""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, field
from typing import Any

_BLANK = re.compile(r"(?:\s+|//[^\n]*|/\*.*?\*/)*", re.DOTALL)
_INDENT = re.compile(r"^[ \t]+(?=\")", re.MULTILINE)
_CLOSERS = {"{": "}", "[": "]"}


@dataclass
class _Node:
    value: Any
    start: int
    end: int
    lead: int = 0  # where its key starts, or its value if it has none
    comma: int | None = None  # the one after it
    items: list[_Node] = field(default_factory=list)


def loads(text: str) -> Any:
    return _parse(text).value


def rewrite(text: str, wanted: Any) -> str:
    """The text, changed as little as need be to mean `wanted`."""
    while (root := _parse(text)).value != wanted:
        text = _step(text, root, wanted)
    return text


def _parse(text: str) -> _Node:
    root = _node(text, _skip(text, 0))
    if (end := _skip(text, root.end)) < len(text):
        raise json.JSONDecodeError("Extra data", text, end)
    return root


def _skip(text: str, at: int) -> int:
    blank = _BLANK.match(text, at)
    return blank.end() if blank else at


def _node(text: str, start: int) -> _Node:
    if (closer := _CLOSERS.get(text[start : start + 1])) is None:
        value, end = json.JSONDecoder().raw_decode(text, start)
        if value != value:
            raise json.JSONDecodeError("NaN is not JSON", text, start)
        return _Node(value, start, end)
    keys: list[str] = []
    items: list[_Node] = []
    at = _skip(text, start + 1)
    while not text.startswith(closer, at):
        if items and items[-1].comma is None:
            raise json.JSONDecodeError(f"Expecting ',' or '{closer}'", text, at)
        item = _node(text, _past_key(text, at, keys) if closer == "}" else at)
        item.lead, at = at, _skip(text, item.end)
        if text.startswith(",", at):
            item.comma, at = at, _skip(text, at + 1)
        items.append(item)
    values = [item.value for item in items]
    return _Node(dict(zip(keys, values, strict=True)) if closer == "}" else values, start, at + 1, items=items)


def _past_key(text: str, at: int, keys: list[str]) -> int:
    key = _node(text, at)
    colon = _skip(text, key.end)
    if not isinstance(key.value, str) or not text.startswith(":", colon):
        raise json.JSONDecodeError("Expecting a key and ':'", text, at)
    if key.value in keys:
        raise json.JSONDecodeError(f"The key {key.value!r} is there twice", text, at)
    keys.append(key.value)
    return _skip(text, colon + 1)


def _step(text: str, node: _Node, wanted: Any) -> str:
    """One edit towards `wanted`, which differs from what `node` holds."""
    if isinstance(node.value, dict) and isinstance(wanted, dict):
        for at, (key, value) in enumerate(node.value.items()):
            if key not in wanted:
                return _remove(text, node, at)
            if value != wanted[key]:
                return _step(text, node.items[at], wanted[key])
        key = next(key for key in wanted if key not in node.value)
        return _append(text, node, f"{json.dumps(key, ensure_ascii=False)}: ", wanted[key])
    if isinstance(node.value, list) and isinstance(wanted, list):
        for at, item in enumerate(node.items):
            if [item.value] != wanted[at : at + 1]:
                return _remove(text, node, at) if len(node.items) > len(wanted) else _step(text, item, wanted[at])
        return _append(text, node, "", wanted[len(node.items)])
    return text[: node.start] + _dump(text, wanted, _margin(text, node.start)) + text[node.end :]


def _append(text: str, node: _Node, key: str, value: Any) -> str:
    last, closer = node.items[-1] if node.items else None, node.end - 1
    if last and "\n" not in text[node.start : last.lead]:
        return f"{text[: last.end]}, {key}{json.dumps(value, ensure_ascii=False)}{text[last.end :]}"
    at, outer = len(text[:closer].rstrip()), _margin(text, node.start)  # after any comment
    margin = _margin(text, last.lead) if last else outer + _unit(text)
    line = f"\n{margin}{key}{_dump(text, value, margin)}"
    if last is None:
        return f"{text[:at]}{line}\n{outer}{text[closer:]}"
    if last.comma is not None:
        return f"{text[:at]}{line},{text[at:]}"
    return f"{text[: last.end]},{text[last.end : at]}{line}{text[at:]}"


def _remove(text: str, node: _Node, at: int) -> str:
    item = node.items[at]
    start, end = len(text[: item.lead].rstrip()), item.end if item.comma is None else item.comma + 1
    if text[end : end + 1] != "\n" and "\n" in text[start : item.lead]:
        start = item.lead  # the line goes on, and must not be joined to a comment above it
    before, after = text[:start], text[end:]
    if item.comma is None and at and (comma := node.items[at - 1].comma) is not None:
        before = before[:comma] + before[comma + 1 :]
    if len(before) == node.start + 1 and after.lstrip()[:1] in "]}":
        after = after.lstrip()
    return before + after


def _dump(text: str, value: Any, margin: str) -> str:
    return json.dumps(value, indent=_unit(text), ensure_ascii=False).replace("\n", f"\n{margin}")


def _unit(text: str) -> str:
    found = _INDENT.search(text)
    return found[0] if found else "  "


def _margin(text: str, at: int) -> str:
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip(" \t"))]
