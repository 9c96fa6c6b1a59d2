import pytest

from tests.support import acts
from tests.support.repository import NUMBERED, Tree
from valxos.host.settings import Settings
from valxos.office import Office


@pytest.fixture
def main(home):
    return Tree.create(home / "shop", {"app.py": NUMBERED, "lib/util.py": "one\ntwo\n", ".gitignore": ".env\n"})


@pytest.fixture
def side(main):
    return main.worktree("side")


@pytest.fixture
def seated(session):
    """Starts a session in a worktree, past its first hook: `seated("api", tree)`."""

    def start(name, tree, **options):
        started = session(name, cwd=tree.root, **options)
        with Office(Settings()) as office:
            acts.hook(office, started, "SessionStart")
        return started

    return start
