"""Install the pinned clients that are missing, and axe-core: `python -m tests.rigs.install`."""

import fcntl
import shutil
import subprocess
import sys

from .clients import CLIENTS
from .clients.base import CACHE

AXE_VERSION = "4.14.1"
AXE = CACHE / f"axe-core-{AXE_VERSION}" / "node_modules/axe-core/axe.min.js"


def install(prefix, spec, *companions):
    if not shutil.which("npm"):
        sys.exit("The real clients need Node.js 20 or later: install it, with npm")
    print(f"Installing {spec} into {prefix} (needed once)", file=sys.stderr)
    partial = CACHE / "partial"  # renamed when whole, so an interrupted install is never used
    shutil.rmtree(partial, ignore_errors=True)
    # Their install scripts only link the native program, which the rig finds by itself.
    quietly = ["--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]
    command = ["npm", "install", "--prefix", partial, *quietly, spec, *companions]
    if subprocess.run(command, stdout=sys.stderr).returncode:
        sys.exit(f"npm could not install {spec}")
    shutil.rmtree(prefix, ignore_errors=True)
    partial.rename(prefix)


def main():
    CACHE.mkdir(parents=True, exist_ok=True)
    with open(CACHE / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # several runs may share the checkout
        for client in CLIENTS.values():
            if not client.executable():
                install(client.prefix(), f"{client.package}@{client.version}", *client.companions)
        if not AXE.exists():
            install(AXE.parents[2], f"axe-core@{AXE_VERSION}")


if __name__ == "__main__":
    main()
