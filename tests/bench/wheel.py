"""Keep the checkout's wheel, and hcom, installed in .cache/bench/venv. It imports nothing of ours."""

import hashlib
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
CACHE = CHECKOUT / ".cache" / "bench"
VENV = CACHE / "venv"
HCOM = "hcom==0.7.31"


def main():
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder)  # a copy, as building leaves files behind
        shutil.copytree(CHECKOUT / "valxos", source / "valxos", ignore=shutil.ignore_patterns("__pycache__"))
        for name in ("setup.cfg", "pyproject.toml", "README.md", "LICENSE"):
            shutil.copy(CHECKOUT / name, source)
        needs = digest([source / "setup.cfg"], HCOM, sys.version, VENV)
        code = digest(sorted(path for path in source.glob("valxos/**/*") if path.is_file()), needs)
        if not is_stamped("needs", needs):
            print(f"Installing the wheel and {HCOM} into {VENV}", file=sys.stderr)
            run(sys.executable, "-m", "venv", "--clear", VENV)
            pip("install", f"{source}[test]", HCOM)
            pip("uninstall", "--yes", "setuptools")  # its .pth file slows `python -c pass`, which would flatter us
        elif not is_stamped("code", code):
            print("Installing the wheel again, as the source has changed", file=sys.stderr)
            (VENV / "code.stamp").unlink(missing_ok=True)
            pip("install", "--no-deps", "--force-reinstall", source)
        (VENV / "needs.stamp").write_text(needs)
        (VENV / "code.stamp").write_text(code)


def digest(files, *facts):
    return hashlib.sha256(repr([facts, [(path.name, path.read_bytes()) for path in files]]).encode()).hexdigest()


def is_stamped(name, value):
    stamp = VENV / f"{name}.stamp"
    return stamp.exists() and stamp.read_text() == value


def pip(*arguments):
    run(VENV / "bin/python", "-I", "-m", "pip", "--disable-pip-version-check", *arguments)


def run(*command):
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{done.stdout}{done.stderr}`{' '.join(map(str, command))}` failed, as shown above")


if __name__ == "__main__":
    main()
