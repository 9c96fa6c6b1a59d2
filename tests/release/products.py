"""Two products to run side by side: today's, and a copy of the release.

old = release()
old.run("valxos-send", "--to", "bo", "hello", who="ada")
guichet(command=old.command("valxos-messenger", "mcp"), who="bo")
"""

import configparser
import fcntl
import shutil
import site
import subprocess
import sys
import sysconfig
import venv
import zlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from tests import support

COMMIT = "08097a3298c0e0689c7413ca5d777bc4c48ad01b"
ROOT = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class Product:
    python: Path
    source: Path

    @property
    def bin(self):
        return self.python.parent

    def command(self, name, *arguments):
        return [self.bin / name, *arguments]

    def run(self, *command, **options):
        """Takes the options of `tests.support.run`."""
        return support.run(*self.command(*command), **options)


TODAY = Product(Path(sys.executable), ROOT)


@cache
def release():
    """Built once, from git alone. It has an environment of its own, so what it starts or wires is the release too."""
    borrowed = site.getsitepackages()
    key = zlib.crc32(repr((ROOT, sys.version, borrowed)).encode())
    folder = ROOT / ".cache" / "release" / f"{COMMIT[:7]}-{key:08x}"
    product = Product(folder / "venv/bin/python", folder / "source")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with open(folder.parent / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # several workers may be the first
        if not (folder / "ready").exists():
            shutil.rmtree(folder, ignore_errors=True)
            _unpack(product.source)
            _install(product, borrowed)
            (folder / "ready").touch()
    return product


def _unpack(source):
    # The scratch home has no git config, which a checkout that another user owns would need.
    git = ["git", "-c", f"safe.directory={ROOT}", "-C", ROOT]
    archive = subprocess.run(
        [*git, "archive", COMMIT, "setup.cfg", "valxos", "hooks", "plists", "web"], capture_output=True
    )
    if archive.returncode:
        raise RuntimeError(
            f"the release, commit {COMMIT[:7]}, is not in this clone: run `git fetch --unshallow`"
            f" (git says: {archive.stderr.decode().strip()})"
        )
    source.mkdir(parents=True)
    subprocess.run(["tar", "-xf", "-", "-C", source], input=archive.stdout, check=True)


def _install(product, borrowed):
    """As pip would, with no network. A folder named in a .pth file lends its packages, but not its own .pth."""
    prefix = product.bin.parent
    venv.create(prefix, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(prefix)}))
    (packages / "release.pth").write_text("".join(f"{path}\n" for path in (product.source, *borrowed)))
    setup = configparser.ConfigParser()
    setup.read(product.source / "setup.cfg")
    scripts = setup["options.entry_points"]["console_scripts"].strip()
    about = packages / "valxos_messenger-2.0.0.dist-info"
    about.mkdir()
    (about / "METADATA").write_text("Metadata-Version: 2.1\nName: valxos-messenger\nVersion: 2.0.0\n")
    (about / "entry_points.txt").write_text(f"[console_scripts]\n{scripts}\n")
    for name, target in (line.split(" = ") for line in scripts.splitlines()):
        start = f"from {target.removesuffix(':main')} import main; main()"
        (product.bin / name).write_text(f'#!/bin/sh\nexec "{product.python}" -I -c "{start}" "$@"\n')
        (product.bin / name).chmod(0o755)
