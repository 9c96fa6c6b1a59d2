"""A letter's text as a tree of plain nodes, which the page builds with DOM calls. No HTML is read or made.

A node is a string, or {"tag": …, "children": […]}. Agents also send what only looks like Markdown, so a mark stays
wherever it may be meant. A text that would lose characters, or takes long to parse, is given as it was typed.
"""

import re
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from valxos.model.record import Json

Node = str | Json

LONGEST_PARSED, LONGEST_REMEMBERED = 100_000, 10_000  # characters
MOST_TOKENS = 20_000  # a table of a few lines can ask for far more cells than it has characters
SECONDS, SECONDS_A_CHARACTER = 0.15, 1e-5  # of CPU time

_MARKS = " \t\n#*_`~>|-+:[]()<.\"'\\"  # all that drawing may take away
_DIFF_START = re.compile(r"diff -\S+ \S|--- \S.*\n\+\+\+ \S|@@ -\d+(,\d+)? \+\d")
_DIFF_LINE = re.compile(r"[-+ @\\]|$|(diff|index|new|old|deleted|similarity|rename|copy|Binary|Only in) ")
_LOG_START = re.compile(
    r"(\[?(\d{4}[-/]\d\d[-/]\d\d[T ]|[A-Z][a-z]{2} +\d+ )?\d\d:\d\d:\d\d|\[?(TRACE|DEBUG|INFO|WARN(ING)?|ERROR|FATAL)\b"
    r"|Traceback \(|commit [0-9a-f]{40}|\$ \S|={5}|[{\[]$).*\n.",
    re.MULTILINE,
)


class _TooSlow(Exception):
    pass


def tree(text: str) -> list[Node]:
    if len(text) > LONGEST_PARSED:
        return [_as_typed(text)]
    draw = _remembered if len(text) <= LONGEST_REMEMBERED else _drawn
    return draw(text) or [_as_typed(text)]


@lru_cache(maxsize=256)
def _remembered(text: str) -> list[Node] | None:
    """The page asks for the same excerpts again at each change in the office."""
    return _drawn(text)


def _drawn(text: str) -> list[Node] | None:
    try:
        tokens = _PARSER.parse(text, {"deadline": time.thread_time() + SECONDS + SECONDS_A_CHARACTER * len(text)})
    except _TooSlow:
        return None
    if sum(1 + len(token.children or ()) for token in tokens) > MOST_TOKENS:
        return None
    nodes = _nodes(iter(tokens))
    lost = Counter(text) - Counter("".join(words(nodes)))
    return None if lost.keys() - set(_MARKS) else nodes


def words(nodes: Sequence[Node]) -> Iterator[str]:
    """All the text that the page will show for these nodes."""
    for node in nodes:
        if isinstance(node, str):
            yield node
        else:
            yield from (node.get(key, "") for key in ("label", "number", "address"))
            yield from words(node["children"])


def _as_typed(text: str) -> Json:
    return {"tag": "pre", "label": "diff" if _DIFF_START.match(text) else "text", "children": [text]}


def _nodes(tokens: Iterator[Token]) -> list[Node]:
    """Up to the token that closes the present level."""
    nodes: list[Node] = []
    for token in tokens:
        if token.nesting < 0:
            break
        before = nodes[-1] if nodes and isinstance(nodes[-1], str) else " "
        in_a_word = not (before[-1].isspace() or before[-1] in '(["“')
        nodes += filter(None, _meaning(token, _nodes(tokens) if token.nesting else [], in_a_word=in_a_word))
    return nodes


def _meaning(token: Token, children: list[Node], *, in_a_word: bool) -> list[Node]:
    mark = token.markup
    match token.type:
        case "inline":
            return _nodes(iter(token.children or ()))
        case "text":
            return [token.content]
        case "text_special":  # the backslash may belong to a path or a pattern
            return [mark]
        case "fence" | "code_block":
            return [{"tag": "pre", "label": token.info.strip(), "children": [token.content.removesuffix("\n")]}]
        case "code_inline":  # now=`date`
            return [{"tag": "code", "children": [f"{mark}{token.content}{mark}" if in_a_word else token.content]}]
        case "em_open" | "strong_open" | "s_open" if in_a_word or "_" in mark:  # 2*3*4, __init__
            return [mark, *children, mark]
        case "link_open":
            title = f' "{token.attrs["title"]}"' if "title" in token.attrs else ""
            return [{"tag": "a", "address": token.attrs["href"], "children": children}, title]
        case "list_item_open":  # each keeps the number that it was given
            return [{"tag": "li", "number": token.info, "children": children}]
        case "th_open" | "td_open":
            side = str(token.attrs.get("style", "")).removeprefix("text-align:")
            return [{"tag": token.tag, "side": side, "children": children}]
    return [{"tag": token.tag, "children": children}]


def _unfenced(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A block rule: a diff, a log or a script that came with no fence is treated as if it had one."""

    def line(number: int) -> str:
        return state.src[state.bMarks[number] : state.eMarks[number]]

    opening, stop = f"{line(start)}\n{line(start + 1)}", start + 1
    if _DIFF_START.match(opening):
        label = "diff"
        while stop < end and _DIFF_LINE.match(line(stop)):
            stop += 1
    elif _LOG_START.match(opening):
        label = "log"
        while stop < end and line(stop):
            stop += 1
    elif opening.startswith("#!/"):
        label, stop = "script", end
    else:
        return False
    if not silent:
        token = state.push("fence", "code", 0)
        token.info, token.content = label, "\n".join(map(line, range(start, stop))).rstrip("\n")
        state.line = stop
    return True


def _continuation(state: StateInline, silent: bool) -> bool:
    """An inline rule: a backslash that ends a line is a shell's, and the next line keeps its indent."""
    if not state.src.startswith("\\\n", state.pos):
        return False
    state.pending += "" if silent else "\\"
    state.pos += 1
    return True


def _watch_clock(state: StateBlock | StateInline, *_: object) -> bool:
    """A rule that never matches. The parser tries it at every step."""
    if time.thread_time() > state.env["deadline"]:
        raise _TooSlow
    return False


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return url.lower().startswith(("http://", "https://", "mailto:"))

    def normalizeLink(self, url: str) -> str:
        return url

    def normalizeLinkText(self, link: str) -> str:
        return link


# With no rule for them, HTML, entities, references and line breaks stay as typed, and an image is a link.
_PARSER = _Parser("js-default", {"maxNesting": 20})
_PARSER.disable(["entity", "image", "lheading", "newline", "reference", "text_join"])
_PARSER.block.ruler.before("table", "clock", _watch_clock, {"alt": ["paragraph", "blockquote"]})
_PARSER.block.ruler.after("clock", "unfenced", _unfenced, {"alt": ["paragraph"]})
_PARSER.inline.ruler.before("text", "clock", _watch_clock)
_PARSER.inline.ruler.before("escape", "continuation", _continuation)
_PARSER.parse("*ready*", {"deadline": float("inf")})  # it arranges its rules at first use, which threads must not share
