"""Each test in this folder is marked `real`, and runs in namespaces of its own."""

import os
from pathlib import Path
from unittest import mock

import pytest

from tests.rigs import Rig, isolation, relay

HERE = Path(__file__).parent


@pytest.fixture
def rig(home):
    rig = Rig()
    # Product code that the test calls directly then sees the same home as the sessions.
    with mock.patch.dict(os.environ, rig.env, clear=True):
        yield rig
    rig.model.check()


def pytest_itemcollected(item):
    item.add_marker(pytest.mark.real)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_protocol(item):
    # Unlike the other hooks here, this one is called for the tests of every folder.
    if item.path.is_relative_to(HERE) and not isolation.inside():
        relay.run_inside(item)
        return True
    return None


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.failed and (rig := (item.funcargs or {}).get("rig")):
        report.sections += rig.evidence()
    return report
