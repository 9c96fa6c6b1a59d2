"""Make a checkout's .venv: `python3 checkout.py ROOT [EXTRA]`.

It runs before anything is installed, perhaps on a Python that is too old, so it imports nothing of
ours. It writes only to stderr, because its caller's stdout may be JSON or the MCP protocol.
"""

from __future__ import annotations

import fcntl
import subprocess
import sys
from pathlib import Path

OLDEST_PYTHON = (3, 11)


def prepare(root: Path, extra: str = "") -> None:
    venv = root / ".venv"
    base, wanted = venv / "ready", venv / (f"ready-{extra}" if extra else "ready")
    made_here = base.exists() and base.read_text() == f"{root}\n" and (venv / "bin/python").exists()
    if made_here and wanted.exists() and wanted.stat().st_mtime > (root / "setup.cfg").stat().st_mtime:
        return
    print(f"VALXOS Messenger: installing into {venv} (needed once)", file=sys.stderr)
    if not made_here:
        _run(sys.executable, "-m", "venv", "--clear", str(venv))
    # "compat" is a plain path entry. The default import hook would double each command's start-up.
    target = f"{root}[{extra}]" if extra else str(root)
    pip = (str(venv / "bin/python"), "-m", "pip", "--quiet", "--disable-pip-version-check")
    _run(*pip, "install", "--config-settings", "editable_mode=compat", "--editable", target)
    for stamp in {base, wanted}:
        stamp.write_text(f"{root}\n")


def _run(*command: str) -> None:
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{done.stdout}{done.stderr}VALXOS Messenger: `{' '.join(command)}` failed, as shown above")


def main(root: str, extra: str = "") -> None:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(f"VALXOS Messenger needs Python 3.11 or later as `python3`; {sys.executable} is older")
    try:
        with open(Path(root) / ".venv.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)  # several commands may be the first at once
            prepare(Path(root), extra)
    except OSError as error:
        sys.exit(f"VALXOS Messenger: cannot make {root}/.venv ({error}); use `pipx install {root}` instead")


if __name__ == "__main__":
    main(*sys.argv[1:])
