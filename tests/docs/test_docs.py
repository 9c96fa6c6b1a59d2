"""The docs say what the code does."""

import re

import pytest

from tests.docs import reference
from tests.support import run
from valxos.host.settings import TIMINGS
from valxos.model.schedule import Rules

ROOT = reference.DOCS.parent
PAGES = [*ROOT.glob("*.md"), *reference.DOCS.glob("*.md")]


def test_the_reference_pages_are_current():
    stale = [path.name for path, text in reference.pages() if path.read_text() != text]
    assert stale == [], "run: .venv/bin/python -m tests.docs.reference"


def test_every_timing_is_documented_with_its_default():
    documented = re.findall(r"^\| `VALXOS_(\w+)` \| (\d+) \|", (reference.DOCS / "settings.md").read_text(), re.M)
    assert documented == [(name, str(getattr(Rules, field) // unit)) for field, (name, unit, _) in TIMINGS.items()]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


@pytest.mark.parametrize("page", ["docs/addressing.md", "docs/conversations.md", "docs/tasks.md", "README.md"])
def test_the_examples_run(page, session):
    for session_id in ("7c1e09aa-0000", "52b0c1de-0000"):
        session("api", session_id=session_id).seat()
    lines = "".join(re.findall(r"```sh\n(.*?)```", (ROOT / page).read_text(), re.S)).splitlines()
    # Those that install, or run until stopped, have tests of their own.
    examples = [
        line for line in lines if re.match(r"(VALXOS_SELF=\w+ )?(bin/)?valxos-(?!messenger (up|install))", line)
    ]
    assert len(examples) >= 3
    for example in examples:
        run("sh", "-c", example.replace("bin/", ""))
