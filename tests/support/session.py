"""A stand-in for a Claude Code session: a real process, with a real socket, that no model drives."""

import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path

from valxos.harnesses.base import Evidence
from valxos.harnesses.claude import ClaudeCode
from valxos.host import processes
from valxos.host.settings import Settings
from valxos.office import Office
from valxos.office.names import identity
from valxos.upkeep import programs

from . import commands
from .waiting import wait_until

STANDIN = (sys.executable, "-IS", str(Path(__file__).with_name("standin.py")))


def disguised(name, folder, *words):
    """The command line of a stand-in that has this program's name, and these words.

    A shell bears them, as macOS's framework Python would put its own name in their place.
    """
    (folder / name).symlink_to("/bin/bash")
    return [folder / name, "-c", f"{shlex.join([*STANDIN, 'session', str(folder)])}; exit", *words]


class Session:
    """`name` is its VALXOS_SELF. It has no chair until a hook, a Guichet or `seat` gives it one."""

    def __init__(
        self, name=None, *, cwd=None, session_id=None, attended=True, title=None, house=None, env=None, flags=()
    ):
        home = Path(os.environ["HOME"])
        self.cwd = Path(cwd or home / "project")
        self.cwd.mkdir(parents=True, exist_ok=True)
        self.house = Path(house or home / ".claude")
        self.folder = Path(tempfile.mkdtemp(prefix="s"))
        self.socket = self.folder / "socket"
        self.attended, self.mode = attended, "default"
        self.env = {
            **({"VALXOS_SELF": name} if name else {}),
            **({"CLAUDE_CONFIG_DIR": str(house)} if house else {}),
            **(env or {}),
        }
        policy = {name: value for name, value in self.env.items() if name.endswith("_WAKE")}  # as its user gave it
        command = (*STANDIN, "session", self.folder, *flags)
        self.process = commands.start(*command, env=policy, stdin=subprocess.PIPE, stderr=None)
        self.process.stdout.readline()
        self.pid = self.process.pid
        self.record = {"pid": self.pid, "cwd": str(self.cwd), "kind": "interactive"}
        started = processes.identify(self.pid).started  # without /proc, the client records what `ps -o lstart=` prints
        self.record["procStart"] = started if processes.HAS_PROC else time.asctime(time.gmtime(float(started)))
        self.register(
            sessionId=session_id or str(uuid.uuid4()),
            entrypoint="cli" if attended else "sdk-cli",
            messagingSocketPath=str(self.socket),
            name=title,
            status="idle",
        )

    @property
    def session_id(self):
        return self.record["sessionId"]

    def register(self, **fields):
        """Change its registry entry: `status="busy"`, `name=…`, a new `sessionId`."""
        self.record.update({"statusUpdatedAt": int(time.time() * 1000), **fields})
        (self.house / "sessions").mkdir(parents=True, exist_ok=True)
        (self.house / "sessions" / f"{self.pid}.json").write_text(json.dumps(self.record))

    def child(self, *command):
        """A command line that runs `command` as this session's own child."""
        return [*STANDIN, "child", str(self.folder), *map(str, command)]

    def server_env(self):
        return {**self.env, "CLAUDE_CODE_SESSION_ID": self.session_id, "CLAUDE_CODE_MESSAGING_SOCKET": str(self.socket)}

    def shell_env(self):
        return {**self.server_env(), "CLAUDE_PID": str(self.pid)}

    def hook_env(self):
        attended = str(int(self.attended))
        return {**self.shell_env(), "CLAUDE_PROJECT_DIR": str(self.cwd), "CLAUDE_CODE_SESSION_ATTENDED": attended}

    def run(self, *command, who=None, env=None, **options):
        """Run a command as from its shell."""
        env = {**self.shell_env(), **({"VALXOS_SELF": who} if who else {}), **(env or {})}
        return commands.run(*self.child(*command), env=env, cwd=self.cwd, **options)

    def payload(self, event, **fields):
        self.mode = fields.get("permission_mode", self.mode)
        fields = {"permission_mode": self.mode, **fields} if event == "UserPromptSubmit" else fields
        return {"hook_event_name": event, "session_id": self.session_id, "cwd": str(self.cwd), **fields}

    def hook_output(self, event, **fields):
        """Run the real hook program, and give its JSON."""
        payload = json.dumps(self.payload(event, **fields))
        return commands.run(*self.child(*programs.hook("claude")), env=self.hook_env(), stdin=payload).json

    def hook(self, event, **fields):
        """Run the real hook program, and give the text that it attaches."""
        return self.hook_output(event, **fields).get("hookSpecificOutput", {}).get("additionalContext", "")

    def seat(self, office=None):
        """Give it a chair as a Guichet would, without the cost of starting one. Gives the Caller."""
        signal = ClaudeCode().read_signal(self.payload("SessionStart"))
        with Office(Settings({**os.environ, **self.hook_env()}), *([office.now] if office else [])) as own:
            return identity.identify(own, Evidence(door="hook", harness="claude", signal=signal))

    def frames(self):
        path = self.folder / "frames"
        return [json.loads(line) for line in path.read_bytes().split(b"\n")[:-1]] if path.exists() else []

    def rings(self, at_least=0):
        """The text of each message that its socket has received."""

        def received():
            return [frame["message"]["content"] for frame in self.frames() if frame["type"] == "user"]

        wait_until(lambda: len(received()) >= at_least, f"{at_least} ring(s)", timeout=20)
        return received()

    def write_back(self, *frames, code=0):
        """Write frames, or raw bytes, to the reply address of the last message that it received."""
        address = self.frames()[-1]["from"].removeprefix("uds:")
        data = b"".join(each if isinstance(each, bytes) else json.dumps(each).encode() + b"\n" for each in frames)
        linger = [] if processes.HAS_PROC else ["linger"]  # macOS names a writer only while it is connected
        commands.run(*self.child("write", address, *linger), stdin=data, code=code)

    def answer(self, text):
        """As its model would, with SendMessage."""
        content = f'<cross-session-message from="uds:{self.socket}" from-name="x">\n{text}\n</cross-session-message>'
        self.write_back({"type": "user", "message": {"role": "user", "content": content}})

    def receipt(self, status, **fields):
        """As its client would, about the last message."""
        about = {"orig_msg_id": self.frames()[-1].get("msg_id"), "status": status, **fields}
        self.write_back({"type": "control", "action": "peer_message_status", **about})

    def kill(self):
        """As by kill -9: its registry entry and socket file stay behind."""
        self.process.kill()
        self.process.wait()
        self.process.stdin.close()
        self.process.stdout.close()
