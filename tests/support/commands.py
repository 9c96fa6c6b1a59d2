"""Running our commands as a user does: real processes, in the test's scratch environment."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

BIN = Path(sys.executable).parent


@dataclass
class Done:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def environment(who=None, env=None):
    return {**os.environ, **({"VALXOS_SELF": who} if who else {}), **{k: str(v) for k, v in (env or {}).items()}}


def run(*command, who=None, env=None, stdin=b"", cwd=None, code=0, timeout=60):
    """Run it to its end, as `who`. It must exit with `code` (None: any), and never show a traceback."""
    done = subprocess.run(
        list(map(str, command)),
        env=environment(who, env),
        input=stdin.encode() if isinstance(stdin, str) else stdin,
        cwd=cwd or os.environ["HOME"],
        capture_output=True,
        timeout=timeout,
    )
    result = Done(done.returncode, done.stdout.decode(), done.stderr.decode())
    assert "Traceback" not in result.err and "unexpected " not in result.err.replace("unexpected word", ""), result.err
    assert code in (None, result.code), result
    return result


def start(*command, who=None, env=None, **options):
    """Start it, with text pipes. The `spawn` fixture does this and also ends it."""
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    options = {"cwd": os.environ["HOME"], "text": True, **pipes, **options}
    return subprocess.Popen(list(map(str, command)), env=environment(who, env), **options)
