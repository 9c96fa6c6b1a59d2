"""The tools of `mcp --brief` in this process, where the clock can move. One test drives the real server."""

import asyncio

import pytest

from tests.support import acts, run
from valxos.guichet import brief_catalogue, catalogue
from valxos.guichet.brief import BriefCall
from valxos.harnesses.base import Harness
from valxos.model.peer import Caller
from valxos.store import peers


@pytest.fixture
def call(office):
    """`call(who, tool, **arguments)` gives the text. `meanwhile` runs once a wait has begun."""

    async def no_progress(*_):
        pass

    def call(who, tool, /, meanwhile=None, **arguments):
        chair = getattr(who, "chair", None)
        caller = Caller.at(peers.reread(office.db, chair)) if chair else who
        given = catalogue.checked(tool, arguments, brief_catalogue.TOOLS)

        async def run_it():
            if meanwhile:
                asyncio.get_running_loop().call_soon(meanwhile)
            return await getattr(
                BriefCall(acts.clerk(office, caller), given, no_progress, Harness.result_budget), tool
            )()

        (text,) = asyncio.run(run_it()).texts
        return text

    return call


@pytest.fixture
def at_work(office, session):
    """A session in the middle of a turn. Its `.caller` is who it is, and `.chair` its chair."""

    def start(*arguments, **options):
        started = session(*arguments, **options)
        started.caller = started.seat(office)
        started.chair = started.caller.chair
        started.greeting = acts.hook(office, started, "SessionStart")
        acts.hook(office, started, "UserPromptSubmit", prompt="typed")
        return started

    return start


@pytest.fixture
def repository(home):
    """`repository("shop", "api")` gives the folders of the repository and of its worktrees."""

    def make(name, *worktrees):
        git = ("git", "-c", "user.name=T", "-c", "user.email=t@example.invalid", "-C", home / name / name)
        run("git", "init", "-q", home / name / name)
        run(*git, "commit", "-q", "--allow-empty", "-m", "Start")
        for each in worktrees:
            run(*git, "worktree", "add", "-q", home / name / each)
        return [home / name / each for each in (name, *worktrees)]

    return make
