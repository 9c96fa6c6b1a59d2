"""A letter's text as a tree of nodes, and code as runs of colour."""

from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from valxos.model.quoting import visible
from valxos.web import bodies, colours

PIECES = [*"*_`~#>|-+[]()<!\\&=$ \n\n", "```", "1. ", "a", "é", "&lt;", "http://x.test", "|-|\n", "[a]: b", "@@ -1 +1"]


def shown(text):
    return "".join(bodies.words(bodies.tree(text)))


def block(label, text):
    return {"tag": "pre", "label": label, "children": [text]}


@pytest.mark.parametrize(
    "text",
    [
        "__init__.py and _private_",
        "2*3*4 and src/*/a/*.py",
        "now=`date`",
        r"C:\_tmp\*.log and \d+\.",
        "one \\\n    two",
        "&amp; <b>bold</b> <script>alert(1)</script>",
        "[x](javascript:alert(1)) [y](data:text/html,a) [z](/api/fil)",
        "[note]: http://x.test",
        "|a|\n|-|\n|1|a cell too many|",
        "> " * 30 + "deep",
    ],
)
def test_what_only_looks_like_markdown_stays_as_typed(text):
    assert shown(text).removeprefix("text") == text  # which is the label of a body given whole


@pytest.mark.parametrize(
    ("label", "text"),
    [
        ("diff", "diff --git a/x b/x\nindex 1..2\n--- a/x\n+++ b/x\n@@ -1 +1 @@\n-# *a*\n\n+ `b`\n\\ No newline"),
        ("diff", "--- old\n+++ new\n- item"),
        ("log", "10:00:00 *start*\n    # indented"),
        ("log", 'Traceback (most recent call last):\n  File "<stdin>", in __main__\nKeyError'),
        ("log", "$ ls *.py *.js\n- a.py"),
    ],
)
def test_a_diff_or_a_log_with_no_fence_is_set_apart_from_the_prose_around_it(label, text):
    before, found, after = bodies.tree(f"Look:\n{text}\n\nThanks.")
    assert (before["children"], found, after["children"]) == (["Look:"], block(label, text), ["Thanks."])


def test_a_list_keeps_its_numbers():
    (found,) = bodies.tree("3. a\n7. b")
    assert [item["number"] for item in found["children"]] == ["3", "7"]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
@pytest.mark.slow
def test_no_letter_digit_or_sign_is_ever_lost(text):
    lost = Counter(text) - Counter(shown(text))
    assert not [each for each in lost if each.isalnum() or each in "&=$@!/;"]


@pytest.mark.parametrize("text", ["|a" * 200 + "\n" + "|-" * 200 + "\n" + "x\n" * 200, "*a* " * 30_000])
def test_a_text_that_would_make_too_many_nodes_is_given_as_typed(text):
    assert bodies.tree(text) == [block("text", text)]


def test_a_text_that_runs_out_of_time_is_given_as_typed(monkeypatch):
    monkeypatch.setattr(bodies, "SECONDS", -1)
    assert bodies.tree("*too slow*") == [block("text", "*too slow*")]


def test_only_a_real_flag_may_be_spelt_in_hidden_letters():
    def flag(code):
        return "\U0001f3f4" + "".join(chr(0xE0000 + ord(each)) for each in f"{code}\x7f")

    assert all(visible(flag(code)) == flag(code) for code in ("gbeng", "gbsct", "gbwls"))
    assert visible(flag("obey"))[1:].isascii()


def test_runs_of_colour_add_up_to_the_code_or_there_are_none():
    code = "\nif x:\n\treturn 'é'  # why\n"
    runs = colours.runs("python", code)
    assert "".join(text for _, text in runs) == code and ["comment", "# why"] in runs
    assert colours.runs("no-such-language", code) == colours.runs("python", "x" * (colours.LONGEST + 1)) == []


def test_a_text_that_a_lexer_takes_too_long_over_goes_uncoloured(monkeypatch):
    monkeypatch.setattr(colours, "CPU_SECONDS", 0.01)
    assert colours.runs("java", "a " * 24_000) == []
