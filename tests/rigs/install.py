"""Install the pinned clients that are missing: `python -m tests.rigs.install`."""

import fcntl
import shutil
import subprocess
import sys

from .clients import CLIENTS
from .clients.base import CACHE


def install(client):
    if not shutil.which("npm"):
        sys.exit("The real clients need Node.js 20 or later: install it, with npm")
    spec = f"{client.package}@{client.version}"
    print(f"Installing {spec} into {client.prefix()} (needed once)", file=sys.stderr)
    partial = CACHE / "partial"  # renamed when whole, so an interrupted install is never used
    shutil.rmtree(partial, ignore_errors=True)
    # Their install scripts only link the native program, which the rig finds by itself.
    quietly = ["--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]
    command = ["npm", "install", "--prefix", partial, *quietly, spec, *client.companions]
    if subprocess.run(command, stdout=sys.stderr).returncode:
        sys.exit(f"npm could not install {spec}")
    shutil.rmtree(client.prefix(), ignore_errors=True)
    partial.rename(client.prefix())


def main():
    CACHE.mkdir(parents=True, exist_ok=True)
    with open(CACHE / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # several runs may share the checkout
        for client in CLIENTS.values():
            if not client.executable():
                install(client)


if __name__ == "__main__":
    main()
