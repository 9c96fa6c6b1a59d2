"""Running the Guichet and a hook as a session would, in a throw-away office and home."""

import json
import os
import site
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from ...harnesses import DIRECT
from ...host import failures
from ...host.paths import Paths
from ...model.record import Json
from ...views.text import count, span
from .. import programs
from ..findings import FAILED, INSTALL, OK, WARNING, Finding
from ..wirings import PLUGIN
from .visit import Visit

PROBE_SECONDS = 30.0
RECENT = 24 * 3_600_000
_NAME, _BODY = "doctor", "the doctor's test letter"
_HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": _NAME, "version": "1"}}
_BROKEN = (OSError, ValueError, LookupError, TypeError, subprocess.TimeoutExpired)


def guichet(visit: Visit) -> Iterator[Finding]:
    try:
        command = PLUGIN.wired_server(visit.settings) or programs.messenger("mcp", "--brief")
        with _scratch(visit) as env:
            tools = _handshake(command, env)
    except _BROKEN as error:
        yield Finding(FAILED, f"the MCP server does not answer ({_cause(error)})", INSTALL)
    else:
        yield Finding(OK, f"an MCP handshake listed {count(tools, 'tool')}, and one of them answered")


def hook(visit: Visit) -> Iterator[Finding]:
    try:
        command = PLUGIN.wired_hook(visit.settings)
        with _scratch(visit) as env:
            _show_a_letter(command or programs.hook(DIRECT.name), env)
    except _BROKEN as error:
        yield Finding(FAILED, f"the hook did not show a test letter ({_cause(error)})", INSTALL)
    else:
        yield Finding(OK, "a hook showed a test letter")


def recent_failures(visit: Visit) -> Iterator[Finding]:
    if not (found := failures.since(visit.paths, visit.now() - RECENT)):
        yield Finding(OK, "no hook or background round failed in the last 24 h")
        return
    last = found[-1]
    detail = f"{count(len(found), 'failure')} in 24 h; {span(visit.now() - last['at'])} ago, {last['where']}"
    yield Finding(WARNING, f"{detail}: {last['error']}", f"read {visit.paths.file('logs', failures.LOG)}")


@contextmanager
def _scratch(visit: Visit) -> Iterator[dict[str, str]]:
    """An environment in which no real session, house or office can be found."""
    with tempfile.TemporaryDirectory(prefix="valxos-doctor-") as home:
        env = {"PATH": visit.settings.env.get("PATH", os.defpath), "PYTHONUSERBASE": site.getuserbase()}
        yield {**env, "HOME": home, "VALXOS_MESSENGER_HOME": f"{home}/office", "VALXOS_SELF": _NAME}


def _handshake(command: list[str], env: dict[str, str]) -> int:
    pipe = subprocess.PIPE
    with tempfile.TemporaryFile() as errors:
        server = subprocess.Popen(command, env=env, cwd=env["HOME"], stdin=pipe, stdout=pipe, stderr=errors, bufsize=0)
        deadline = threading.Timer(PROBE_SECONDS, server.kill)
        deadline.start()
        try:
            _exchange(server, id=1, method="initialize", params=_HELLO)
            _exchange(server, method="notifications/initialized")
            tools = _exchange(server, id=2, method="tools/list")["tools"]
            answer = _exchange(server, id=3, method="tools/call", params={"name": "whoami", "arguments": {}})
        except (EOFError, BrokenPipeError):
            status = server.wait()
            errors.seek(0)
            raise ValueError(_last_line(errors.read()) or f"it ended with status {status}") from None
        finally:
            deadline.cancel()
            with server:
                server.kill()
    if answer.get("isError"):
        raise ValueError(answer["content"][0]["text"])
    return len(tools)


def _exchange(server: subprocess.Popen[bytes], **message: object) -> Json:
    assert server.stdin and server.stdout
    server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
    if "id" not in message:
        return {}
    for answer in map(json.loads, server.stdout):
        if "error" in answer:
            raise ValueError(answer["error"]["message"])
        if "result" in answer:
            return dict(answer["result"])
    raise EOFError


def _show_a_letter(command: list[str], env: dict[str, str]) -> None:
    _run(programs.messenger("send", "--to", _NAME, "--body", _BODY), {**env, "VALXOS_SELF": "patient"})
    event = {"hook_event_name": "PostToolBatch", "session_id": "probe", "cwd": env["HOME"]}
    done = _run(command, {**env, DIRECT.pid_variable: str(os.getpid())}, json.dumps(event))
    if _BODY.encode() not in done.stdout:
        logged = failures.since(Paths(root=env["VALXOS_MESSENGER_HOME"]), 0)
        raise ValueError(logged[-1]["error"] if logged else "it printed no letter")


def _run(command: list[str], env: dict[str, str], stdin: str = "") -> subprocess.CompletedProcess[bytes]:
    done = subprocess.run(
        command, env=env, cwd=env["HOME"], input=stdin.encode(), capture_output=True, timeout=PROBE_SECONDS
    )
    if done.returncode:
        raise ValueError(_last_line(done.stderr) or f"it ended with status {done.returncode}")
    return done


def _last_line(output: bytes) -> str:
    return output.decode(errors="replace").strip().rpartition("\n")[2][:300]


def _cause(error: BaseException) -> str:
    if isinstance(error, subprocess.TimeoutExpired):
        return f"it took over {PROBE_SECONDS:g} s"
    return f"{error.strerror}: {error.filename}" if isinstance(error, OSError) else str(error)
