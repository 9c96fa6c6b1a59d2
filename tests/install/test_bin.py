"""bin/ serves a checkout, and the console scripts an install. They must be the same 22 commands."""

import configparser
import os
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from tests.support import BIN, run
from valxos import __version__
from valxos.commands import checkout

ROOT = Path(__file__).parents[2]


def test_bin_holds_exactly_the_console_scripts():
    (setup := configparser.ConfigParser()).read(ROOT / "setup.cfg")
    scripts = dict(line.split(" = ") for line in setup["options.entry_points"]["console_scripts"].strip().splitlines())
    assert sorted(os.listdir(ROOT / "bin")) == sorted(scripts) and len(scripts) == 22
    assert all(scripts[name] == scripts[name.replace("cc2cc-", "valxos-")] for name in scripts)
    assert len({(path.read_bytes(), os.access(path, os.X_OK)) for path in (ROOT / "bin").iterdir()}) == 1


@pytest.fixture
def scripts(home, write):
    """bin/ in a checkout whose .venv is ready, and stands for this one: making it needs the package index."""
    root = home / "my checkout"
    shutil.copytree(ROOT / "bin", root / "bin")
    write(root / "valxos/commands/checkout.sh", (ROOT / "valxos/commands/checkout.sh").read_text())
    os.utime(write(root / "setup.cfg", ""), (0, 0))
    write(root / ".venv/ready", f"{root}\n")
    write(root / ".venv/bin/python", f'#!/bin/sh\nexec {shlex.quote(sys.executable)} "$@"\n').chmod(0o755)
    shutil.copy(BIN / "valxos-send", root / ".venv/bin")
    return root / "bin"


@pytest.mark.parametrize("way", ["PATH", "symlink", "relative symlink"])
def test_a_script_runs_from_any_folder_even_one_with_a_package_of_our_name(scripts, write, way):
    folder = write("a café/valxos/__init__.py", "raise SystemExit('taken over')").parents[1]
    env, command = {"PATH": f"{scripts}:/usr/bin:/bin", "PYTHONPATH": folder}, "valxos-send"
    if way != "PATH":
        script, command = scripts / "valxos-send", "./post"
        (folder / command).symlink_to(script if way == "symlink" else os.path.relpath(script, folder))
    assert __version__ in run(command, "--version", env=env, cwd=folder).out
    assert run(command, "--to", "bo", "two  words", who="ada", env=env, cwd=folder).json["sent"]


def test_with_no_good_python_the_checkout_says_how_to_get_one(home, monkeypatch):
    monkeypatch.setattr(checkout, "IS_GOOD", "raise SystemExit(1)")
    with pytest.raises(SystemExit, match="brew install python"):
        checkout.main(str(home))
    assert not (home / ".venv").exists()


def test_every_dependency_has_an_upper_limit_and_one_below_version_one_a_close_one():
    (setup := configparser.ConfigParser()).read(ROOT / "setup.cfg")
    for line in setup["options"]["install_requires"].strip().splitlines():
        assert "<" in line and not line.endswith("<1"), line
