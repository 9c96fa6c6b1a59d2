"""The docs say what the code does."""

import re

import pytest

from tests.docs import meanings, reference

ROOT = reference.DOCS.parent
PAGES = [*ROOT.glob("*.md"), *reference.DOCS.rglob("*.md")]


def test_the_reference_pages_are_current():
    stale = [path.name for path, text in reference.pages() if path.read_text() != text]
    assert stale == [], "run: .venv/bin/python -m tests.docs.reference"


def test_every_setting_parameter_and_field_is_described():
    blank = [row for _, text in reference.pages() for row in re.findall(rf"^.*{reference.UNDESCRIBED}.*", text, re.M)]
    assert blank == [], "describe them in tests/docs/meanings.py, or in a comment or docstring of the Python API"


def test_nothing_is_described_that_does_not_exist():
    source = "".join(path.read_text() for folder in ("valxos", "web") for path in (ROOT / folder).rglob("*.py"))
    assert [name for name in meanings.SETTINGS if name not in source] == []


def test_the_index_leads_to_every_page():
    index = (reference.DOCS / "README.md").read_text()
    pages = [str(page.relative_to(reference.DOCS)) for page in reference.DOCS.rglob("*.md")]
    assert [page for page in pages if f"]({page})" not in index] == ["README.md"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
