"""Gemini CLI."""

from ..model import gemini
from ..model.steps import Call
from .base import Client


class Gemini(Client):
    name = command = "gemini"
    package, version = "@google/gemini-cli", "0.72.0"
    pattern = "@google/gemini-cli/bundle/gemini.js"
    dialect = gemini
    settings_file = ".gemini/settings.json"
    quit_command = "/quit"
    prompt_sign, busy_sign = "Type your message", "esc to cancel"

    def prepare(self):
        self.settings(
            {
                "security": {"auth": {"selectedType": "gemini-api-key"}},
                "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
                "privacy": {"usageStatisticsEnabled": False},
                "model": {"name": "gemini-2.5-flash"},  # the default, auto, asks a model which one to use
                "tools": {"allowed": ["run_shell_command"]},
            }
        )

    def environment(self, session_name):
        return {
            "GEMINI_API_KEY": "dummy",
            "GOOGLE_GEMINI_BASE_URL": self.rig.model.url(self.name, session_name),
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
        }

    def once_arguments(self, prompt, arguments):
        return ["-p", prompt, *arguments]

    def ready(self, session):
        return "Authenticated with" in session.screen() and self.idle(session)  # the prompt shows sooner

    def processes(self, session):
        """The program that is started runs itself again, as a child that does the work."""
        node = session.process.exe()
        return [session.process, *(child for child in session.process.children() if child.exe() == node)]

    def add_server(self, name, *command):
        program, *arguments = map(str, command)
        self.settings({"mcpServers": {name: {"command": program, "args": arguments, "trust": True}}})

    def shell(self, command):
        """The client asks the user about a command with `$(` in it, even though the tool is allowed."""
        return Call("run_shell_command", {"command": command})

    def mcp(self, server, tool, arguments):
        return Call(f"mcp_{server}_{tool}", arguments)
