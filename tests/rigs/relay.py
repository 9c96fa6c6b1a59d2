"""Run one test in a second pytest inside new namespaces, and bring its reports back.

Namespaces for each test, rather than for the run, end each test's daemons with it and let one
pytest command mix these tests with others that need the network.
"""

import functools
import json
import os
import subprocess
import sys
import tempfile

import pytest

from . import isolation

LIMIT_SECONDS = 600  # a last resort: each wait in a test gives up sooner

_obstacle = functools.cache(isolation.obstacle)


def run_inside(item):
    item.ihook.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
    for report in _reports(item):
        item.ihook.pytest_runtest_logreport(report=report)
    item.ihook.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)


def _reports(item):
    if reason := _obstacle():
        return [_report(item, "skipped", (str(item.path), 0, reason))]
    config = item.config
    with tempfile.TemporaryFile("w+") as channel, tempfile.TemporaryFile("w+", errors="replace") as output:
        command = [sys.executable, "-m", "pytest", item.nodeid, "-qq", "--no-summary"]
        command += ["-p", "no:cacheprovider", "-p", __name__, f"--report-to={channel.fileno()}"]
        command += [f"--tb={config.option.tbstyle}", f"--capture={config.option.capture}"]
        shown = None if config.option.capture == "no" else output
        try:
            isolation.run(command, pass_fds=[channel.fileno()], stdout=shown, stderr=shown, timeout=LIMIT_SECONDS)
            trouble = "the pytest inside the namespaces ended early"
        except subprocess.TimeoutExpired:
            trouble = f"the test was ended after {LIMIT_SECONDS} s"
        channel.seek(0)
        reports = [_revive(config, json.loads(line)) for line in channel]
        if not reports or reports[-1].when != "teardown":
            output.seek(0)
            reports.append(_report(item, "failed", f"{trouble}\n{output.read()}"))
    return reports


def _report(item, outcome, why):
    return pytest.TestReport(item.nodeid, item.location, {}, outcome, why, "call")


def _revive(config, data):
    report = config.hook.pytest_report_from_serializable(config=config, data=data)
    if isinstance(report.longrepr, list):  # a skip's place and reason, which pytest wants as a tuple
        report.longrepr = tuple(report.longrepr)
    return report


# The rest is a plugin of the pytest inside.


def pytest_addoption(parser):
    parser.addoption("--report-to", type=int, help="file descriptor that takes each report as JSON")


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(item):
    report = yield
    data = item.config.hook.pytest_report_to_serializable(config=item.config, report=report)
    os.write(item.config.option.report_to, f"{json.dumps(data, default=str)}\n".encode())
    return report
