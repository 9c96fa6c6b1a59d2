"""Run a command in fresh network, mount and pid namespaces, as a user who is not root.

Inside there is loopback only. The homes, /tmp and /run are empty but for the checkout, Python and Node.
Whatever the command leaves running ends with it. This keeps a test away from the machine's own
sessions; it is no security sandbox.

The file is also pid 1 of the namespaces, run by its path, so it imports nothing of ours.
"""

import json
import os
import pwd
import shutil
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin"
USER, UID = "tester", 1500
# Private too, but not /tmp, where Codex's sandbox would let its commands write.
SCRATCH = Path("/var/tmp")
# Files rather than variables, because every test starts with an empty environment.
MARKER = Path("/run/rig/namespaces")
NODE = Path("/run/rig/node")

PRIVATE = ("/tmp", "/run", "/dev/shm", "/home", "/root", str(SCRATCH))
MAY_NAME_A_HOME = ("HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME")


def inside():
    return MARKER.exists() and MARKER.read_text() == _namespaces()


def require():
    if not inside():
        raise RuntimeError("a rig runs only inside its namespaces: put the test under tests/real/")


def obstacle():
    """Why this machine cannot make the namespaces, or None if it can."""
    for program in ("unshare", "setpriv", "ip", "tmux", "git"):
        if not shutil.which(program, path=SYSTEM_PATH):
            return f"needs Linux with {program}"
    done = run(["true"], capture_output=True, text=True)
    return f"cannot set up namespaces (root or user namespaces are needed): {done.stderr}" if done.returncode else None


def run(command, **options):
    """Like subprocess.run, in the checkout, inside new namespaces."""
    node = shutil.which("node")
    homes = [pwd.getpwuid(os.getuid()).pw_dir, *filter(None, map(os.environ.get, MAY_NAME_A_HOME))]
    plan = {
        "hide": sorted({os.path.realpath(p) for p in (*PRIVATE, *homes) if os.path.isdir(p)} - {"/"}),
        "keep": sorted({str(CHECKOUT), sys.prefix, sys.base_prefix, *_links_from(sys.executable)}),
        "node": node and os.path.realpath(node),
    }
    unshare = ["unshare", "--net", "--mount", "--pid", "--fork", "--mount-proc", "--kill-child"]
    if os.getuid() != 0:
        unshare.append("--map-root-user")
    first = [sys.executable, "-I", __file__, json.dumps(plan)]
    return subprocess.run(
        ["setpriv", "--pdeathsig", "KILL", *unshare, *first, *command],
        env={"PATH": SYSTEM_PATH, "LANG": "C.UTF-8", "HOME": str(SCRATCH / USER)},
        stdin=subprocess.DEVNULL,
        **options,
    )


def _links_from(path):
    """Each path on the way from a symlink to its file: any of them may lie in a hidden home."""
    while os.path.islink(path):
        path = os.path.normpath(os.path.join(os.path.dirname(path), os.readlink(path)))
        yield path


def _namespaces():
    return " ".join(os.readlink(f"/proc/self/ns/{kind}") for kind in ("net", "pid"))


def _mount(*arguments, **options):
    subprocess.run(["mount", "--no-mtab", "--no-canonicalize", *arguments], check=True, **options)


def _bind(descriptor, target):
    source = f"/proc/self/fd/{descriptor}"
    target.parent.mkdir(parents=True, exist_ok=True)
    if os.path.isdir(source):
        target.mkdir(exist_ok=True)
    else:
        target.touch()
    _mount("--rbind", source, target, pass_fds=[descriptor])


def cover(folders, keep):
    """Empty these folders, then show each path of `keep` what its value names now. Needs a mount namespace."""
    # Opened first: once their parents are covered, these have no path left to be mounted from.
    kept = {Path(path): os.open(source, os.O_PATH) for path, source in sorted(keep.items())}
    for folder in folders:
        if os.path.isdir(folder):
            _mount("-t", "tmpfs", "-o", "mode=1777", "tmpfs", folder)
    for path, descriptor in kept.items():
        if not os.path.lexists(path):  # a link that dangles now leads somewhere again once its target is back
            _bind(descriptor, path)


def _furnish(hide, keep, node):
    cover(hide, {path: path for path in keep} | ({str(NODE): node} if node else {}))
    (SCRATCH / USER).mkdir(mode=0o700)
    MARKER.parent.mkdir(exist_ok=True)
    MARKER.write_text(_namespaces())
    passwd = MARKER.with_name("passwd")  # clients look their user up
    passwd.write_text(f"root:x:0:0::/root:/bin/sh\n{USER}:x:{UID}:{UID}::{SCRATCH / USER}:/bin/bash\n")
    _mount("--bind", passwd, "/etc/passwd")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)


def _be_init(plan, *command):
    if os.getpid() != 1:
        sys.exit("isolation.py is started by its own run()")
    _furnish(**json.loads(plan))
    # A mapping, not a change of user: the caller's Python may lie where only the caller can read.
    as_user = ["unshare", f"--map-user={UID}", f"--map-group={UID}"]
    child = subprocess.Popen([*as_user, *command], cwd=CHECKOUT, close_fds=False)
    while True:  # reap orphans too: a zombie would pass for a live session
        pid, status = os.wait()
        if pid == child.pid:
            sys.exit(os.waitstatus_to_exitcode(status))


if __name__ == "__main__":
    _be_init(*sys.argv[1:])
