"""Run pytest in an environment of its own, so that every command, hook and server that it starts is in this mode."""

import os
import resource
import shutil
import site
import sys
import sysconfig
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PREFIX = ROOT / ".cache/mac"
TESTS = (
    "tests/mac/check_mode.py",
    "tests/core/test_processes.py",
    "tests/core/test_identity.py",
    "tests/core/test_facteur.py",
    "tests/harnesses/test_threads.py",
    "tests/plain",
)


def build():
    venv.create(PREFIX, symlinks=True, clear=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(PREFIX)}))
    lines = [ROOT, *site.getsitepackages(), "import tests.mac.calls"]
    (packages / "mac.pth").write_text("".join(f"{line}\n" for line in lines))
    for name in os.listdir(ROOT / "bin"):
        script = Path(shutil.copy(Path(sys.prefix, "bin", name), PREFIX / "bin"))
        script.write_text(script.read_text().replace(sys.prefix, str(PREFIX)))
    return str(PREFIX / "bin/python")


def main(arguments):
    python = build()
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
    chosen = () if any(word.startswith("tests/") for word in arguments) else TESTS
    os.execv(python, [python, "-m", "pytest", "-n", "auto", "-m", "not real", *chosen, *arguments])


main(sys.argv[1:])
