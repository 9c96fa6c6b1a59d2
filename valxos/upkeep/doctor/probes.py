"""Running the Guichet and a hook as each harness is wired to, in a throw-away office and home."""

import json
import os
import re
import shutil
import site
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from ...harnesses import DIRECT
from ...host import failures, files, paths
from ...host.paths import Paths
from ...model.record import Json
from ...views.text import count, span
from .. import programs
from ..findings import FAILED, OK, WARNING, Finding, reinstall
from ..wirings import PLUGIN, WIRINGS, Wiring
from .visit import Visit

PROBE_SECONDS = 30.0
RECENT = 24 * 3_600_000
_NAME, _BODY = "doctor", "the doctor's test letter"
_HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": _NAME, "version": "1"}}
_SHELLS_HOME = r"(?<!')(\$HOME\b|\$\{HOME\}|(?<!\S)~(?=/))"
_BROKEN = (OSError, ValueError, LookupError, TypeError, subprocess.TimeoutExpired)


def guichet(visit: Visit) -> Iterator[Finding]:
    wired = {each: each.wired_server(visit.settings) for each in WIRINGS.values()}
    tools: dict[tuple[str, ...], int] = {}  # most harnesses have the same command, and one start proves it
    working = []
    for wiring, written, title in _to_try(wired, programs.guichet()):
        command = _expanded(written, wiring, visit)
        try:
            if tuple(command) not in tools:
                with _scratch(visit) as env:
                    tools[tuple(command)] = _handshake(command, env)
            working.append(title)
        except _BROKEN as error:
            detail = f"the MCP server does not answer ({title}: {_cause(error)})"
            yield Finding(FAILED, detail, _remedy(wiring, written))
    if working:
        listed = count(min(tools.values()), "tool")
        yield Finding(OK, f"an MCP handshake listed {listed}, and one of them answered ({', '.join(working)})")


def hook(visit: Visit) -> Iterator[Finding]:
    wired = {each: each.wired_hook(visit.settings) for each in WIRINGS.values()}
    working = []
    for wiring, written, title in _to_try(wired, programs.hook(DIRECT.name)):
        try:
            with _scratch(visit) as env:
                _show_a_letter(_expanded(written, wiring, visit), wiring, env)
            working.append(title)
        except _BROKEN as error:
            detail = f"the hook did not show a test letter ({title}: {_cause(error)})"
            yield Finding(FAILED, detail, _remedy(wiring, written))
    if working:
        yield Finding(OK, f"a hook showed a test letter ({', '.join(working)})")


def recent_failures(visit: Visit) -> Iterator[Finding]:
    if not (found := failures.since(visit.paths, visit.now() - RECENT)):
        yield Finding(OK, "no hook or background round failed in the last 24 h")
        return
    last = found[-1]
    detail = f"{count(len(found), 'failure')} in 24 h; {span(visit.now() - last['at'])} ago, {last['where']}"
    yield Finding(WARNING, f"{detail}: {last['error']}", f"read {visit.paths.file('logs', failures.LOG)}")


def _to_try(wired: dict[Wiring, list[str] | None], plain: list[str]) -> list[tuple[Wiring, list[str], str]]:
    """Each wired command with its harness's title. If there is none, the one that an install would wire."""
    found = [(wiring, command, wiring.title) for wiring, command in wired.items() if command]
    return found or [(PLUGIN, plain, "not wired")]


def _expanded(command: list[str], wiring: Wiring, visit: Visit) -> list[str]:
    """A line that starts from `$HOME` means the user's home, and not the throw-away one."""
    home, words = paths.home(visit.settings.env), list[str]()
    for word in command:
        for spelling in wiring.home_spellings:
            word = word.replace(spelling, home)
        is_for_a_shell = words[-1:] in (["-c"], ["-lc"])
        words.append(re.sub(_SHELLS_HOME, lambda _: home, word) if is_for_a_shell else word)
    return words


def _remedy(wiring: Wiring, command: list[str]) -> str:
    if programs.is_portable(command):  # an install leaves such a line to its user
        return f"correct your own line for it, or take that entry out and {reinstall(wiring.name)}"
    return reinstall(wiring.name)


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


def _show_a_letter(command: list[str], wiring: Wiring, env: dict[str, str]) -> None:
    _run(programs.messenger("send", "--to", _NAME, "--body", _BODY), {**env, "VALXOS_SELF": "patient"})
    event = {"hook_event_name": wiring.tool_event, "session_id": "probe", "cwd": env["HOME"]}
    if wiring.name == DIRECT.name:
        done = _run(command, {**env, DIRECT.pid_variable: str(os.getpid())}, json.dumps(event))
    else:
        # The hook looks for its harness among its ancestors, so a shell stands in under that name.
        stand_in = [wiring.name, "-c", '"$@"; exit $?', wiring.name]
        done = _run([*stand_in, *command], env, json.dumps(event), program=shutil.which("bash") or "/bin/sh")
    if _BODY.encode() not in done.stdout:
        logged = failures.since(Paths(root=env["VALXOS_MESSENGER_HOME"]), 0)
        raise ValueError(logged[-1]["error"] if logged else "it printed no letter")
    if not files.json_object(done.stdout):
        raise ValueError("it printed more than its answer, which is then not read")


def _run(
    command: list[str], env: dict[str, str], stdin: str = "", program: str | None = None
) -> subprocess.CompletedProcess[bytes]:
    done = subprocess.run(
        command,
        executable=program,
        env=env,
        cwd=env["HOME"],
        input=stdin.encode(),
        capture_output=True,
        timeout=PROBE_SECONDS,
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
