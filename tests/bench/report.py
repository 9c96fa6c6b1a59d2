"""The Markdown that the benchmark prints."""

import os
import platform
import re
import sqlite3
import statistics
import subprocess
from importlib.metadata import version
from pathlib import Path

import psutil

from .rows import median
from .wheel import CACHE, CHECKOUT

HEAD = "| Row | Measure | Median (quartiles) | Beside | Ratio | Target | |\n|---|---|---|---|---|---|---|"


def machine():
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    disk = _output("findmnt", "--noheadings", "--output", "FSTYPE", "--target", CACHE)
    commit = _output("git", "-C", CHECKOUT, "describe", "--always", "--dirty")
    return (
        f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} cores, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB, {disk}, Linux {platform.release()}; "
        f"load average {os.getloadavg()[0]:.1f} at the start.\n"
        f"VALXOS Messenger {version('valxos-messenger')} ({commit or 'no commit'}) as a wheel, "
        f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}, mcp {version('mcp')}, "
        f"hcom {version('hcom')}."
    )


def line(name, figure):
    relative = figure.theirs is not None
    sign, bound = ("≤", figure.at_most) if figure.at_least is None else ("≥", figure.at_least)
    return _cells(
        name,
        figure.measure,
        f"{_number(median(figure.ours))} {figure.unit}{_quartiles(figure.ours)}",
        f"{figure.against}: {_number(median(figure.theirs))} {figure.unit}" if relative else "",
        f"{figure.score:.2f} ×" if relative else "",
        "" if bound is None else f"{sign} {bound:,g} {'×' if relative else figure.unit}",
        {True: "met", False: "**MISSED**", None: ""}[figure.met],
    )


def failure(name, error):
    return _cells(name, " ".join(str(error).replace("|", "/").split())[:120], "", "", "", "", "**FAILED**")


def _quartiles(samples):
    if not isinstance(samples, list) or len(samples) < 4:
        return ""
    low, _, high = statistics.quantiles(samples)
    return f" ({_number(low)} to {_number(high)})"


def _number(value):
    return f"{value:,.{0 if abs(value) >= 100 else 1 if abs(value) >= 10 else 2}f}"


def _cells(*cells):
    return f"| {' | '.join(cells)} |"


def _output(*command):
    return subprocess.run(command, capture_output=True, text=True).stdout.strip()
