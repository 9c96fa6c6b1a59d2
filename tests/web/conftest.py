import os
import shutil

import pytest

from tests.web.doors import Door, Stream


@pytest.fixture
def open_door(cleanup):
    def start(**env):
        started = Door(**env)
        cleanup(started.close)
        return started

    return start


@pytest.fixture
def door(open_door):
    return open_door()


@pytest.fixture
def stream(cleanup):
    def start(*arguments):
        started = Stream(*arguments)
        cleanup(started.close)
        return started

    return start


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    from playwright.sync_api import sync_playwright  # the plain suite is installed without it

    program = shutil.which("chromium")
    assert program, "put chromium on the PATH; `tests/run --all` installs it"
    env = {"PATH": os.environ["PATH"], "HOME": str(tmp_path_factory.mktemp("chromium"))}
    with sync_playwright() as playwright:
        rules = "--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=program, env=env, args=[rules])


@pytest.fixture
def expect():
    from playwright.sync_api import expect

    expect.set_options(timeout=60_000)
    return expect


@pytest.fixture
def tab(chromium):
    """A browser tab. A script error, or anything that the content policy had to block, fails the test."""
    context = chromium.new_context(viewport={"width": 1400, "height": 900})
    faults = []
    context.on("weberror", lambda error: faults.append(str(error.error)))
    context.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    yield context.new_page()
    context.close()
    assert faults == []


@pytest.fixture
def page(door, tab, expect):
    """Signed in, on My mail."""
    tab.goto(door.link())
    expect(tab.get_by_text("Your pigeonhole is empty")).to_be_visible()
    return tab
