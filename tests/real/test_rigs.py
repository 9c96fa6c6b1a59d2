"""The rigs check themselves, without the product. These tests are also examples."""

import itertools
import json
import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.rigs import Rig, isolation, mcp, pause, say, shell
from tests.rigs.clients import CLIENTS

MCP_SERVER = """
from mcp.server.mcpserver import MCPServer
from mcp.types import ToolAnnotations

server = MCPServer("sums")

@server.tool(annotations=ToolAnnotations(read_only_hint=True))
def double(number: int) -> str:
    "Double a number."
    return f"DOUBLED={2 * number}"

server.run()
"""


def test_a_test_is_cut_off_from_the_machine(rig):
    links = json.loads(rig.run("ip", "-json", "link", "show", "up").stdout)
    assert [link["ifname"] for link in links] == ["lo"]
    assert psutil.pids() == [1, os.getpid()]
    assert os.getuid() != 0
    assert all(os.path.ismount(folder) for folder in ("/tmp", "/run", "/root", "/home"))
    assert Path.home() == rig.home
    assert rig.run("sh", "-c", "command -v claude codex", check=False).stdout == ""


@pytest.mark.parametrize("checkout", ["before", "later", "home/before", "home/later"])
def test_a_python_in_a_hidden_home_is_reached_wherever_the_checkout_lies(tmp_path, checkout):
    home, checkout = tmp_path / "home", tmp_path / checkout
    prefix = home / "interpreter"
    for folder in (prefix, checkout, home / "shims"):
        folder.mkdir(parents=True)
    (home / "secret").touch()
    (prefix / "python3.11").write_text("THE-INTERPRETER")
    links = [checkout / "python", checkout / "python3", home / "shims/py", prefix / "python3", prefix / "python3.11"]
    for link, target in itertools.pairwise(links):
        link.symlink_to(target)
    keep = {str(path): str(path) for path in (checkout, prefix, *links)}
    script = f"""
import os
from tests.rigs import isolation
isolation.cover([{str(home)!r}], {keep!r})
print(open({str(links[0])!r}).read(), os.path.exists({str(home / "secret")!r}))
"""
    command = ["unshare", "--map-root-user", "--mount", sys.executable, "-c", script]
    done = subprocess.run(command, cwd=isolation.CHECKOUT, capture_output=True, text=True)
    assert done.stdout.split() == ["THE-INTERPRETER", "False"], done.stderr


def test_a_rig_refuses_to_start_outside_its_namespaces(monkeypatch, tmp_path):
    monkeypatch.setattr(isolation, "MARKER", tmp_path / "absent")
    with pytest.raises(RuntimeError, match="only inside its namespaces"):
        Rig()


@pytest.mark.parametrize("client", CLIENTS)
def test_two_terminals_of_a_client_each_follow_their_own_script(rig, client):
    ada = rig.client(client).terminal(cwd=rig.worktree("ada"))
    bo = rig.client(client).terminal(cwd=rig.worktree("bo"))
    bo.on("PLEASE-ADD", say("NOT-ME"))
    ada.on(
        "PLEASE-ADD",
        shell("printf 'SUM=%d in ' 0x2a; pwd"),
        lambda request: say("GOT-" + request.find(r"SUM=(\d+)")),
    )
    ada.prompt("PLEASE-ADD")
    ada.wait_screen("GOT-42")
    bo.prompt("PLEASE-ADD")
    bo.wait_screen("NOT-ME")
    assert (ada.count(f"SUM=42 in {ada.cwd}"), bo.count("SUM=42")) == (1, 0)
    ada.wait_idle()
    ada.quit()
    bo.kill()


@pytest.mark.parametrize("client", CLIENTS)
def test_a_one_shot_run_calls_an_mcp_tool(rig, client):
    server = rig.root / "server.py"
    server.write_text(MCP_SERVER)
    rig.client(client).add_server("sums", sys.executable, server)
    rig.model.on("PLEASE-DOUBLE", mcp("sums", "double", number=21), say("ALL-DONE"))
    run = rig.client(client).once("PLEASE-DOUBLE")
    assert run.returncode == 0
    assert "ALL-DONE" in run.stdout
    assert run.seen("DOUBLED=42")


@pytest.mark.parametrize("kind", ["terminal", "streaming"])
def test_a_socket_write_wakes_claude_code(rig, kind):
    session = getattr(rig.claude, kind)(env={"WHO": "ada"})
    session.on("RING-1", shell("echo I-AM-$WHO"))
    session.post("RING-1")
    assert session.wait_for("I-AM-ada").conversation == session.record()["sessionId"]
    session.wait_idle()
    session.quit()


def test_claude_code_goes_on_after_esc_and_ctrl_z(rig):
    session = rig.claude.terminal()
    session.on("SLOW-ONE", pause(60), say("TOO-LATE"))
    session.prompt("SLOW-ONE")
    session.wait_for("SLOW-ONE")
    session.escape()
    session.wait_idle(timeout=20)
    session.suspend()
    session.post("RING-2")
    session.resume()
    session.wait_for("RING-2")


def test_codex_runs_its_hooks_and_is_woken_beside_claude_code(rig):
    hook = {"type": "command", "command": "echo FROM-THE-HOOK"}
    rig.codex.settings({"hooks": {"SessionStart": [{"hooks": [hook]}]}})
    codex, claude = rig.codex.terminal(), rig.claude.terminal()
    codex.prompt("FIRST-PROMPT")
    codex.wait_for("FROM-THE-HOOK")
    claude.on("PLEASE-RING", shell(f"codex queue --thread {codex.conversation} --message RING-3"))
    claude.prompt("PLEASE-RING")
    codex.wait_for("RING-3")
