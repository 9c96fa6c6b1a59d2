import json
import os
import sys
from pathlib import Path

import pytest

from tests.support import BIN, Done
from valxos.commands import messenger as overview
from valxos.commands.cli import Console

STANDIN = """#!/bin/sh
echo "${0##*/} $*" >>"$0.calls"
for word; do
    if [ -f "$0.$word.fails" ]; then cat "$0.$word.fails" >&2; exit 1; fi
    if [ -f "$0.$word.says" ]; then cat "$0.$word.says"; fi
done
"""


class Manager:
    """A stand-in for a service manager's command: it notes its calls, and starts nothing."""

    def __init__(self, path):
        self.path = path
        path.write_text(STANDIN)
        path.chmod(0o755)

    def says(self, verb, text):
        Path(f"{self.path}.{verb}.says").write_text(text)

    def fails(self, verb, text):
        Path(f"{self.path}.{verb}.fails").write_text(text)

    @property
    def calls(self):
        log = Path(f"{self.path}.calls")
        return log.read_text().splitlines() if log.exists() else []


@pytest.fixture(autouse=True)
def managers(home):
    """First on PATH, so that no test here can reach the machine's own service manager."""
    folder = home / "tmp/standins"
    folder.mkdir()
    os.environ.update(PATH=f"{folder}:{BIN}:/usr/bin:/bin", USER="ada")
    return {name: Manager(folder / name) for name in ("launchctl", "systemctl", "loginctl")}


@pytest.fixture
def messenger(capfd, monkeypatch, home):
    """Runs a subcommand in this process, which spares the start of another."""
    monkeypatch.setattr("valxos.upkeep.installer.START_SECONDS", 0)
    monkeypatch.chdir(home)

    def run(word, *argv, code=0):
        command, console = overview.subcommand(word), Console(word)
        console.as_text = "--text" in argv
        capfd.readouterr()
        done = Done(command.run(command.parse(argv), console) or 0, *capfd.readouterr())
        console.close()
        assert done.code == code, done.out
        return done

    return run


@pytest.fixture
def snapshot(home):
    """Every path in the home with its mode and content, but for the office and the scratch folders."""

    def take(*, office=False):
        skipped = {"tmp", "run", *([] if office else [".valxos-messenger"])}
        paths = [path for path in home.rglob("*") if path.relative_to(home).parts[0] not in skipped]
        return {
            str(path.relative_to(home)): (
                path.lstat().st_mode,
                os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes(),
            )
            for path in paths
        }

    return take


@pytest.fixture
def write(home):
    """Writes bytes, text or JSON to a path in the home."""

    def put(name, content):
        path = home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str | bytes) else json.dumps(content, indent=2)
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return path

    return put


@pytest.fixture
def node_program(home, write):
    """What the Node program's installer leaves, by its published description."""
    root = home / "npm/lib/node_modules/valxos-messenger"
    write(root / "package.json", {"name": "valxos-messenger"})
    write(root / ".claude-plugin/plugin.json", {"name": "valxos-messenger"})
    links = {".claude/skills/valxos-messenger": root, ".local/bin/valxos-send": write(root / "bin/valxos-send", "")}
    for name, target in links.items():
        (home / name).parent.mkdir(parents=True)
        (home / name).symlink_to(target)
    server = {"command": "node", "args": [f"{root}/src/mcp-server/server.js"]}
    write(".claude.json", {"mcpServers": {"valxos_messenger": server, "other": {"command": sys.executable}}})
    write(
        "Library/LaunchAgents/com.valxos.messenger.web.plist",
        '<?xml version="1.0"?><!-- written by valxos-messenger install --><plist><dict><key>ProgramArguments</key>'
        f"<array><string>{root}/src/bin/valxos-web.js</string></array><key>EnvironmentVariables</key>"
        "<dict><key>VALXOS_WEB_OPERATEUR</key><string>grace</string></dict></dict></plist>",
    )
    return root
