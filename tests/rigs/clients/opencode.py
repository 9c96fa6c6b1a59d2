"""OpenCode 1."""

from ..model import chat
from ..model.steps import Call
from .base import Client


class OpenCode(Client):
    name = command = "opencode"
    package, version = "opencode-ai", "1.19.5"
    pattern = "opencode-linux-*/bin/opencode"
    dialect = chat
    settings_file = ".config/opencode/opencode.json"
    prompt_sign, busy_sign = "ctrl+p", "interrupt"
    mode_key = "Tab"  # between Build and Plan

    def prepare(self):
        if self.program.resolve() != (self.rig.bin / self.command).resolve():
            raise RuntimeError("OpenCode 1 and 2 share their command and their folders: use a rig for each")
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "models": {"standin": {}},
            "options": {"baseURL": f"{self.rig.model.url(self.name)}/v1", "apiKey": "dummy"},
        }
        self.settings({"model": "standin/standin", "enabled_providers": ["standin"], "provider": {"standin": provider}})

    def environment(self, session_name):
        return {
            "OPENCODE_DISABLE_AUTOUPDATE": "1",
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            "npm_config_offline": "true",  # or a start with a plugin stalls for a minute
        }

    def once_arguments(self, prompt, arguments):
        return ["run", *arguments, prompt]

    def add_server(self, name, *command):
        self.settings({"mcp": {name: {"type": "local", "command": list(map(str, command))}}})

    def shell(self, command):
        return Call("bash", {"command": command, "description": "A scripted command"})

    def delegate(self, prompt):
        return Call("task", {"description": "A scripted job", "prompt": prompt, "subagent_type": "general"})

    def mcp(self, server, tool, arguments):
        return Call(f"{server}_{tool}", arguments)
