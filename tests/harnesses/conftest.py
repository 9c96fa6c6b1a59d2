"""Processes that look like the other harnesses from outside. The real ones are driven in tests/real."""

import json
import os
import pty
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from tests.support import commands
from tests.support.session import STANDIN, disguised
from valxos.upkeep import programs


class Program:
    """It has a harness's name and words on its command line, and runs commands as its children."""

    def __init__(self, name, *words, cwd="project", env=None):
        self.name, self.env = name, env or {}
        self.cwd = Path(os.environ["HOME"], cwd)
        self.cwd.mkdir(exist_ok=True)
        self._folder = Path(tempfile.mkdtemp(prefix="p"))
        self._keyboard, self._screen = pty.openpty()
        command = disguised(name, self._folder, *words)
        self.process = commands.start(*command, env=env, cwd=self.cwd, stdin=self._screen, stderr=subprocess.DEVNULL)
        assert self.process.stdout.readline() == "ready\n"
        self.rest()

    def type(self, seconds_ago=0):
        os.utime(self._screen, (time.time() - seconds_ago,) * 2)

    def rest(self):
        """As if nobody had typed in it for long."""
        os.utime(self._screen, (0, 0))

    def child(self, *command):
        return [*STANDIN, "child", str(self._folder), *map(str, command)]

    def run(self, *command, env=None, **options):
        return commands.run(*self.child(*command), env={**self.env, **(env or {})}, cwd=self.cwd, **options)

    def hook(self, event, thread, env=None, **fields):
        payload = {"hook_event_name": event, "session_id": thread, "cwd": str(self.cwd), **fields}
        return self.run(*programs.hook(self.name), stdin=json.dumps(payload), env=env).json

    def kill(self):
        if self.process.poll() is None:
            self.process.kill()
            os.close(self._keyboard)  # which ends the stand-in under it
            os.close(self._screen)
            self.process.communicate()


@pytest.fixture
def program(cleanup):
    def start(*arguments, **options):
        started = Program(*arguments, **options)
        cleanup(started.kill)
        return started

    return start
