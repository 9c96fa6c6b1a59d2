"""Claude Code."""

import json
import socket
import subprocess

from tests.support.waiting import wait_until

from ..model import anthropic
from ..model.steps import Call
from ..sessions import PipedSession, TerminalSession
from .base import Client, merge_json

API_KEY = "dummy-key-for-offline-tests-0000000000"


class Registered:
    """What only a Claude Code session has: an entry in the client's registry, and a messaging socket."""

    def record(self):
        try:
            return json.loads((self.client.config / "sessions" / f"{self.pid}.json").read_text())
        except (FileNotFoundError, json.JSONDecodeError):  # it is rewritten in place
            return {}

    @property
    def socket(self):
        return wait_until(lambda: self.record().get("messagingSocketPath"), f"the socket of {self}")

    def post(self, text, **fields):
        """Write to the session's socket as an outsider. The client drops a text that repeats within 30 s."""
        frame = {"type": "user", "message": {"role": "user", "content": text}, **fields}
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect(self.socket)
            connection.sendall(f"{json.dumps(frame)}\n".encode())


class ClaudeTerminal(Registered, TerminalSession):
    pass


class ClaudePiped(Registered, PipedSession):
    pass


class Claude(Client):
    name = command = "claude"
    package, version = "@anthropic-ai/claude-code", "2.1.358"
    pattern = "@anthropic-ai/claude-code-linux-*/claude"
    dialect = anthropic
    settings_file = ".claude/settings.json"
    terminal_session, piped_session = ClaudeTerminal, ClaudePiped

    def prepare(self):
        self.config = self.rig.home / ".claude"
        self.settings({"skipDangerousModePermissionPrompt": True})
        approved = {"approved": [API_KEY[-20:]], "rejected": []}
        self._remember({"hasCompletedOnboarding": True, "customApiKeyResponses": approved})

    def environment(self, session_name):
        return {
            "ANTHROPIC_API_KEY": API_KEY,
            "ANTHROPIC_BASE_URL": self.rig.model.url(self.name, session_name),
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL": "1",
        }

    def trust(self, folder):
        # A worktree is trusted through its main checkout.
        trusted = {str(path): {"hasTrustDialogAccepted": True} for path in (folder, self.rig.project)}
        self._remember({"projects": trusted})

    def arguments(self, given):
        # The default mode, auto, needs a safety check that the stand-in cannot answer.
        chosen = any(str(a).startswith(("--permission-mode", "--dangerously-skip")) for a in given)
        # Bash is allowed here, so that the allow list in the settings is the installer's and the test's.
        return [*given, *([] if chosen else ["--permission-mode", "manual"]), "--allowedTools", "Bash"]

    def once_arguments(self, prompt, arguments):
        return ["-p", prompt, *arguments]

    def streaming(self, *arguments, cwd=None, env=None):
        """Start a `-p` session that stays open for more prompts."""
        streams = ["-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose"]
        session = ClaudePiped(self, [*streams, *self.arguments(arguments)], cwd, env, subprocess.PIPE)
        wait_until(session.record, f"{session} to register")
        return session

    def ready(self, session):
        return session.record().get("status") and "❯" in session.screen()

    def idle(self, session):
        return session.record().get("status") in ("idle", "shell")  # shell: idle, with a monitor running

    def add_server(self, name, *command):
        self.rig.run(self.program, "mcp", "add", "--scope", "user", name, "--", *command)
        self.settings({"permissions": {"allow": [f"mcp__{name}"]}})

    def shell(self, command):
        return Call("Bash", {"command": command})

    def mcp(self, server, tool, arguments):
        """A plugin's server is called `plugin_<plugin>_<server>`."""
        return Call(f"mcp__{server}__{tool}", arguments)

    def _remember(self, state):
        merge_json(self.rig.home / ".claude.json", state)
