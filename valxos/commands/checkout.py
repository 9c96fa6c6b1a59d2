"""Make a checkout's .venv: `python3 checkout.py ROOT [EXTRA]`.

It runs before anything is installed, perhaps on a Python that is too old, so it imports nothing of
ours. It writes only to stderr, because its caller's stdout may be JSON or the MCP protocol.
"""

from __future__ import annotations

import fcntl
import os
import re
import subprocess
import sys
from pathlib import Path

IS_GOOD = "import sys, venv, ensurepip; sys.exit(sys.version_info < (3, 11))"
USUAL_FOLDERS = ("/opt/homebrew/bin", "/usr/local/bin", "~/.local/bin")  # Homebrew's and uv's, even if not on PATH
NO_PYTHON = """VALXOS Messenger needs Python 3.11 or later, with its venv module, and found none. To get one:
  macOS           brew install python
  Debian, Ubuntu  sudo apt install python3-venv (on Ubuntu 22.04, python3.11-venv)
  anywhere        uv python install 3.13"""


def prepare(root: Path, extra: str = "") -> None:
    venv = root / ".venv"
    base, wanted = venv / "ready", venv / (f"ready-{extra}" if extra else "ready")
    made_here = base.exists() and base.read_text() == f"{root}\n" and (venv / "bin/python").exists()
    if made_here and wanted.exists() and wanted.stat().st_mtime > (root / "setup.cfg").stat().st_mtime:
        return
    python = "" if made_here else _good_python()
    print(f"VALXOS Messenger: installing into {venv} (needed once)", file=sys.stderr)
    if not made_here:
        _run(python, "-m", "venv", "--clear", str(venv))
    # "compat" is a plain path entry. The default import hook would double each command's start-up.
    target = f"{root}[{extra}]" if extra else str(root)
    pip = (str(venv / "bin/python"), "-m", "pip", "--quiet", "--disable-pip-version-check")
    _run(*pip, "install", "--config-settings", "editable_mode=compat", "--editable", target)
    for stamp in {base, wanted}:
        stamp.write_text(f"{root}\n")


def _good_python() -> str:
    """This one if it will do; or else the newest that lies beside it, such as `python3.13`."""
    folders = [Path(os.path.expanduser(each)) for each in (*os.get_exec_path(), *USUAL_FOLDERS)]
    found = [path for folder in folders if folder.is_absolute() for path in folder.glob("python3*")]
    others = [str(path) for path in found if re.fullmatch(r"python3(\.\d\d)?", path.name) and os.access(path, os.X_OK)]
    for python in (sys.executable, *sorted(others, key=os.path.basename, reverse=True)):
        if subprocess.run([python, "-I", "-c", IS_GOOD], stdin=subprocess.DEVNULL, capture_output=True).returncode == 0:
            return python
    sys.exit(NO_PYTHON)


def _run(*command: str) -> None:
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{done.stdout}{done.stderr}VALXOS Messenger: `{' '.join(command)}` failed, as shown above")


def main(root: str, extra: str = "") -> None:
    if os.geteuid() == 0 and os.environ.get("SUDO_UID") == str(os.stat(root).st_uid) != "0":
        sys.exit(f"VALXOS Messenger: under sudo, {root}/.venv would become root's: run this without sudo")
    try:
        with open(Path(root) / ".venv.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)  # several commands may be the first at once
            prepare(Path(root), extra)
    except OSError as error:
        sys.exit(f"VALXOS Messenger: cannot make {root}/.venv ({error}); use `pipx install {root}` instead")


if __name__ == "__main__":
    main(*sys.argv[1:])
