import pytest

from tests.overlaps.agents import Agent
from tests.support.repository import NUMBERED, Tree


@pytest.fixture
def main(home):
    return Tree.create(home / "shop", {"app.py": NUMBERED, "lib/util.py": "one\ntwo\n", ".gitignore": ".env\n"})


@pytest.fixture
def side(main):
    return main.worktree("side")


@pytest.fixture
def seated(session):
    """Starts a session in a worktree, past its first hook: `seated("api", tree)`."""
    return lambda name, tree, **options: Agent(session(name, cwd=tree.root, **options), tree)
