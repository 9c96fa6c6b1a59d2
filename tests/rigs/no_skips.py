"""A pytest plugin that fails skipped tests, so that a missing client cannot pass for a working one."""

import pytest


@pytest.hookimpl(wrapper=True)
def pytest_runtest_logreport(report):
    _fail_if_skipped(report)
    return (yield)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    report = yield
    _fail_if_skipped(report)
    return report


def _fail_if_skipped(report):
    if report.skipped and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"No test may be skipped in this run. {report.longrepr[2]}"
