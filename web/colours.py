"""Code, cut into runs of one colour. Pygments runs in a process of its own.

Its patterns can take very long over a hostile text, and nothing can stop a thread that is inside one.
"""

import json
import subprocess
import sys
from functools import lru_cache
from itertools import groupby

LONGEST = 50_000  # characters
CPU_SECONDS = 2
KINDS = {
    "Comment": "comment",
    "Keyword": "keyword",
    "Operator.Word": "keyword",
    "Literal.String": "string",
    "Literal.Number": "number",
    **dict.fromkeys(("Name.Function", "Name.Class", "Name.Tag", "Name.Builtin", "Name.Decorator"), "title"),
}


def runs(language: str, code: str) -> list[list[str]]:
    """Pairs of a kind and a text, which add up to the code. There are none if it cannot be coloured."""
    return _from_a_process(language[:40], code) if len(code) <= LONGEST else []


@lru_cache(maxsize=128)
def _from_a_process(language: str, code: str) -> list[list[str]]:
    asked = json.dumps([language, code, CPU_SECONDS])
    done = subprocess.run([sys.executable, "-P", __file__], input=asked, capture_output=True, text=True, check=False)
    found: list[list[str]] = json.loads(done.stdout) if done.returncode == 0 else []
    return found if "".join(text for _, text in found) == code else []


def _kind(token: object) -> str:
    return next((kind for name, kind in KINDS.items() if str(token).startswith(f"Token.{name}")), "")


if __name__ == "__main__":
    import signal

    from pygments.lexers import get_lexer_by_name

    name, source, seconds = json.load(sys.stdin)
    signal.setitimer(signal.ITIMER_PROF, seconds)  # its signal ends the process
    tokens = get_lexer_by_name(name, stripnl=False).get_tokens(source + "\n")  # a lexer wants whole lines
    pairs = [[kind, "".join(text for _, text in alike)] for kind, alike in groupby(tokens, lambda each: _kind(each[0]))]
    pairs[-1][1] = pairs[-1][1].removesuffix("\n")
    json.dump(pairs, sys.stdout)
