"""Every example of the manual prints what its page says."""

import re
import shutil

import pytest

from tests.docs.examples import BLOCK, Reading
from tests.docs.reference import DOCS

ROOT = DOCS.parent
# The fleet's nodes need fixed ports, so tests/real/test_fleet.py runs that page. The benchmark has its own tests.
TRIED_ELSEWHERE = {"fleet.md", "performance.md"}
PAGES = [page for page in (ROOT / "README.md", *sorted(DOCS.rglob("*.md"))) if page.name not in TRIED_ELSEWHERE]
WITH_EXAMPLES = [page for page in PAGES if re.search(r"^```(console|pycon)", page.read_text(), re.M)]


def case(page):
    marks = [pytest.mark.slow]
    if page.parent.name == "how-to":  # most start several servers, so they are left to `tests/run --all`
        marks.append(pytest.mark.real)
    if "\n$ curl " in page.read_text():
        marks.append(pytest.mark.skipif(not shutil.which("curl"), reason="needs curl"))
    return pytest.param(page, id=page.stem, marks=marks)


@pytest.mark.parametrize("page", [case(page) for page in WITH_EXAMPLES])
def test_the_examples_print_what_the_page_says(page):
    with Reading(page) as reading:
        reading.run()


def test_no_example_is_in_a_block_that_is_not_run():
    idle = [
        block["text"]
        for page in PAGES
        for block in BLOCK.finditer(page.read_text())
        if block["language"] in ("sh", "bash", "py", "python") and "title=" not in block["options"]
    ]
    assert [text for text in idle if "valxos" in text and "tests/run" not in text] == []


@pytest.mark.parametrize(
    "example",
    [
        "console\n$ echo one\ntwo\n",
        "console\n$ echo unmentioned\n",
        "console\n$ false\n",
        "console\n$ echo msg-00000001\nmsg-aaaaaaaa\n$ echo msg-00000002\nmsg-aaaaaaaa\n",
        "pycon\n>>> 1 + 1\n3\n",
    ],
)
def test_a_wrong_example_fails(home, example):
    (home / "page.md").write_text(f"```{example}```\n")
    with pytest.raises(AssertionError), Reading(home / "page.md") as reading:
        reading.run()
