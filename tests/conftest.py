"""Every test gets an empty environment and a throw-away home, so none can find a real session."""

import os
import shutil
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from unittest import mock

import pytest

from tests import support
from valxos.host.settings import Settings
from valxos.office import Office


@pytest.fixture(autouse=True)
def home():
    # Not tmp_path: a stand-in session's socket address must stay short.
    folder = Path(tempfile.mkdtemp(prefix="vx-")).resolve()
    for name in ("run", "tmp"):
        (folder / name).mkdir(mode=0o700)
    environment = {
        "PATH": f"{Path(sys.executable).parent}:/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin",
        "LANG": "C.UTF-8",
        "HOME": str(folder),
        "XDG_RUNTIME_DIR": str(folder / "run"),
        "TMPDIR": str(folder / "tmp"),
    }
    with mock.patch.dict(os.environ, environment, clear=True):
        yield folder
    shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture
def clock():
    return support.Clock()


@pytest.fixture
def office(home, clock):
    """The default office of the scratch home, open in this process, on a clock that stands still."""
    with Office(Settings(), clock) as office:
        yield office


@pytest.fixture
def cleanup(home):
    with ExitStack() as stack:
        yield stack.callback


@pytest.fixture
def session(cleanup):
    """Starts stand-in sessions: `session("api")`."""

    def start(*arguments, **options):
        started = support.Session(*arguments, **options)
        cleanup(started.kill)
        return started

    return start


@pytest.fixture
def guichet(cleanup):
    """Starts Guichets: `guichet(who="ada")` as a card, or `guichet(a_session)` as its child."""

    def start(session=None, *, brief=False, **options):
        command = ("valxos-messenger", "mcp", *(["--brief"] if brief else []))
        options = {"command": session.child(*command) if session else command, **options}
        if session:
            options = {"env": session.server_env(), "cwd": session.cwd, **options}
        started = support.Guichet(**options)
        cleanup(started.close)
        return started

    return start


@pytest.fixture
def spawn(cleanup):
    """Starts commands that run on, and ends them with the test."""

    def start(*command, **options):
        process = support.start(*command, **options)
        cleanup(process.__exit__, None, None, None)
        cleanup(process.kill)
        return process

    return start
