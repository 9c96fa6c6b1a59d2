"""The command line. It starts itself again inside the rigs' namespaces, where the rows run."""

import argparse
import importlib
import multiprocessing
import os
import pkgutil
import resource
import sys
import tempfile
import time
import traceback
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import valxos
from tests.rigs import install, isolation
from tests.rigs.clients.claude import Claude

from . import report
from .bench import Bench
from .rows import ROWS, UNTIMED
from .wheel import CACHE, VENV

HERE = Path(__file__).parent
FIRST = ("agents", "commands", "wake", "scale", "residents")  # the table's order; other modules follow


def main():
    options = _options()
    if not Path(valxos.__file__).resolve().is_relative_to(VENV.resolve()):
        sys.exit(f"valxos comes from {valxos.__file__}, not from the installed wheel: use tests/bench/run")
    return _measure(options) if isolation.inside() else _enter(options)


def _options():
    for name in (*FIRST, *(module.name for module in pkgutil.iter_modules([str(HERE)]))):
        importlib.import_module(f"{__package__}.{name}")
    listed = "\n".join(f"  {name:10}{(row.__doc__ or ' ').splitlines()[0]}" for name, row in ROWS.items())
    parser = argparse.ArgumentParser(
        prog="tests/bench/run",
        description="Print medians, ratios and targets. It exits 1 if a row fails, and 0 if one is only slow.",
        epilog=f"rows:\n{listed}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("rows", nargs="*", metavar="ROW", help="by default, all of them")
    parser.add_argument("--quick", action="store_true", help="few samples and small offices: a check, not a figure")
    parser.add_argument("--folder", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_intermixed_args()
    if unknown := [name for name in options.rows if name not in ROWS]:
        parser.error(f"there is no row {unknown[0]!r}: use {', '.join(ROWS)}")
    options.rows = options.rows or list(ROWS)
    return options


def _enter(options):
    if obstacle := isolation.obstacle():
        sys.exit(f"The benchmark {obstacle}")
    if {"wake", "words"} & set(options.rows) and not Claude.executable():
        install.main()
    warning = "\n**A quick run: few samples and small offices.**" if options.quick else ""
    print(f"{report.machine()}{warning}\n", flush=True)
    # Under the checkout, because the namespaces' own /tmp is memory, where a sync costs nothing.
    with tempfile.TemporaryDirectory(prefix="run-", dir=CACHE) as folder:
        return isolation.run([sys.executable, "-I", HERE / "start.py", *sys.argv[1:], "--folder", folder]).returncode


def _measure(options):
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 8192), most))  # each chair has a socket and a bell
    os.chdir(os.environ["HOME"])
    started = time.monotonic()
    print(report.HEAD, flush=True)
    verdicts = {name: _run(ROWS[name], options) for name in options.rows if name not in UNTIMED}
    with ProcessPoolExecutor(len(UNTIMED), multiprocessing.get_context("spawn")) as pool:
        running = {name: pool.submit(_run, ROWS[name], options) for name in options.rows if name in UNTIMED}
        verdicts |= {name: future.result() for name, future in running.items()}
    failed = [name for name, found in verdicts.items() if found is None]
    met = [each for found in verdicts.values() for each in found or ()]
    print(
        f"\n{met.count(True)} met, {met.count(False)} missed, in {time.monotonic() - started:.0f} s."
        + (f" Failed: {', '.join(failed)}." if failed else "")
    )
    return 1 if failed else 0


def _run(row, options):
    """Print a row's figures, once all its proofs have held. Gives whether each was met, or None if it failed."""
    name = row.__name__
    try:
        with Bench(options.folder / name, options.quick) as bench:
            figures = list(row(bench))
            bench.prove_untroubled()
    except Exception as error:  # the other rows still run
        traceback.print_exc()
        print(report.failure(name, error), flush=True)
        return None
    print("\n".join(report.line(name, figure) for figure in figures), flush=True)
    return [figure.met for figure in figures]
