"""One scratch home and one stand-in model, shared by any number of sessions of any clients."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil

from tests.support.waiting import TIMEOUT

from . import isolation
from .clients import CLIENTS
from .model.standin import StandIn


class Rig:
    """What it starts ends with the namespaces, and so do its files."""

    def __init__(self):
        isolation.require()
        self.root = Path(tempfile.mkdtemp(prefix="rig-", dir=isolation.SCRATCH))
        self.home, self.bin = self.root / "home", self.root / "bin"
        for name in ("home", "bin", "run", "tmp"):
            (self.root / name).mkdir(mode=0o700)
        (self.bin / "node").symlink_to(isolation.NODE)
        (self.home / ".gitconfig").write_text("[user]\nname = Tester\nemail = tester@example.invalid\n")
        self.env = {
            "PATH": f"{self.bin}:{Path(sys.executable).parent}:{self._system_programs()}",
            "HOME": str(self.home),
            "USER": isolation.USER,
            "SHELL": "/bin/bash",
            "TERM": "xterm-256color",
            "LANG": "C.UTF-8",
            "XDG_RUNTIME_DIR": str(self.root / "run"),
            "TMPDIR": str(self.root / "tmp"),
        }
        self.sessions = []
        self.model = StandIn(self.client)
        self._clients = {}
        self._logs = []
        self.project = self.root / "project"
        self.project.mkdir()
        self.run("git", "init", "--initial-branch=main")
        self.run("git", "commit", "--allow-empty", "--message=Start")

    def client(self, name):
        """A client, which has settings and is on the PATH from its first mention on."""
        if name not in self._clients:
            self._clients[name] = CLIENTS[name](self)
        return self._clients[name]

    claude = property(lambda self: self.client("claude"))
    codex = property(lambda self: self.client("codex"))
    gemini = property(lambda self: self.client("gemini"))
    opencode = property(lambda self: self.client("opencode"))
    opencode2 = property(lambda self: self.client("opencode2"))

    def folder(self, path=None):
        """A working folder, made if need be: the project's by default, else relative to the rig's root."""
        folder = self.root / path if path else self.project
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def worktree(self, name):
        """A git worktree of the project, whose folder and branch are both called `name`."""
        self.run("git", "worktree", "add", "-b", name, self.root / name)
        return self.root / name

    def run(self, *command, cwd=None, env=None, input="", check=True, timeout=TIMEOUT):
        """Run a command to its end, as the user would from another terminal."""
        __tracebackhide__ = True
        done = subprocess.run(**self._launch(command, cwd, env), input=input, capture_output=True, timeout=timeout)
        if check and done.returncode:
            raise AssertionError(f"{done.args} exited with {done.returncode}:\n{done.stdout}{done.stderr}")
        return done

    def start(self, *command, cwd=None, env=None):
        """Start a command in the background. Its output goes to the file `.log` of the result."""
        log = self.root / f"{Path(command[0]).name}-{len(self._logs) + 1}.log"
        self._logs.append(log)
        with log.open("w") as output:
            process = subprocess.Popen(
                **self._launch(command, cwd, env), stdin=subprocess.DEVNULL, stdout=output, stderr=output
            )
        process.log = log
        return process

    def evidence(self):
        """Titled texts that explain a failure."""
        for session in self.sessions:
            lines = [line.rstrip() for line in session.screen().splitlines() if line.strip()]
            yield f"screen of {session} ({'alive' if session.alive() else 'ended'})", "\n".join(lines)
        for log in self._logs:
            yield log.name, log.read_text(errors="replace")[-4000:]
        yield "last requests", self.model.summary()
        processes = (p.info for p in psutil.process_iter(["pid", "ppid", "cmdline"]) if p.pid > 1)
        yield "processes", "\n".join(f"{p['pid']} < {p['ppid']} {p['cmdline']}"[:200] for p in processes)

    def _launch(self, command, cwd, env):
        environment = {**self.env, **(env or {})}
        return {"args": list(map(str, command)), "cwd": self.folder(cwd), "env": environment, "text": True}

    def _system_programs(self):
        """The system's PATH without any client of the machine's own, which the product would find."""
        clients = {client.command for client in CLIENTS.values()}
        folders = []
        for folder in filter(os.path.isdir, isolation.SYSTEM_PATH.split(":")):
            programs = set(os.listdir(folder))
            if programs & clients:
                copy = tempfile.mkdtemp(prefix="path-", dir=self.root)
                for program in programs - clients:
                    os.symlink(f"{folder}/{program}", f"{copy}/{program}")
                folder = copy
            folders.append(folder)
        return ":".join(folders)
